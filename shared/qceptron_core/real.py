"""Real units, for callers that would rather not know a column's unit.

These use floats, so they may allocate and are only as precise as the board's floats.
"""

import struct

from qceptron_core import curves
from qceptron_core.answers.names import each, index_of, name_of, one_or_all
from qceptron_core.hints import Any, Values
from qceptron_core.layout import READING_LIMIT, SCALER_WORDS
from qceptron_core.model import Model
from qceptron_core.native.hatch import drop_real
from qceptron_core.network import LINEAR, TANH, Network
from qceptron_core.units import Units


def unit_of(model: Model, column: int) -> "tuple[float, ...]":
    """The column's resolution and origin: value = origin + resolution * reading."""
    return struct.unpack_from("<dd", model.units, 16 * column) if model.units else (1, 0)


def scaler_of(model: Model, column: int) -> memoryview:
    """The column's lowest reading, span, middle, multiplier and shift."""
    start = model.spans["table"][0] + column * SCALER_WORDS
    return model.words[start : start + SCALER_WORDS]


class RealCalls:
    """What the `_real` calls need of a model, for as long as its units and scaling stay."""

    def __init__(self, model: Model) -> None:
        drop_real(model)
        inputs, clips = len(model.features), model.span("clips")
        pairs = [unit_of(model, column) for column in range(len(clips))]
        self.units = Units(
            model.hatch,
            pairs,
            model.features,
            "the model takes %d values: ",
            READING_LIMIT,
            readings=model.network.row,
            table=model.span("table"),
            clips=clips,
            scaled=model.span("inputs")[1:],
        )
        self.made_from, self._columns, self._model = model.units, len(clips), model
        # For each target: its unit, origin and centre, and the readings in a step of the output.
        self._lines = []
        for column in range(inputs, len(clips)):
            low, _, middle, multiplier, shift = scaler_of(model, column)
            self._lines.append(pairs[column] + (low + middle, 2.0 ** (shift + 1) / multiplier))
        # For a model that picks one class: each answer's name, and each name's label.
        classes = model.classes * (len(model.targets) == 1)
        self.names: Any = classes and classes + (None,)
        # For a plain regression with no origin, whose value `predict_real` works out itself.
        is_plain = len(self._lines) == 1 and model.network.activation == LINEAR
        self.line = is_plain and not self._lines[0][1] and self._lines[0]
        self._labels: dict[Any, int] = {}

    def answer(self, network: Network) -> Any:
        """A regression's is from the net inputs, which are finer than the whole answers."""
        if not self._lines:
            return name_of(self._model, network.answers, None)
        return _values(network, self._lines)

    def take_row(self, network: Network, values: Values, target: Any) -> None:
        if self._labels and type(target) is self._label_type and target in self._labels:
            network.wanted[0] = self._labels[target]
        elif not self._lines:
            self._find_labels(network, target)
        self.units.take(values, self._columns, target)

    def _find_labels(self, network: Network, target: Any) -> None:
        for at, name in enumerate(each(self._model, target)):
            network.wanted[at] = index_of(self._model, at, name)
        if self.names and type(target) in (str, int):  # as finding a name is slow on a board
            self._labels[target], self._label_type = network.wanted[0], type(target)


def _values(network: Network, lines: "list[tuple[float, ...]]") -> Any:
    values = []
    for output, (unit, origin, centre, step) in zip(network.output.nets, lines):
        if network.activation != LINEAR:
            curve = curves.tanh if network.activation == TANH else curves.sigmoid
            output = curve(output, network.score_frac)
        values.append(origin + unit * (centre + step * output))
    return one_or_all(values)
