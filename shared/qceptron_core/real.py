"""Real units, for callers that would rather not know a column's unit.

These use floats, so they allocate and are only as precise as the board's floats.
"""

import struct
from array import array

from qceptron_core import curves, runtime
from qceptron_core.answers.names import each, index_of, name_of, one_or_all
from qceptron_core.hints import Any, Values
from qceptron_core.layout import READING_LIMIT, SCALER_WORDS, WORD_LIMIT
from qceptron_core.model import Model, take_numbers
from qceptron_core.network import LINEAR, TANH
from qceptron_core.units import take_real

_FINER_BITS = 16


def unit_of(model: Model, column: int) -> "tuple[float, ...]":
    """The column's resolution and origin: value = origin + resolution * reading."""
    return struct.unpack_from("<dd", model.units, 16 * column) if model.units else (1, 0)


class RealUnits:
    """Keeps a model's `units` unpacked."""

    def __init__(self, model: Model) -> None:
        pairs = [unit_of(model, column) for column in range(len(model.features))]
        if not all(pair[0] for pair in pairs):
            raise ValueError("a column's unit is too small for this board's floats")
        units = [None if pair == (1, 0) else pair[0] for pair in pairs]
        origins = [pair[1] for pair in pairs]
        self.units, self._sample = model.units, model.sample
        self._each_unit, self._origins = units, origins if any(origins) else ()

    def sample_from(self, model: Model, values: Values) -> "array[int]":
        if self._take(values):
            return array("i", model.sample)
        return array("i", [round(reading) for reading in _readings(model, values)])

    def learn(self, model: Model, values: Values, target: Any) -> None:
        targets, fine, network = each(model, target), [], model.network
        if model.classes:
            labels = [index_of(model, index, name) for index, name in enumerate(targets)]
        else:
            first = len(model.features)
            fine = [_reading(model, first + at, value) for at, value in enumerate(targets)]
            labels = [round(reading) for reading in fine]
        take_numbers(network.wanted, labels, network.lowest, network.highest)
        if (not fine or fine == labels) and self._take(values):
            network.learn(network, labels[0])
        else:
            _run(model, _readings(model, values) + fine, network.learn, labels[0])

    def predict(self, model: Model, values: Values) -> Any:
        network = model.network
        if self._take(values):
            answer = network.predict(network)
        else:
            answer = _run(model, _readings(model, values), network.predict)
        if network.regresses:
            return _values(model)
        if network.target_count == 1:
            return None if answer < 0 else model.classes[answer]
        return name_of(model, network.answers, None)

    def _take(self, values: Values) -> bool:
        """One more local would make its frame a slow one, as perceptron.py explains."""
        try:
            return take_real(self._sample, values, self._each_unit, self._origins)
        except Exception:  # the slow way says what is wrong
            return False


def _values(model: Model) -> Any:
    """From the net inputs, which are finer than the whole answers."""
    values, network = [], model.network
    for column, output in enumerate(model.scores, len(model.features)):
        if network.activation != LINEAR:
            curve = curves.tanh if network.activation == TANH else curves.sigmoid
            output = curve(output, network.score_frac)
        low, _, middle, multiplier, shift = scaler_of(model, column)
        unit, origin = unit_of(model, column)
        distance = output * 2.0 ** (shift + 1) / multiplier
        values.append(float(origin + unit * (low + middle + distance)))
    return one_or_all(values)


def _readings(model: Model, values: Values) -> "list[float]":
    if len(values) != len(model.features):
        names = ", ".join(model.features)
        raise ValueError("the model takes %d values: %s" % (len(model.features), names))
    return [_reading(model, column, value) for column, value in enumerate(values)]


def _reading(model: Model, column: int, value: float) -> float:
    """A column with a unit has fine enough readings. One read as it is keeps fractions."""
    unit, origin = unit_of(model, column)
    if value - value != 0:
        raise ValueError("%s is not a finite number" % value)
    if unit == 1 and not origin:
        # No division, as a board's floats hold only 24 bits.
        value = max(-READING_LIMIT, min(READING_LIMIT, value))
        return int(value) if value == int(value) else float(value)
    return round(max(-READING_LIMIT, min(READING_LIMIT, (value - origin) / unit)))


def _run(model: Model, readings: "list[float]", call: Any, *more: Any) -> Any:
    """`call` on the nearest whole readings, but scaled with their fractions if they have any."""
    whole, network = [round(reading) for reading in readings], model.network
    model.take(whole[: len(model.features)])
    if whole == readings:
        return call(network, *more)
    for column, reading in enumerate(readings):
        _scale(model, column, reading)
    scalers = [
        getattr(network, name, None) for name in ("hidden", "output", "deciding", "target_scaler")
    ]
    counts = [(scaler, scaler.columns) for scaler in scalers if scaler]
    try:
        for scaler, _ in counts:  # with no columns to scale, it takes the values as they stand
            runtime.change(scaler, "columns", 0)
        return call(network, *more)
    finally:
        for scaler, columns in counts:
            runtime.change(scaler, "columns", columns)


def _scale(model: Model, column: int, reading: float) -> None:
    """As the kernels scale a whole reading, with more bits."""
    low, span, middle, multiplier, shift = scaler_of(model, column)
    if not 0 <= reading - low <= span:
        reading, clips = low if reading < low else low + span, model.span("clips")
        clips[column] = min(clips[column] + 1, WORD_LIMIT)
    product = round((reading - (low + middle)) * (1 << _FINER_BITS)) * multiplier
    model.words[model.spans["inputs"][0] + 1 + column] = (
        (product >> (shift + _FINER_BITS)) + 1
    ) >> 1


def scaler_of(model: Model, column: int) -> memoryview:
    """The column's lowest reading, span, middle, multiplier and shift."""
    start = model.spans["table"][0] + column * SCALER_WORDS
    return model.words[start : start + SCALER_WORDS]
