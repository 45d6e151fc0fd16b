"""What a single Python file saves: a mark, its model's identity, its state, and a checksum."""

from array import array
from pathlib import Path

from qceptron.errors import InputError
from qceptron.exporting.facts import facts_of
from qceptron.model.files import load_model, model_bytes
from qceptron.output_files import PathLike
from qceptron_core import Perceptron, layout
from qceptron_core.integers import checksum

MARK = int.from_bytes(b"QCS1", "little")
_SPANS = ("clips", "drift", "hidden_weights", "weights", "means")
STORED = ("header", *_SPANS)


def _state_of(model: Perceptron) -> list[memoryview]:
    return [model.words[: layout.HEADER_WORDS], *map(model.span, filter(model.spans.get, _SPANS))]


def saved_size(model: Perceptron) -> int:
    return 4 * (sum(map(len, _state_of(model))) + 3)


def load_saved(model: Perceptron | PathLike, saved: PathLike) -> Perceptron:
    """Bring back what an exported Python file has learned.

    Args:
        model: the Perceptron or model file that was exported. It is not changed.
        saved: the file that the export's `save()` wrote.

    Returns:
        A new Perceptron.

    Raises:
        InputError: a file cannot be read, is damaged, or is another model's.
    """
    found, data = load_model(model), model_bytes(Path(saved))
    words = array("i", data if len(data) == saved_size(found) else b"")
    head = [MARK, facts_of(found)["identity"]]
    if words[:2].tolist() != head or words[-1] != checksum(words, len(words) - 1):
        raise InputError(f"{saved} is damaged, or was not saved by an export of this model")
    del words[:2]
    for part in _state_of(found):
        part[:] = words[: len(part)]
        del words[: len(part)]
    return load_model(found)  # which checks each number's range
