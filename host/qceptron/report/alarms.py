"""The pictures of an alarm: when it rang, and why."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from qceptron.data.dataset import Dataset
from qceptron.data.places import Place
from qceptron.model.judging import Watch, watch
from qceptron.model.novelty import Profile
from qceptron.model.view import columns_of
from qceptron.report import charts
from qceptron.report.charts import BLUE, RED
from qceptron.report.parts import Chart, Part
from qceptron.report.wording import Section
from qceptron_core import Perceptron, layout
from qceptron_core.teaching.first_use import lesson_of

_LISTED, _NUMBERED, _INPUTS_DRAWN, _POINTS = 30, 12, 3, 500
_RINGING, _HEALTHY = "#f3b9b9", "#cde8dc"


def alarm_parts(model: Perceptron, data: Dataset) -> list[Part]:
    found = watch(model, data)
    entries = found.entries(data)
    votes = Counter[str]()
    for entry in entries:
        votes[entry["blame"]] += entry["rows"]
    inputs = [name for name, _ in votes.most_common(_INPUTS_DRAWN)]
    blamed = (_blamed_input(model, data, found, entries, name) for name in inputs)
    return [_timeline(model, data, found, entries), *_listing(entries), *blamed]


def _longest(entries: list[dict[str, Any]], count: int) -> list[int]:
    return sorted(sorted(range(len(entries)), key=lambda at: -entries[at]["rows"])[:count])


def _mark(axes: Axes, found: Watch, entries: list[dict[str, Any]], blame: str | None) -> None:
    """Shades the alarms, or those of one input, widely enough to be seen. Numbers the longest."""
    own = [at for at, entry in enumerate(entries) if blame in (None, entry["blame"])]
    least, across = len(found.alarms) / 250, axes.get_xaxis_transform()
    spans = [(rows[0] - 0.5, max(len(rows), least)) for rows in found.spells]
    shaded = [spans[at] for at in own[:: 1 + len(own) // 1000]]
    axes.broken_barh(shaded, (0, 1), transform=across, color=_RINGING)
    last = -np.inf
    for at in sorted({*own} & {*_longest(entries, _NUMBERED)}):
        if (start := spans[at][0]) - last > 9 * least:
            axes.text(last := start, 1.01, str(at + 1), transform=across, color=RED, weight="bold")


def _timeline(
    model: Perceptron, data: Dataset, found: Watch, entries: list[dict[str, Any]]
) -> Chart:
    axes, level = charts.over_samples(data, "novelty"), layout.NOVEL
    _mark(axes, found, entries, None)
    axes.plot(*charts.outline(found.novelty * 1.0, _POINTS), color=BLUE, linewidth=0.9)
    axes.axhline(level, color=RED, linestyle="--", linewidth=1.2)
    lead = lesson_of(model).persistence
    caption = f"It rings once the latest samples above the level outnumber those below by {lead}."
    if model.settings["follow"]:
        caption += " It follows a slow drift, which is not taken off the novelty here."
    if found.novelty.max() > 4 * level:
        axes.set_yscale("symlog", linthresh=level)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        caption += f" Above {level}, the scale is logarithmic."
    caption += charts.about_breaks(data)
    axes.set_ylim(0, 1.2 * max(level, found.novelty.max()))
    legend = [(BLUE, "each sample's novelty"), (RED, f"the alarm level, {level}")]
    legend += [(_RINGING, "the alarm rings")] * bool(entries)
    return charts.chart(axes, "Novelty against the alarm level", caption, legend, is_wide=True)


def _listing(entries: list[dict[str, Any]]) -> list[Section]:
    if not entries:
        return []
    is_timed, shown = entries[0]["time"] is not None, _longest(entries, _LISTED)
    table: list[list[object]] = [
        ["Alarm", *["Time"] * is_timed, "Row", "Samples", "Input to blame"]
    ]
    for at in shown:
        one = entries[at]
        place = Place(one["row"], one.get("file"))
        table.append([at + 1, *[one["time"]] * is_timed, place, f"{one['rows']:,}", one["blame"]])
    lines = [f"These are the {len(shown)} longest of {len(entries):,}. --json has them all."]
    return [Section(lines * (len(shown) < len(entries)), table, "When the alarm rang, and why")]


def _blamed_input(
    model: Perceptron, data: Dataset, found: Watch, entries: list[dict[str, Any]], name: str
) -> Chart:
    at, profile = model.features.index(name), Profile.of(model)
    axes = charts.over_samples(data, data.with_unit(name))
    _mark(axes, found, entries, name)
    deviation = np.sqrt(np.maximum(profile.variances, profile.floors)[:, at]) / 4
    probes = profile.means[:, at] / 2**16 + np.outer([-2, 2], deviation)
    step = 2.0 ** (model.settings["input_bits"] - 12 - model.settings["input_frac"])
    usual = columns_of(model)[at : at + 1].unscale(np.array([probes.min(), probes.max()]) * step)
    axes.axhspan(*usual, color=_HEALTHY, alpha=0.8, zorder=1.5, linewidth=0)
    axes.plot(*charts.outline(data.values[:, at], _POINTS), color=BLUE, linewidth=0.9)
    legend = [(BLUE, name), (_HEALTHY, "usual in training"), (_RINGING, "its alarms")]
    caption = "The usual range is two standard deviations either side of the mean."
    return charts.chart(axes, f"To blame: {name}", caption, legend, is_wide=True)
