"""Real units, for callers that would rather not know a column's unit.

These use floats, so they allocate and are only as precise as the board's floats.
"""

import struct
from array import array

from qceptron_core.answers.names import each, index_of, name_of, one_or_all
from qceptron_core.runtime import const, fastest

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from qceptron_core.hints import Copies, Words
    from qceptron_core.perceptron import Perceptron

_READING_LIMIT = const(536870912)
_WORD_LIMIT = const(536870911)
_FINER_BITS = const(16)
_COLUMNS = const(0)
_SCALER_WORDS = const(5)

_copies: "Copies" = fastest("copies_viper", "copies_portable")[1]
_copy_real = _copies.copy_real


def unit_of(model: "Perceptron", column: int) -> "tuple[float, ...]":
    """The column's unit and origin: value = origin + unit * reading."""
    return struct.unpack_from("<dd", model.units, 16 * column) if model.units else (1, 0)


class RealUnits:
    """Keeps a model's `units` unpacked, and a buffer for its readings."""

    def __init__(self, model: "Perceptron") -> None:
        pairs = [unit_of(model, column) for column in range(len(model.features))]
        if not all(pair[0] for pair in pairs):
            raise ValueError("a column's unit is too small for this board's floats")
        units = [None if pair == (1, 0) else pair[0] for pair in pairs]
        origins = [pair[1] for pair in pairs]
        self._columns = units, origins if any(origins) else None, -_READING_LIMIT, _READING_LIMIT
        self._has_one_target = len(model.targets) == 1
        self._sample, self._curve = model.new_sample(), None
        if model.settings["activation"] != "linear":
            from qceptron_core.curves import sigmoid, tanh

            self._curve = tanh if model.settings["activation"] == "tanh" else sigmoid

    def sample_from(self, model: "Perceptron", values: "Sequence[float]") -> "array[int]":
        if self._take(values):
            return array("i", self._sample)
        return array("i", [round(reading) for reading in _readings(model, values)])

    def learn(self, model: "Perceptron", values: "Sequence[float]", target: "Any") -> None:
        targets, fine = each(model, target), []
        if model.classes:
            labels = [index_of(model, index, name) for index, name in enumerate(targets)]
        else:
            first = len(self._sample)
            fine = [_reading(model, first + at, value) for at, value in enumerate(targets)]
            labels = [round(reading) for reading in fine]
        if (not fine or fine == labels) and self._take(values):
            model.learn(self._sample, one_or_all(labels))
        else:
            readings = _readings(model, values) + fine
            _run(model, model._scalers[0], readings, model.learn, one_or_all(labels))

    def predict(self, model: "Perceptron", values: "Sequence[float]") -> "Any":
        if self._take(values):
            answer = model.predict(self._sample)
        else:
            answer = _predict_finely(model, values)
        if not model.classes:
            return self._values(model)
        if self._has_one_target:
            return None if answer < 0 else model.classes[answer]
        return name_of(model, answer, None)

    def _take(self, values: "Sequence[float]") -> bool:
        """The quick way, for the usual sample: each value gives a whole reading within range."""
        try:
            return _copy_real(self._sample, values, self._columns)
        except Exception:  # the slow way says what is wrong
            return False

    def _values(self, model: "Perceptron") -> "Any":
        """From the net inputs, which are finer than the whole answers."""
        values, settings = [], model.settings
        for column, output in enumerate(model.scores, len(self._sample)):
            if self._curve:
                output = self._curve(output, settings["score_frac"])
            low, _, middle, multiplier, shift = scaler_of(model, column)
            unit, origin = unit_of(model, column)
            distance = output * 2.0 ** (shift + 1) / multiplier
            values.append(float(origin + unit * (low + middle + distance)))
        return one_or_all(values)


def _readings(model: "Perceptron", values: "Sequence[float]") -> "list[float]":
    if len(values) != len(model.features):
        names = ", ".join(model.features)
        raise ValueError("the model takes %d values: %s" % (len(model.features), names))
    return [_reading(model, column, value) for column, value in enumerate(values)]


def _reading(model: "Perceptron", column: int, value: float) -> float:
    """A column with a unit has fine enough readings. One read as it is keeps fractions."""
    unit, origin = unit_of(model, column)
    if value - value != 0:
        raise ValueError("%s is not a finite number" % value)
    if unit == 1 and not origin:
        # No division, as a board's floats hold only 24 bits.
        value = max(-_READING_LIMIT, min(_READING_LIMIT, value))
        return int(value) if value == int(value) else float(value)
    return round(max(-_READING_LIMIT, min(_READING_LIMIT, (value - origin) / unit)))


def _predict_finely(model: "Perceptron", values: "Sequence[float]") -> "Any":
    return _run(model, model._scalers[1], _readings(model, values), model.predict)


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
    low, span, middle, multiplier, shift = scaler_of(model, column)
    if not 0 <= reading - low <= span:
        reading, clips = low if reading < low else low + span, model.span("clips")
        clips[column] = min(clips[column] + 1, _WORD_LIMIT)
    product = round((reading - (low + middle)) * (1 << _FINER_BITS)) * multiplier
    model.words[model.spans["inputs"][0] + 1 + column] = (
        (product >> (shift + _FINER_BITS)) + 1
    ) >> 1


def scaler_of(model: "Perceptron", column: int) -> memoryview:
    """The column's lowest reading, span, middle, multiplier and shift."""
    start = model.spans["table"][0] + column * _SCALER_WORDS
    return model.words[start : start + _SCALER_WORDS]
