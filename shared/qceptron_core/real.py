"""Real units and class names, for callers that would rather not know a column's unit.

These use floats, so they allocate and are only as precise as the board's floats.
"""

import struct
from array import array

from qceptron_core.runtime import const, load

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_READING_LIMIT = const(536870912)
_WORD_LIMIT = const(536870911)
_UNSURE = const(-1)
_FINER_BITS = const(16)
_COLUMNS = const(0)
_MIDDLE = const(2)
_MULTIPLIER = const(3)
_SHIFT = const(4)
_SCALER_WORDS = const(5)


def unit_of(model: "Perceptron", column: int) -> "tuple[float, ...]":
    """The column's unit and origin: value = origin + unit * reading."""
    return struct.unpack_from("<dd", model.units, 16 * column) if model.units else (1, 0)


def sample_from(model: "Perceptron", values: "Sequence[float]") -> "array[int]":
    return array("i", [round(reading) for reading in _readings(model, values)])


def learn(model: "Perceptron", values: "Sequence[float]", target: "Any") -> None:
    readings, targets = _readings(model, values), _each(model, target)
    if model.classes:
        labels = [_label(model, index, name) for index, name in enumerate(targets)]
    else:
        readings += [_reading(model, len(values) + at, value) for at, value in enumerate(targets)]
        labels = [round(reading) for reading in readings[len(values) :]]
    _run(model, model._learning, readings, model.learn, _one_or_all(labels))


def predict(model: "Perceptron", values: "Sequence[float]") -> "Any":
    answer = _run(model, model._reading, _readings(model, values), model.predict)
    return _one_or_all([_described(model, *pair) for pair in enumerate(_each(model, answer))])


def name_of(model: "Perceptron", answer: "Any") -> "Any":
    names = []
    for index, label in enumerate(_each(model, answer)):
        classes = _classes_of(model, index)
        if not _UNSURE <= label < len(classes) or not classes:
            raise ValueError("the model has no class %s" % label)
        names.append("unsure" if label == _UNSURE else classes[label])
    return _one_or_all(names)


def _run(
    model: "Perceptron", layer: "Words", readings: "list[float]", call: "Any", *more: "Any"
) -> "Any":
    """`call` on the nearest whole readings, but scaled with their fractions if they have any."""
    whole = [round(reading) for reading in readings]
    sample = array("i", whole[: len(model.features)])
    if whole == readings:
        return call(sample, *more)
    for column, reading in enumerate(readings):
        _scale(model, column, reading)
    try:
        layer[_COLUMNS] = 0  # the kernel then takes the scaled values as they stand
        return call(sample, *more)
    finally:
        layer[_COLUMNS] = len(readings)


def _scale(model: "Perceptron", column: int, reading: float) -> None:
    """As the kernels scale a whole reading, with more bits."""
    words, regions = model.words, model.regions
    entry = regions["table"][0] + column * _SCALER_WORDS
    low, span, middle, multiplier, shift = words[entry : entry + _SCALER_WORDS]
    if not 0 <= reading - low <= span:
        reading = low if reading < low else low + span
        clips = regions["clips"][0] + column
        words[clips] = min(words[clips] + 1, _WORD_LIMIT)
    product = round((reading - (low + middle)) * (1 << _FINER_BITS)) * multiplier
    words[regions["inputs"][0] + 1 + column] = ((product >> (shift + _FINER_BITS)) + 1) >> 1


def _each(model: "Perceptron", given: "Any") -> "Any":
    if len(model.targets) == 1:
        return (given,)
    if len(given) != len(model.targets):
        raise ValueError("this model has %d targets" % len(model.targets))
    return given


def _one_or_all(items: "list[Any]") -> "Any":
    return items if len(items) > 1 else items[0]


def _readings(model: "Perceptron", values: "Sequence[float]") -> "list[float]":
    if len(values) != len(model.features):
        names = ", ".join(model.features)
        raise ValueError("the model takes %d values: %s" % (len(model.features), names))
    return [_reading(model, column, value) for column, value in enumerate(values)]


def _reading(model: "Perceptron", column: int, value: float) -> float:
    """A column with a unit has fine enough readings. One that is read as it is keeps fractions."""
    unit, origin = unit_of(model, column)
    if value - value != 0:
        raise ValueError("%s is not a finite number" % value)
    if unit == 1 and not origin:
        # No division, as a board's floats hold only 24 bits.
        value = max(-_READING_LIMIT, min(_READING_LIMIT, value))
        return int(value) if value == int(value) else float(value)
    return round(max(-_READING_LIMIT, min(_READING_LIMIT, (value - origin) / unit)))


def _classes_of(model: "Perceptron", target: int) -> "tuple[str, ...]":
    count = len(model.classes) // len(model.targets)
    return model.classes[target * count : (target + 1) * count]


def _label(model: "Perceptron", index: int, value: "Any") -> int:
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
