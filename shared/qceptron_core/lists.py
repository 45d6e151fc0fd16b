"""Copies from sequences, a checked number at a time: a board's arrays wrap without a word."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Readings, Words
    from qceptron_core.model import Perceptron

_READING_LIMIT = const(536870912)


def copy_sample(x: "Readings", sample: "Words") -> None:
    if not isinstance(x, (list, tuple)) or len(x) != len(sample):
        raise ValueError("a sample is an array('i') or a list of %d readings" % len(sample))
    _copy(x, sample, 0, -_READING_LIMIT, _READING_LIMIT)


def take_targets(model: "Perceptron", y: "Readings") -> None:
    if isinstance(y, int) or len(y) != len(model.targets):
        raise ValueError("this model takes a buffer of %d targets" % len(model.targets))
    low = 0 if model.classes else -_READING_LIMIT
    _copy(y, model._row, len(model.features), low, -low or 1)


def _copy(values: "Readings", row: "Words", start: int, low: int, high: int) -> None:
    for value in values:
        if not low <= value <= high:
            raise ValueError("%s is outside %d..%d" % (value, low, high))
        row[start] = value
        start += 1
