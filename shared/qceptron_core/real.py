"""Real units and class names, for callers that would rather not know a column's unit.

These use floats, so they allocate and are only as precise as the board's floats.
"""

import struct

from qceptron_core.runtime import const, load

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array
    from collections.abc import Sequence
    from typing import Any

    from qceptron_core.model import Perceptron

_READING_LIMIT = const(536870912)
_MIDDLE = const(2)
_MULTIPLIER = const(3)
_SHIFT = const(4)
_SCALER_WORDS = const(5)


def unit_of(model: "Perceptron", column: int) -> "tuple[float, ...]":
    """The column's unit and origin: value = origin + unit * reading."""
    return struct.unpack_from("<dd", model.units, 16 * column) if model.units else (1, 0)


def sample_from(model: "Perceptron", values: "Sequence[float]") -> "array[int]":
    sample = model.new_sample()
    if len(values) != len(sample):
        raise ValueError("the model takes %d values: %s" % (len(sample), ", ".join(model.features)))
    for column, value in enumerate(values):
        sample[column] = _reading(model, column, value)
    return sample


def target_from(model: "Perceptron", target: "Any") -> "int | list[int]":
    if len(model.targets) == 1:
        return _target(model, 0, target)
    if len(target) != len(model.targets):
        raise ValueError("this model has %d targets" % len(model.targets))
    return [_target(model, index, value) for index, value in enumerate(target)]


def describe(model: "Perceptron", answer: "Any") -> "Any":
    if len(model.targets) == 1:
        return _described(model, 0, answer)
    return [_described(model, index, value) for index, value in enumerate(answer)]


def _reading(model: "Perceptron", column: int, value: float) -> int:
    unit, origin = unit_of(model, column)
    if value - value != 0:
        raise ValueError("%s is not a finite number" % value)
    # A whole reading skips the division: a board's floats hold only 24 bits.
    exact = value if unit == 1 and not origin else (value - origin) / unit
    return round(max(-_READING_LIMIT, min(_READING_LIMIT, exact)))


def _classes_of(model: "Perceptron", target: int) -> "tuple[str, ...]":
    count = len(model.classes) // len(model.targets)
    return model.classes[target * count : (target + 1) * count]


def _target(model: "Perceptron", index: int, value: "Any") -> int:
    if not model.classes:
        return _reading(model, len(model.features) + index, value)
    names = _classes_of(model, index)
    if str(value) not in names:
        raise ValueError("%s is not one of the classes %s" % (value, ", ".join(names)))
    return names.index(str(value))


def _described(model: "Perceptron", index: int, answer: int) -> "str | float | None":
    if model.classes:
        return None if answer < 0 else _classes_of(model, index)[answer]
    # From the net input, which is finer than the whole answer.
    output = load("regression").output(model, index)
    column = len(model.features) + index
    words, entry = model.words, model.regions["table"][0] + column * _SCALER_WORDS
    distance = output * 2.0 ** (words[entry + _SHIFT] + 1) / words[entry + _MULTIPLIER]
    unit, origin = unit_of(model, column)
    return float(origin + unit * (words[entry] + words[entry + _MIDDLE] + distance))
