"""Charts of a comparison's steps."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter

from qceptron.array_types import Floats
from qceptron.comparison.history import History
from qceptron.reference import audit
from qceptron.report import charts
from qceptron.report.charts import BLUE, FARTHEST, GREEN, GREY, ORANGE, PALETTE, RED, bins, drawable
from qceptron.report.parts import Chart

_CURVE_POINTS, _BOUND_POINTS, _FIRST_SPAN = 24, 400, 10


def learning_curves(history: History, regress: bool, is_taught: bool) -> Chart:
    axes = charts.new_axes("step", "mean squared error (scaled)" if regress else "wrong answers")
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
        drawable(np.add.reduceat(loss[: history.done].astype(float), starts) / (ends - starts))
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
    if is_taught:
        caption += " Most steps are rehearsals, which get harder as the memory fills."
    return charts.chart(axes, "Learning curves", caption)


def weight_paths(history: History, names: Sequence[str], fork: int | None) -> Chart:
    """`names` has an entry per output weight, in the snapshots' order."""
    axes, shots = charts.new_axes("step", "weight"), history.snapshots
    steps = [shot.step for shot in shots]
    fixed = np.array([shot.fixed.ravel() for shot in shots])
    exact = drawable(np.array([shot.float.ravel() for shot in shots]))
    drawn = np.argsort(-np.abs(fixed).max(axis=0), kind="stable")[: len(PALETTE)]
    for at, colour in zip(drawn, PALETTE, strict=False):
        axes.plot(steps, fixed[:, at], color=colour, linewidth=1.2)
        axes.plot(steps, exact[:, at], color=colour, linestyle="--", linewidth=1)
    caption = "Solid is fixed point, dashed is float."
    caption += _keep_in_view(axes, fixed)
    if fork:
        axes.axvline(fork, color=GREY, linestyle=":")
        caption += " The dotted line is the first step at which they decide differently."
    if len(drawn) < len(names):
        caption += f" These are the {len(drawn)} largest of {len(names):,} output weights."
    legend = [(colour, names[at]) for at, colour in zip(drawn, PALETTE, strict=False)]
    return charts.chart(axes, "Weights", caption, legend)


def errors_against_bounds(history: History) -> Chart:
    axes = charts.new_axes("step", "error / bound")
    shares = np.nan_to_num(history.bound_share[: history.done], nan=FARTHEST, posinf=FARTHEST)
    starts, legend = bins(history.done, _BOUND_POINTS), []
    for verdict, colour in enumerate((BLUE, ORANGE, GREEN, RED)):
        own = np.where(history.verdicts[: history.done] == verdict, shares, -1)
        worst = np.maximum.reduceat(own, starts)
        if (found := worst >= 0).any():
            legend.append((colour, audit.VERDICTS[verdict]))
            axes.plot(starts[found] + 1, worst[found], ".", color=colour, markersize=4)
    axes.axhline(1, color=GREY, linewidth=1)
    if shares.max() > 2:
        axes.set_yscale("symlog", linthresh=1)
    axes.set_ylim(bottom=-0.05)
    caption = "The distance from the float update, in rounding bounds. Over 1 must be explained."
    if (each := round(history.done / len(starts))) > 1:
        caption += f" A dot is the worst of its kind in about {each:,} steps."
    return charts.chart(axes, "Each update against its bound", caption, legend)


def _keep_in_view(axes: Axes, fixed: Floats) -> str:
    """Fixed point saturates where float runs away. Gives what the caption must then say."""
    reach = 5 * float(np.abs(fixed).max())
    if not 0 < reach < np.abs(axes.get_ylim()).max():
        return ""
    axes.set_ylim(-reach, reach)
    return " The float values run off the plot."
