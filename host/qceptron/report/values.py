"""The pictures of a regression: what each input does, and what the model misses."""

from dataclasses import replace

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset, Verdict
from qceptron.data.phrases import listed_names, listed_rows
from qceptron.model.inference import predict_data
from qceptron.model.ranking import ranking_of
from qceptron.report import charts
from qceptron.report.charts import BLUE, GREY, ORANGE, bins, drawable
from qceptron.report.parts import Chart
from qceptron_core import Perceptron

_POINTS, _GRID, _TARGETS_DRAWN, _CURVES_DRAWN = 1200, 120, 4, 6
_PALE = "#b4bec8"


def curves(model: Perceptron, data: Dataset, trained_on: Dataset | None) -> list[Chart]:
    """For the first target, and the inputs that matter most."""
    names, groups = [*ranking_of(model)] or list(model.features), []
    for colour, label, whole in (
        (_PALE, "training rows", trained_on),
        (BLUE, "unseen rows" if trained_on else "rows", data),
    ):
        if whole:
            sound = np.flatnonzero(~whole.marked(Verdict.GLITCH))
            groups.append((colour, label, whole.take(sound[bins(len(sound), _POINTS // 2)])))
    drawn = [_curve(model, groups, name) for name in names[:_CURVES_DRAWN]]
    if others := names[_CURVES_DRAWN:]:
        caption = f"{drawn[-1].caption} The other inputs have no chart: {listed_names(others)}."
        drawn[-1] = replace(drawn[-1], caption=caption)
    return drawn


def _curve(model: Perceptron, groups: list[tuple[str, str, Dataset]], name: str) -> Chart:
    """A row is moved to where it would lie if its other inputs were at their medians."""
    at, target, data = model.features.index(name), model.targets[0], groups[-1][2]
    every = np.concatenate([rows.values for _, _, rows in groups])

    def line_at(along: Floats) -> Floats:
        values = np.tile(np.median(every, axis=0), (len(along), 1))
        values[:, at] = along
        probes = replace(data.take(np.zeros(len(along), np.int64)), values=values, targets=None)
        return predict_data(model, probes)[0][:, 0]

    axes = charts.new_axes(data.with_unit(name), data.with_unit(target))
    legend, is_alone = [(ORANGE, "the model")], len(model.features) == 1
    for colour, label, rows in groups:
        if rows.targets is not None:
            misses = rows.targets[:, 0] - predict_data(model, rows)[0][:, 0]
            moved = drawable(line_at(rows.values[:, at]) + misses)
            axes.plot(rows.values[:, at], moved, ".", color=colour, markersize=7, markeredgewidth=0)
            legend.append((colour, label))
    grid = np.linspace(every[:, at].min(), every[:, at].max(), _GRID)
    axes.plot(grid, line_at(grid), color=ORANGE, linewidth=1.2)
    charts.in_true_units(axes)
    caption = "The line holds the other inputs at their medians." * (not is_alone)
    if len(legend) > 1:
        caption += " A row lies off the line by as much as the model misses it."
    return charts.chart(axes, f"How {target} follows {name}", caption.strip(), legend)


def course(data: Dataset, answers: Floats) -> Chart:
    """For raw readings, whose features mean little one by one."""
    target = data.schema.targets[0]
    axes, legend = charts.over_samples(data, data.with_unit(target)), [(ORANGE, "the answer")]
    if data.targets is not None:
        axes.plot(*charts.outline(drawable(data.targets[:, 0]), 400), color=BLUE, linewidth=2.2)
        legend.append((BLUE, "the target"))
    axes.plot(*charts.outline(answers[:, 0], 400), color=ORANGE, linewidth=0.9)
    caption = charts.about_breaks(data).strip()
    return charts.chart(axes, f"{target}, sample by sample", caption, legend, is_wide=True)


def residuals(data: Dataset, answers: Floats, in_floats: Floats | None = None) -> list[Chart]:
    """For each of the first targets. The answers have a column for each."""
    assert data.targets is not None
    names, is_glitch = data.schema.targets, data.marked(Verdict.GLITCH)
    remark, drawn, kept = "", [], data.labelled & ~is_glitch
    if is_glitch.any():
        remark = f" Off the plot, taken for glitches: {listed_rows(data.places(is_glitch))}."
    for at, name in enumerate(names[: _TARGETS_DRAWN * bool(kept.any())]):
        if at + 1 == _TARGETS_DRAWN < len(names):
            remark += f" The other targets have no chart: {listed_names(names[at + 1 :])}."
        truth, own = data.targets[kept, at], answers[kept, at]
        title, across = f"Residuals of {name}", data.with_unit(name)
        drawn.append(_scatter(title, across, "answer - target", truth, own - truth, remark))
        if in_floats is not None and not at:
            title, apart = f"What fixed point costs in {name}", own - in_floats[kept, at]
            drawn.append(_scatter(title, across, "fixed - float answer", truth, apart, ""))
    return drawn


def _scatter(title: str, across: str, up: str, truth: Floats, gaps: Floats, remark: str) -> Chart:
    axes, gaps = charts.new_axes(across, up), drawable(gaps)
    rows = np.union1d(bins(len(truth), _POINTS), [np.nan_to_num(np.abs(gaps)).argmax()])
    axes.plot(truth[rows], gaps[rows], ".", color=BLUE, markersize=5, alpha=0.6, markeredgewidth=0)
    axes.axhline(0, color=GREY, linewidth=1)
    charts.in_true_units(axes)
    caption = f"{len(rows):,} of {len(truth):,} rows, the worst among them."
    caption = "A point for each row." if len(rows) == len(truth) else caption
    return charts.chart(axes, title, f"In the units of {across}. {caption}{remark}")
