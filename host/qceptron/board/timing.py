"""`bench`: time and RAM on a device, beside a float model there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qceptron.errors import InputError
from qceptron.learning.options import check_kernel
from qceptron.learning.training import train
from qceptron.link.connection import DEFAULT_TIMEOUT, Identity, Notify
from qceptron.link.device import Device, NoMemoryError, connect
from qceptron.model.files import load_model
from qceptron.output_files import PathLike
from qceptron_core import Perceptron
from qceptron_device.bench import BATCH_ROWS, JOBS

_LONG_ENOUGH_US = 30_000
_MOST_REPEATS = 2**19
_ROWS_PER_CLASS = 20


@dataclass(frozen=True)
class Timing:
    """One model's costs. A figure that does not apply, or cannot be measured, is None.

    Attributes:
        inputs, classes: the model's size.
        learn_us, predict_us, teach_us: microseconds a call, by the device's own clock.
        batch_us: microseconds a row of `learn_rows`.
        bytes: the heap that the model takes.
        float_learn_us, float_predict_us, float_bytes: the same for a float model in plain Python.
    """

    inputs: int
    classes: int
    learn_us: float | None
    predict_us: float | None
    teach_us: float | None
    batch_us: float | None
    float_learn_us: float | None
    float_predict_us: float | None
    bytes: int | None
    float_bytes: int | None


@dataclass(frozen=True)
class Benchmark:
    """What `bench` returns.

    Attributes:
        device, kernel: the device's Identity, and the kernel that it used.
        free_bytes: its free heap, or None if it cannot tell.
        timings: a Timing for each model.
    """

    device: Identity
    kernel: str
    free_bytes: int | None
    timings: tuple[Timing, ...]


def default_classifier(inputs: int, classes: int) -> Perceptron:
    """As `train` makes it, but from a short run on made-up readings."""
    labels = np.arange(_ROWS_PER_CLASS * classes) % classes
    values = np.random.default_rng(0).normal(500, 100, (len(labels), inputs))
    return train(values, labels, task="classify", epochs=1, holdout=0).model


def bench(
    device: str = "sim",
    *,
    model: Perceptron | PathLike | None = None,
    inputs: Sequence[int] | None = None,
    classes: int | None = None,
    kernel: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    notify: Notify | None = None,
) -> Benchmark:
    """Time a model's calls on a device, beside a float model in plain Python.

    Args:
        device, kernel, timeout, notify: as for `compare`. The stored model is not touched.
        model: the Perceptron or model file to time.
        inputs, classes: with no model, the sizes of the default classifiers to time.
            The defaults are 4, 16 and 64 inputs, and 3 classes.

    Returns:
        A Benchmark.

    Raises:
        InputError: the model cannot be read, or a size is out of range.
        DeviceError: the device failed, or has too little RAM.
    """
    check_kernel(kernel)
    if model is not None and (inputs or classes is not None):
        raise InputError("--model has its own inputs and classes: leave out --inputs and --classes")
    inputs, classes = inputs or (4, 16, 64), 3 if classes is None else classes
    if not all(1 <= count <= 1024 for count in inputs):
        raise InputError("--inputs must be from 1 to 1024")
    if not 2 <= classes <= 64:
        raise InputError("--classes must be from 2 to 64")
    models = [load_model(model)] if model else [default_classifier(n, classes) for n in inputs]
    with connect(device, timeout, notify) as agent:
        probe = Perceptron(1).to_bytes()
        used = agent.persist(lambda: agent.set_model(probe, kernel))
        free = agent.persist(lambda: agent.measure(JOBS.index("free"), 1))
        timings = tuple(_timing(agent, each, used) for each in models)
        return Benchmark(agent.identity, used, free or None, timings)


def _timing(agent: Device, model: Perceptron, kernel: str) -> Timing:
    data, loaded_at = model.to_bytes(), -1

    def measure(job: str, repeats: int) -> int:
        nonlocal loaded_at
        if loaded_at != agent.recoveries:
            agent.set_model(data, kernel)
            loaded_at = agent.recoveries
        return agent.measure(JOBS.index(job), repeats)

    def figure(job: str, repeats: int = 1) -> int:
        """0 if the device has room for the model, but not for this job beside it."""
        nonlocal loaded_at
        try:
            return agent.persist(lambda: measure(job, repeats))
        except NoMemoryError:
            if job == "learn":
                raise
            loaded_at = -1
            return 0

    def time(job: str, applies: bool = True, calls: int = 1) -> float | None:
        repeats, took = 1, 0
        while applies and took < _LONG_ENOUGH_US and repeats < _MOST_REPEATS:
            repeats = min(_MOST_REPEATS, repeats * (8 if took < _LONG_ENOUGH_US // 4 else 2))
            took = figure(job, repeats)
            applies = loaded_at >= 0
        return took / (repeats * calls) if applies else None

    has_twin = len(model.targets) == 1 and not (
        model.settings["hidden"] or model.settings["curves"]
    )
    return Timing(
        inputs=len(model.features),
        classes=len(model.classes) // len(model.targets),
        bytes=figure("bytes") or None,  # before `teach` gives the model a memory
        learn_us=time("learn"),
        predict_us=time("predict"),
        teach_us=time("teach", bool(model.classes) and len(model.targets) == 1),
        batch_us=time("batch", calls=BATCH_ROWS),
        float_learn_us=time("float_learn", has_twin),
        float_predict_us=time("float_predict", has_twin),
        float_bytes=figure("float_bytes") or None if has_twin else None,
    )
