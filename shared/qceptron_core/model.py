"""What a model holds. The calls that users make on it are in perceptron.py."""

from array import array

from qceptron_core import refusals
from qceptron_core.hints import Any, Inlet, Readings, Settings, Spans, Words
from qceptron_core.integers import copy_within
from qceptron_core.layout import PHASE, READING_LIMIT, STEPS_HIGH, STEPS_LOW
from qceptron_core.network import Network
from qceptron_core.runtime import WHOLE


class Model:
    """building/assembly.py fills it in."""

    settings: Settings
    features: "tuple[str, ...]"
    targets: "tuple[str, ...]"
    classes: "tuple[str, ...]"
    # The units that its training data named, by column.
    unit_names: "dict[str, str]"
    mask: bytes
    kernel: str

    # One array holds its words. `spans` names the parts, and these are views of some.
    words: memoryview
    spans: Spans
    state: memoryview
    checked: int  # how many of the words the checksum covers
    scores: memoryview
    clips: memoryview
    sample: Words
    network: Network
    memory: "array[int]"
    profile: "array[int]"

    window: "Inlet | None" = None
    # Readings a second in its training data, if that was known.
    sample_rate: "float | None" = None
    # Each column's resolution and origin, and a trimmed model's weights from before its first trim.
    units = untrimmed = b""
    # The score that `train` lost without each input. Only the host reads it.
    ranking = b""
    # For each class, how many far samples `teach` has had in a row, and how many lately.
    held: Any = b""
    # What teaching and real values need, once they have been used.
    lesson: Any = None
    real: Any = None
    hatch: "list[Any]"
    # The names that `name_of` has given, by their answers.
    known_names: "dict[int, str]"

    @property
    def steps(self) -> int:
        """How many steps it has learned."""
        words = self.words
        return (words[STEPS_HIGH] << 24) + words[STEPS_LOW] + words[PHASE]

    def span(self, name: str) -> memoryview:
        """A named part of the model's own words. CONTRIBUTING.md lists them."""
        start, end = self.spans[name]
        return self.words[start:end]

    def take(self, x: Readings) -> None:
        """Copy a sample in, where no shortcut has."""
        if type(x) is not list and type(x) is not tuple:
            try:
                # The copy refuses a wrong length or item size, and `|` refuses an array of floats.
                self.sample[WHOLE] = x  # type: ignore[call-overload]
                x[0] | 0
                return
            except Exception:
                pass
            if isinstance(x, (array, memoryview, bytes, bytearray)) or not hasattr(x, "__len__"):
                raise refusals.of_sample(len(self.sample))
        take_numbers(self.sample, x, -READING_LIMIT, READING_LIMIT)


def take_numbers(into: Words, values: Readings, low: int, high: int) -> None:
    """Checks every number, since a board's arrays wrap without a word."""
    try:
        if len(values) == len(into) and copy_within(into, values, len(into), low, high):  # type: ignore[arg-type]
            return
    except TypeError:  # an array of ints refuses a fraction
        pass
    raise refusals.of_numbers(len(into), values, low, high)


def zeros(length: int) -> "array[int]":
    """From a range, as making it from bytes would need room for it twice."""
    words, piece = array("i", range(length)), array("i", bytes(256))
    for at in range(0, length, len(piece)):
        words[at : at + len(piece)] = piece[: length - at]
    return words
