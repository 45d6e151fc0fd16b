"""Real units, for callers that would rather not know a column's unit.

These use floats, so they allocate and are only as precise as the board's floats.
"""

import struct
from array import array

from qceptron_core.class_names import each, index_of, name_of, one_or_all
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_READING_LIMIT = const(536870912)
_WORD_LIMIT = const(536870911)
_FINER_BITS = const(16)
_COLUMNS = const(0)
_SCALER_WORDS = const(5)


def unit_of(model: "Perceptron", column: int) -> "tuple[float, ...]":
    """The column's unit and origin: value = origin + unit * reading."""
    return struct.unpack_from("<dd", model.units, 16 * column) if model.units else (1, 0)


class RealUnits:
    """A model's `units`, unpacked."""

    def __init__(self, model: "Perceptron") -> None:
        self.units = model.units
        self._columns = [unit_of(model, column) for column in range(len(model.span("clips")))]

    def sample_from(self, model: "Perceptron", values: "Sequence[float]") -> "array[int]":
        return array("i", [round(reading) for reading in self._readings(model, values)])

    def learn(self, model: "Perceptron", values: "Sequence[float]", target: "Any") -> None:
        readings, targets = self._readings(model, values), each(model, target)
        if model.classes:
            labels = [index_of(model, index, name) for index, name in enumerate(targets)]
        else:
            readings += [self._reading(len(values) + at, value) for at, value in enumerate(targets)]
            labels = [round(reading) for reading in readings[len(values) :]]
        _run(model, model._scalers[0], readings, model.learn, one_or_all(labels))

    def predict(self, model: "Perceptron", values: "Sequence[float]") -> "Any":
        answer = _run(model, model._scalers[1], self._readings(model, values), model.predict)
        if model.classes:
            return name_of(model, answer, None)
        return one_or_all([self._value(model, index) for index in range(len(model.targets))])

    def _readings(self, model: "Perceptron", values: "Sequence[float]") -> "list[float]":
        if len(values) != len(model.features):
            names = ", ".join(model.features)
            raise ValueError("the model takes %d values: %s" % (len(model.features), names))
        return [self._reading(column, value) for column, value in enumerate(values)]

    def _reading(self, column: int, value: float) -> float:
        """A column with a unit has fine enough readings. One read as it is keeps fractions."""
        unit, origin = self._columns[column]
        if value - value != 0:
            raise ValueError("%s is not a finite number" % value)
        if unit == 1 and not origin:
            # No division, as a board's floats hold only 24 bits.
            value = max(-_READING_LIMIT, min(_READING_LIMIT, value))
            return int(value) if value == int(value) else float(value)
        return round(max(-_READING_LIMIT, min(_READING_LIMIT, (value - origin) / unit)))

    def _value(self, model: "Perceptron", index: int) -> float:
        """From the net input, which is finer than the whole answer."""
        output, activation = model.scores[index], model.settings["activation"]
        if activation != "linear":
            from qceptron_core.curves import sigmoid, tanh

            output = (tanh if activation == "tanh" else sigmoid)(
                output, model.settings["score_frac"]
            )
        column = len(model.features) + index
        low, _, middle, multiplier, shift = _entry(model, column)
        unit, origin = self._columns[column]
        return float(origin + unit * (low + middle + output * 2.0 ** (shift + 1) / multiplier))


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
    low, span, middle, multiplier, shift = _entry(model, column)
    if not 0 <= reading - low <= span:
        reading, clips = low if reading < low else low + span, model.span("clips")
        clips[column] = min(clips[column] + 1, _WORD_LIMIT)
    product = round((reading - (low + middle)) * (1 << _FINER_BITS)) * multiplier
    model.span("inputs")[1 + column] = ((product >> (shift + _FINER_BITS)) + 1) >> 1


def _entry(model: "Perceptron", column: int) -> memoryview:
    return model.span("table")[column * _SCALER_WORDS : (column + 1) * _SCALER_WORDS]
