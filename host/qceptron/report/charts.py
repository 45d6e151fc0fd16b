"""Charts as SVG images, of a size that does not grow with the run."""

import base64
import io
from collections.abc import Sequence
from typing import Any
from warnings import catch_warnings, filterwarnings

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from qceptron.array_types import Floats, Ints
from qceptron.comparison.history import History
from qceptron.data.dataset import Dataset, Verdict
from qceptron.data.phrases import listed_names, listed_rows
from qceptron.output_files import printable
from qceptron.reference import audit
from qceptron.report.parts import Chart
from qceptron.report.ticks import ticks

BLUE, ORANGE, GREEN, RED, GREY = "#0b62a4", "#d97400", "#1b8a5a", "#c62828", "#666666"
_CURVE_POINTS, _BOUND_POINTS, _RESIDUAL_POINTS = 24, 400, 1500
_FIRST_SPAN = 10
_WEIGHTS_DRAWN, _TARGETS_DRAWN = 8, 4
# Far enough for any run that has not diverged, and well inside what an axis can span.
_FARTHEST = 1e30
_BELOW: dict[str, Any] = {"fontsize": 8, "loc": "upper center", "bbox_to_anchor": (0.5, -0.25)}


def learning_curves(history: History, regress: bool) -> Chart:
    axes = _axes("step", "mean squared error (scaled)" if regress else "wrong answers")
    # Most is learned early, and later changes show only in long means: so the spans keep growing.
    first = min(_FIRST_SPAN, -(-history.done // _CURVE_POINTS))
    ends = np.unique(np.rint(np.geomspace(1, history.done / first, _CURVE_POINTS))) * first
    ends = np.append(ends[:-1], history.done).astype(np.int64)
    starts = np.append(0, ends[:-1])
    if history.done > 100:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter("")
    curves = [
        _drawable(np.add.reduceat(loss[: history.done].astype(float), starts) / (ends - starts))
        for loss in (history.fixed_loss, history.float_loss)
    ]
    marker = "o" if len(starts) < 10 else ""
    axes.plot(ends, curves[0], color=BLUE, marker=marker, label="fixed")
    axes.plot(ends, curves[1], color=ORANGE, marker=marker, linestyle="--", label="float")
    if not regress:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if regress and curves[0].min() > 0 and np.nanmax(curves) > 30 * curves[0].min():
        axes.set_yscale("log")
    else:
        axes.set_ylim(bottom=0)
    axes.legend()
    caption = "Each point is the mean since the one before. A row is answered before it is learned."
    return _chart(axes, "Learning curves", caption)


def weight_paths(history: History, names: Sequence[str], fork: int | None) -> Chart:
    """`names` has an entry per output weight, in the snapshots' order."""
    axes, shots = _axes("step", "weight"), history.snapshots
    steps = [shot.step for shot in shots]
    fixed = np.array([shot.fixed.ravel() for shot in shots])
    exact = _drawable(np.array([shot.float.ravel() for shot in shots]))
    drawn = np.argsort(-np.abs(fixed).max(axis=0), kind="stable")[:_WEIGHTS_DRAWN]
    lines = []
    for at in drawn:
        lines += axes.plot(steps, fixed[:, at], linewidth=1.2)
        axes.plot(steps, exact[:, at], color=lines[-1].get_color(), linestyle="--", linewidth=1)
    caption = "Solid is fixed point, dashed is float."
    caption += _keep_in_view(axes, fixed)
    if fork:
        axes.axvline(fork, color=GREY, linestyle=":")
        caption += " The dotted line is the first step at which they decide differently."
    if len(drawn) < len(names):
        caption += f" These are the {len(drawn)} largest of {len(names):,} output weights."
    # The space keeps matplotlib from hiding a name that begins with an underscore.
    labels = [" " + _short(names[at]) for at in drawn]
    for text in axes.legend(lines, labels, ncols=2, **_BELOW).get_texts():
        text.set_parse_math(False)
    return _chart(axes, "Weights", caption)


def errors_against_bounds(history: History) -> Chart:
    axes = _axes("step", "error / bound")
    shares = np.nan_to_num(history.bound_share[: history.done], nan=_FARTHEST, posinf=_FARTHEST)
    starts = _bins(history.done, _BOUND_POINTS)
    for verdict, colour in enumerate((BLUE, ORANGE, GREEN, RED)):
        own = np.where(history.verdicts[: history.done] == verdict, shares, -1)
        worst = np.maximum.reduceat(own, starts)
        if (found := worst >= 0).any():
            label = audit.VERDICTS[verdict]
            axes.plot(starts[found] + 1, worst[found], ".", color=colour, markersize=4, label=label)
    axes.axhline(1, color=GREY, linewidth=1)
    if shares.max() > 2:
        axes.set_yscale("symlog", linthresh=1)
    axes.set_ylim(bottom=-0.05)
    axes.legend(ncols=2, **_BELOW)
    caption = "The distance from the float update, in rounding bounds. Over 1 must be explained."
    if len(starts) < history.done:
        caption += (
            f" A dot is the worst of its kind in about {history.done / len(starts):,.0f} steps."
        )
    return _chart(axes, "Each update against its bound", caption)


def residuals(data: Dataset, predictions: dict[str, Floats]) -> list[Chart]:
    """A chart for each of the first targets. Each prediction has a column for each target."""
    assert data.targets is not None
    names, is_glitch = data.schema.targets, data.marked(Verdict.GLITCH)
    remark = ""
    if is_glitch.any():
        rows = listed_rows(data.places(is_glitch))
        remark = f" Off the plot, taken for glitches: {rows}."
    drawn = []
    for at, name in enumerate(names[:_TARGETS_DRAWN]):
        if at + 1 == _TARGETS_DRAWN < len(names):
            remark += f" The other targets have no chart: {listed_names(names[at + 1 :])}."
        outputs = {label: values[~is_glitch, at] for label, values in predictions.items()}
        drawn.append(_residuals(name, data.targets[~is_glitch, at], outputs, remark))
    return drawn


def _residuals(name: str, truth: Floats, predictions: dict[str, Floats], remark: str) -> Chart:
    axes = _axes(_short(name), "output - target")
    worst = [np.abs(values - truth).argmax() for values in predictions.values()]
    rows = np.union1d(_bins(len(truth), _RESIDUAL_POINTS), worst)
    styles = ("o", BLUE), ("+", ORANGE)
    for (label, values), (marker, colour) in zip(predictions.items(), styles, strict=False):
        misses = _drawable(values[rows] - truth[rows])
        axes.plot(truth[rows], misses, marker, color=colour, markersize=3, alpha=0.6, label=label)
    labels = ticks(*axes.get_xlim())
    axes.set_xticks([*labels], [*labels.values()])
    axes.axhline(0, color=GREY, linewidth=1)
    axes.legend()
    caption = f"{len(rows):,} of {len(truth):,} rows, the worst among them."
    if len(rows) == len(truth):
        caption = "A point for each row."
    if "fixed" in predictions:
        caption += _keep_in_view(axes, predictions["fixed"] - truth)
    return _chart(axes, f"Residuals of {name}", caption + remark)


def _keep_in_view(axes: Axes, fixed: Floats) -> str:
    """Fixed point saturates where float runs away. Gives what the caption must then say."""
    reach = 5 * float(np.abs(fixed).max())
    if not 0 < reach < np.abs(axes.get_ylim()).max():
        return ""
    axes.set_ylim(-reach, reach)
    return " The float values run off the plot."


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(4.8, 3.4), layout="constrained").add_subplot()
    axes.set_xlabel(across, parse_math=False)
    axes.set_ylabel(up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return axes


def _chart(axes: Axes, title: str, caption: str) -> Chart:
    image, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    # Text stays text, so the browser's fonts draw any script. The salt makes pages repeatable.
    settings: dict[Any, str] = {"svg.fonttype": "none", "svg.hashsalt": "qceptron"}
    with matplotlib.rc_context(settings), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format="svg", metadata={"Date": None})
    encoded = base64.b64encode(image.getvalue()).decode()
    return Chart(title, caption, f"data:image/svg+xml;base64,{encoded}")


def _bins(count: int, most: int) -> Ints:
    return np.linspace(0, count, min(count, most), endpoint=False).astype(np.int64)


def _drawable(values: NDArray[Any]) -> Floats:
    return np.where(np.abs(values) < _FARTHEST, values, np.nan)


def _short(name: str) -> str:
    name = printable(name)
    # Long names often differ only at their ends.
    return name if len(name) <= 26 else f"{name[:11]}...{name[-12:]}"
