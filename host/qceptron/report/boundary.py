"""What boundary.js needs to draw a classifier of two inputs, over a plot that spans 0 to 1."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from qceptron.analysis.checking import Check
from qceptron.analysis.wording import through_origin
from qceptron.comparison_result import Comparison
from qceptron.data.dataset import Dataset, Floats
from qceptron.report.ticks import ticks
from qceptron.view import columns_of, deciding_weights, weights_in, words_of

_POINTS = 2000
_MOST_TARGETS = 3
# Frames times weights: under 2 MB of text.
_MOST_NUMBERS = 60_000


class _Plot:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        spans = np.ptp(data.values, axis=0)
        spans = np.where(spans > 0, spans, np.maximum(1, np.abs(data.values[0])))
        self.low, self.span = data.values.min(axis=0) - 0.12 * spans, 1.24 * spans

    def place(self, row: int) -> list[float]:
        return [round(float(at), 4) for at in (self.data.values[row] - self.low) / self.span]

    def layer(self, weights: Floats, corner: Floats, size: Floats) -> list[list[float]]:
        """Weights, bias first, for inputs that run from `corner` to `corner + size` on the plot."""
        with np.errstate(all="ignore"):
            return _listed(np.c_[weights[:, 0] + weights[:, 1:] @ corner, weights[:, 1:] * size])

    def describe(self, frames: Sequence[dict[str, Any]], caption: str) -> dict[str, Any]:
        data, schema = self.data, self.data.schema
        assert data.targets is not None
        # Several yes/no targets count as the digits of one class number.
        labels = (data.targets @ 2 ** np.arange(len(schema.targets))[::-1]).astype(int)
        rows = np.random.default_rng(0).permutation(len(data))[:_POINTS].tolist()
        if len(rows) < len(data):
            caption += f" {len(rows):,} of {len(data):,} rows are drawn."
        return {
            "axes": [
                {"name": name, "ticks": self._ticks(at)} for at, name in enumerate(schema.features)
            ],
            "classes": [", ".join(names) for names in product(*schema.classes)],
            "independent": len(schema.classes[0]) == 2,
            "points": [[*self.place(row), int(labels[row])] for row in rows],
            "frames": frames,
            "caption": caption,
        }

    def _ticks(self, axis: int) -> list[tuple[float, str]]:
        low, span = float(self.low[axis]), float(self.span[axis])
        return [((at - low) / span, text) for at, text in ticks(low, low + span).items()]


def can_draw(data: Dataset) -> bool:
    return len(data.schema.features) == 2 and 0 < len(data.schema.classes) <= _MOST_TARGETS


def of_comparison(result: Comparison) -> dict[str, Any]:
    model, plot = result.model, _Plot(result.plan.train)
    columns = columns_of(model)
    corner = ((plot.low - columns.origin) / columns.unit - columns.centre) * columns.factor
    size = plot.span / columns.unit * columns.factor
    if model.settings["hidden"]:
        hidden = plot.layer(weights_in(model, words_of(model), "hidden_weights"), corner, size)
        layers = [hidden, _listed(deciding_weights(model))]
        frame = {"label": "After training", "fixed": layers, "ringed": []}
        return plot.describe([frame], "The fixed-point boundary of the trained hidden layer.")
    shots = result.history.snapshots
    every = -(-len(shots) * shots[0].fixed.size // _MOST_NUMBERS)
    frames = []
    for shot in [*shots[:-1:every], shots[-1]]:
        label, ringed = "Before the first step", []
        if shot.row is not None:
            row = plot.data.file_rows[shot.row]
            label = f"After step {shot.step:,} of {result.steps:,}, on row {row} (ringed)"
            ringed = [plot.place(shot.row)]
        fixed, exact = (plot.layer(weights, corner, size) for weights in (shot.fixed, shot.float))
        frames.append({"label": label, "fixed": [fixed], "float": [exact], "ringed": ringed})
    caption = (
        "Solid is fixed point, dashed is float. Early updates come one by one, later ones spaced."
    )
    if "means" in model.regions:
        caption += " These are the running weights; the model answers with their average."
    return plot.describe(frames, caption)


def of_check(result: Check) -> dict[str, Any]:
    plot = _Plot(result.data)
    if result.separable:
        weights = np.array([row for one in result.separations for row in one.weights], np.float64)
        frame = {"label": "", "fixed": [plot.layer(weights, plot.low, plot.span)], "ringed": []}
        return plot.describe([frame], "The boundary that the weights below give.")
    rows = [witness.row for one in result.separations for witness in one.witnesses]
    ringed = [plot.place(int(at)) for at in np.flatnonzero(np.isin(result.data.file_rows, rows))]
    caption = f"No line{through_origin(result.bias)} gets every ringed row right."
    return plot.describe([{"label": "", "ringed": ringed}], caption)


def _listed(weights: Floats) -> list[list[float]]:
    return [[float(f"{weight:.7g}") for weight in row] for row in np.nan_to_num(weights).tolist()]
