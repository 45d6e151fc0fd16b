"""`pull`: fetches what a board has learned."""

from qceptron.errors import DeviceError, refused_as
from qceptron.link.connection import DEFAULT_TIMEOUT, Notify
from qceptron.link.device import connect
from qceptron.model.files import check_model_output, save_model
from qceptron.output_files import MODEL, PathLike, check_outputs
from qceptron_core import Perceptron


def pull(
    device: str = "auto",
    *,
    output: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    notify: Notify | None = None,
) -> Perceptron:
    """Fetch the model that a board has learned. A running Learner saves first, and starts again.

    Firmware in C gives the model that it is using, if that was exported with the agent.

    Args:
        device: "auto", a serial port or a pyserial URL.
        output: a file to save the model in.
        timeout, notify: as for `compare`.

    Returns:
        The Perceptron.

    Raises:
        InputError: the output file cannot be written.
        DeviceError: the board does not answer, or its model is missing or damaged.
    """
    check_outputs([(output, MODEL)], [])
    check_model_output(output)
    with connect(device, timeout, notify, any_release=True, takes_firmware=True) as agent:
        if failure := agent.persist(agent.save_failure):
            agent.connection.notify(failure)
        data = agent.persist(agent.stored_model)
    with refused_as(DeviceError, f"the model stored on {agent.connection.name}: "):
        model = Perceptron.from_bytes(data)
    if output is not None:
        save_model(model, output)
    return model
