"""What boundary.js needs to draw a classifier of two inputs, over a plot that spans 0 to 1."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from qceptron.analysis.checking import Check
from qceptron.array_types import Flags, Floats
from qceptron.comparison.result import Comparison
from qceptron.data.dataset import Dataset
from qceptron.data.far.gaps import far_values
from qceptron.data.phrases import LISTED, listed_rows, quoted
from qceptron.model.curves import knots_of
from qceptron.model.view import Columns, columns_of, deciding_weights, weights_in, words_of
from qceptron.report.ticks import ticks
from qceptron.report.wording import is_two_sided, through_origin
from qceptron_core import Perceptron
from qceptron_core.layout import REJECT

_POINTS = 2000
_MOST_TARGETS = 3
# Of a class's rows, the share that may be left off the plot.
_MOST_STRAYS = 0.2
# Frames times weights: under 2 MB of text.
_MOST_NUMBERS = 60_000


class _Plot:
    def __init__(self, data: Dataset) -> None:
        assert data.targets is not None
        self.data = data
        # Several yes/no targets count as the digits of one class number.
        self.labels = (data.targets @ 2 ** np.arange(len(data.schema.targets))[::-1]).astype(int)
        near = data.values[~self._stray_rows()]
        spans = np.ptp(near, axis=0)
        spans = np.where(spans > 0, spans, np.maximum(1, np.abs(near[0])))
        self.low, self.span = near.min(axis=0) - 0.12 * spans, 1.24 * spans

    def _stray_rows(self) -> Flags:
        """Far rows would flatten the plot. But a class that lies far out is what it must show."""
        is_far = np.zeros(len(self.data), np.bool_)
        for far in (far for column in self.data.values.T for far in far_values(column)):
            is_far[far.rows] = True
        share_far = np.bincount(self.labels, is_far) / np.maximum(1, np.bincount(self.labels))
        return np.asarray(is_far & (share_far <= _MOST_STRAYS)[self.labels])

    def place(self, values: Floats) -> list[float]:
        return [round(float(at), 4) for at in (values - self.low) / self.span]

    def point(self, row: int) -> list[float]:
        return [*self.place(self.data.values[row]), int(self.labels[row])]

    def layer(self, weights: Floats, corner: Floats, size: Floats) -> list[list[float]]:
        """Weights, bias first, for inputs that run from `corner` to `corner + size` on the plot."""
        with np.errstate(all="ignore"):
            return _listed(np.c_[weights[:, 0] + weights[:, 1:] @ corner, weights[:, 1:] * size])

    def scaled_layer(self, weights: Floats, columns: Columns) -> list[list[float]]:
        """For weights that see the inputs as these columns scale them."""
        corner = ((self.low - columns.origin) / columns.unit - columns.centre) * columns.factor
        return self.layer(weights, corner, self.span / columns.unit * columns.factor)

    def describe(
        self, frames: Sequence[dict[str, Any]], caption: str, model: Perceptron | None = None
    ) -> dict[str, Any]:
        data, schema = self.data, self.data.schema
        reject = model.words[REJECT] * 2.0 ** -model.settings["score_frac"] if model else 0
        caption += " In the grey band, the answer is unsure." * bool(reject)
        off = np.flatnonzero((np.abs((data.values - self.low) / self.span - 0.5) > 0.5).any(axis=1))
        shuffled = np.random.default_rng(0).permutation(len(data))[:_POINTS]
        rows = dict.fromkeys([*shuffled, *off[:LISTED]])
        if len(off):
            named = listed_rows(data.places(off[np.argsort(data.beats[off])]))
            caption += f" Far off the plot, and drawn as a square on its edge: {named}."
        if len(rows) < len(data):
            caption += f" {len(rows):,} of {len(data):,} rows are drawn."
        return {
            "axes": [
                {"name": name, "ticks": self._ticks(at)} for at, name in enumerate(schema.features)
            ],
            "classes": [", ".join(names) for names in product(*schema.classes)],
            "independent": len(schema.classes[0]) == 2,
            "reject": reject,
            "points": [self.point(row) for row in rows],
            "frames": [{"label": "", "ringed": []} | frame for frame in frames],
            "caption": caption,
        }

    def _ticks(self, axis: int) -> list[tuple[float, str]]:
        low, span = float(self.low[axis]), float(self.span[axis])
        return [((at - low) / span, text) for at, text in ticks(low, low + span).items()]


def can_draw(data: Dataset) -> bool:
    classes = data.schema.classes
    is_labelled = len(data) > 0 and all(data.labelled) and data.schema.task_name == "classify"
    return len(data.schema.features) == 2 and len(classes) <= _MOST_TARGETS and is_labelled


def of_model(model: Perceptron, data: Dataset) -> dict[str, Any]:
    plot, columns, weights = _Plot(data), columns_of(model), deciding_weights(model)
    if model.settings["hidden"]:
        first = weights_in(model, words_of(model), "hidden_weights")
    elif model.settings["curves"]:
        first, weights = _as_ramps(knots_of(model), weights)
    else:
        first, weights = weights, weights[:0]
    layers = [plot.scaled_layer(first, columns), *[_listed(weights)] * bool(len(weights))]
    frame = {"label": "After training", "fixed": layers}
    return plot.describe([frame], "The boundary of the fixed-point model.", model)


def of_comparison(result: Comparison) -> dict[str, Any]:
    model, plot = result.model, _Plot(result.plan.train)
    if model.settings["hidden"] or model.settings["curves"]:
        return of_model(model, plot.data)
    shots = result.history.snapshots
    every = -(-len(shots) * shots[0].fixed.size // _MOST_NUMBERS)
    frames = []
    for shot in [*shots[:-1:every], shots[-1]]:
        label, ringed = "Before the first step", []
        if shot.row is not None:
            subject, ringed = f"Row {plot.data.place(shot.row)} (ringed)", [plot.point(shot.row)]
            if shot.rehearsed is not None:
                subject = f"The lesson of row {plot.data.place(shot.row)} rehearses a remembered "
                subject += "row (ringed), which"
                ringed = [[*plot.place(shot.rehearsed[:-1]), int(shot.rehearsed[-1])]]
            answered = "wrongly" if result.history.fixed_loss[shot.step - 1] else "correctly"
            label = f"After step {shot.step:,} of {result.steps:,}. {subject} was answered "
            label += f"{answered} before this update."
        columns = shot.columns or columns_of(model)
        fixed, exact = (plot.scaled_layer(weights, columns) for weights in (shot.fixed, shot.float))
        frames.append({"label": label, "fixed": [fixed], "float": [exact], "ringed": ringed})
    caption = (
        "Solid is fixed point, dashed is float. Early updates come one by one, later ones spaced."
    )
    if "means" in model.spans:
        caption += " These are the running weights; the model answers with their average."
    return plot.describe(frames, caption, model)


def _as_ramps(knots: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Curves as a hidden layer: a neuron falls to each first knot, and one rises from each knot."""
    heights = weights[:, 1:].reshape(len(weights), *knots.shape)
    slopes = np.diff(heights) / np.diff(knots)
    bends = np.concatenate([-slopes[:, :, :1], np.diff(slopes, prepend=0)], axis=2)
    signs, starts = np.r_[-1, np.ones(knots.shape[1] - 1)], np.c_[knots[:, 0], knots[:, :-1]]
    ramps = np.c_[(-signs * starts).ravel(), np.kron(np.eye(len(knots)), signs[:, None])]
    return ramps, np.c_[
        weights[:, 0] + heights[:, :, 0].sum(axis=1), bends.reshape(len(weights), -1)
    ]


def of_check(result: Check) -> dict[str, Any]:
    plot = _Plot(result.data)
    if result.separable:
        weights = np.array([row for one in result.separations for row in one.weights], np.float64)
        frame: dict[str, Any] = {"fixed": [plot.layer(weights, plot.low, plot.span)]}
        return plot.describe([frame], "The boundary that the weights below give.")
    refuted = next((one for one in result.separations if one.witnesses), None)
    if refuted is None:
        return plot.describe([{}], "The verdict is undecided.")
    witnesses = refuted.witnesses
    positions = {place: at for at, place in enumerate(result.data.places())}
    rows = [positions[one.place] for one in witnesses]
    frame = {"ringed": [plot.point(row) for row in rows]}
    target = f" of {quoted(refuted.name)}" * (len(result.separations) > 1)
    if not is_two_sided(witnesses):
        return plot.describe([frame], f"No weights{target} get every ringed row right.")
    caption = f"No line{through_origin(result.bias)} gets every ringed row{target} right."
    if result.bias:
        is_first = np.array([one.label == witnesses[0].label for one in witnesses])
        sides = [np.array(rows)[side] for side in (is_first, ~is_first)]
        shares = np.array([one.share for one in witnesses], np.float64)[is_first]
        common = shares @ result.data.values[sides[0]]
        # A side has at most three rows, so in any order they are the corners of its hull.
        frame["hulls"] = [[plot.point(row) for row in side] for side in sides]
        frame["common"] = plot.place(common)
        caption += (
            " Each class's ringed rows are joined. The cross at ({:.10g}, {:.10g}) lies within "
            "both, so it would have to be on both sides of the line.".format(*common)
        )
    return plot.describe([frame], caption)


def _listed(weights: Floats) -> list[list[float]]:
    return [[float(f"{weight:.7g}") for weight in row] for row in np.nan_to_num(weights).tolist()]
