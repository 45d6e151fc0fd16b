"""The pictures of a model that takes raw readings: its classes, and its wrong recordings."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.phrases import counted, listed_names
from qceptron.model.footprint import c_size, footprint_of
from qceptron.model.ranking import ranking_of
from qceptron.model.scores import Score
from qceptron.model.windowing import Stream
from qceptron.report import charts
from qceptron.report.charts import PALETTE
from qceptron.report.parts import Chart, Gallery, Part, Tile
from qceptron.report.wording import Section
from qceptron_core import Perceptron

_LANES, _CLASSES, _DRAWN, _LISTED, _SPECTRA = 6, 24, 12, 60, 2
_POINTS, _WINDOWS_IN_A_SPECTRUM = 250, 200


def signal_parts(
    model: Perceptron, examples: Stream, labels: Floats, scored: Stream, score: Score | None
) -> Iterator[Part]:
    """`labels` has a class for each of the examples' samples."""
    names, ranked = [axis.name for axis in examples.framing.axes], [*ranking_of(model)]
    axes = sorted(names.index(name) for name in (ranked or names)[:_LANES])
    classes = (examples.raw.schema.classes or [()])[0]
    members = {name: np.flatnonzero(labels == at) for at, name in enumerate(classes)}
    members = {name: own for name, own in members.items() if len(own)}
    wrong = score.wrong_recordings if score else ()
    usual = {name: _most_typical(examples, own) for name, own in [*members.items()][:_CLASSES]}
    usual_traces = [_window(examples, at) for at in usual.values()]
    wrong_traces = [_recording(scored, entry) for entry in wrong[:_DRAWN]]
    if not usual_traces + wrong_traces:
        return
    lanes = _Lanes(names, axes, usual_traces + wrong_traces)
    if wrong:
        yield _listing(wrong)
        tiles = [
            lanes.tile(_name_of(one), f"is {one['label']}, but got {one['answer']}", trace)
            for one, trace in zip(wrong, wrong_traces, strict=False)
        ]
        caption = f"These are the first {_DRAWN}. " * (len(wrong) > _DRAWN) + lanes.caption
        yield Gallery("What they look like", caption, tiles, lanes.legend)
    elif score and score.answered_recordings:
        right = f"None of the {counted(score.answered_recordings, 'recording')} that were scored."
        yield Section([right], title="Recordings that went wrong")
    tiles = [
        lanes.tile(name, f"ends at row {examples.samples.place(at)}", trace)
        for (name, at), trace in zip(usual.items(), usual_traces, strict=True)
    ]
    windows = "window" if examples is scored else "training window"
    caption = f"The most typical {windows} of each class. {lanes.caption}"
    if len(usual) < len(members):
        caption += f" Not drawn: {listed_names([*members][len(usual) :])}."
    yield Gallery("What each class looks like", caption, tiles, lanes.legend)
    for name in (ranked or names)[: _SPECTRA * bool(examples.framing.bands)]:
        yield _spectra(model, examples, members, names.index(name), windows)


def delay_and_size(model: Perceptron) -> Section:
    assert model.window
    facts, c, rate = footprint_of(model), c_size(model), model.sample_rate

    def readings(count: int) -> str:
        return counted(count, "reading") + (f", or {count / rate:.3g} s" if rate else "")

    table = [("", ""), ("Window", readings(model.window.length))]
    if getattr(model.window, "pause", 0):
        table.append(("Answer after a movement", readings(facts["delay_readings"])))
    else:
        table.append(("First answer after", readings(facts["delay_readings"])))
        table.append(("Then one every", readings(model.window.hop)))
    sizes = {"Free heap, MicroPython": facts["ram_bytes"], "RAM in C": c.ram}
    sizes |= {"Flash on an AVR": c.flash["avr"], "Flash on Arm": c.flash["arm"]}
    table += [(name, f"about {size:,} bytes") for name, size in sizes.items()]
    fits = f"In C it fits: {', '.join(c.fits) or 'none of the common chips'}."
    return Section([fits], table, "Delay and size")


class _Lanes:
    """Draws an axis to one scale in every tile."""

    def __init__(self, names: list[str], axes: list[int], traces: list[Floats]) -> None:
        every = np.concatenate(traces)
        self._axes, self._low, high = axes, every.min(axis=0), every.max(axis=0)
        self._span = np.where(high > self._low, high - self._low, 1)
        self.legend = [
            (colour, f"{names[at]}, from {self._low[at]:,.6g} to {high[at]:,.6g}")
            for at, colour in zip(axes, PALETTE, strict=False)
        ]
        self.caption = "Time runs across, and each axis has one scale throughout."
        self.caption += " These are the axes that matter most." * (len(axes) < len(names))

    def tile(self, heading: str, caption: str, trace: Floats) -> Tile:
        lanes, heights = [], 95 - 90 * (trace - self._low) / self._span
        for at, colour in zip(self._axes, PALETTE, strict=False):
            places, own = charts.outline(heights[:, at], _POINTS // 2)
            pairs = zip(1000 * places / max(1, len(trace) - 1), own, strict=True)
            lanes.append((colour, " ".join(f"{x:.0f},{y:.0f}" for x, y in pairs)))
        return Tile(heading, caption, lanes)


def _most_typical(stream: Stream, own: Ints) -> int:
    values = stream.samples.values
    gaps = (values[own] - np.median(values[own], axis=0)) / (values.std(axis=0) + 1e-9)
    return int(own[np.abs(gaps).sum(axis=1).argmin()])


def _window(stream: Stream, sample: int, whole: bool = False) -> Floats:
    """An event has only its own readings, unless it is to be `whole`."""
    end, length = stream.ends[sample] + 1, stream.framing.length if whole else stream.ages[sample]
    places = np.arange(end - length, end).clip(end - stream.ages[sample])
    return np.asarray(stream.raw.values[stream.fed[places]])


def _recording(stream: Stream, entry: dict[str, Any]) -> Floats:
    raw = stream.raw
    within = (entry["row"] <= raw.file_rows) & (raw.file_rows <= entry["last_row"])
    if "file" in entry:
        within &= raw.file_numbers == raw.files.names.index(entry["file"])
    return np.asarray(raw.values[within])


def _name_of(entry: dict[str, Any]) -> str:
    names = (entry[key] for key in ("file", "group") if key in entry)
    return ", ".join([*names, f"rows {entry['row']} to {entry['last_row']}"])


def _listing(wrong: Sequence[dict[str, Any]]) -> Section:
    table = [("Recording", "Class", "Answer")]
    table += [(_name_of(one), one["label"], one["answer"]) for one in wrong[:_LISTED]]
    lines = [f"These are the first {_LISTED} of {len(wrong):,}. --json has them all."]
    return Section(lines * (len(wrong) > _LISTED), table, "Recordings that went wrong")


def _spectra(
    model: Perceptron, stream: Stream, members: dict[str, Ints], axis: int, noun: str
) -> Chart:
    length, rate, name = stream.framing.length, model.sample_rate, stream.framing.axes[axis].name
    axes = charts.new_axes("frequency (Hz)" if rate else "cycles a reading", "power (dB)")
    legend = list(zip(PALETTE, members, strict=False))
    for colour, label in legend:
        own = members[label][charts.bins(len(members[label]), _WINDOWS_IN_A_SPECTRUM)]
        windows = np.array([_window(stream, at, whole=True)[:, axis] for at in own])
        tapered = (windows - windows.mean(axis=1, keepdims=True)) * np.hanning(length + 2)[1:-1]
        power = np.mean(np.abs(np.fft.rfft(tapered)[:, 1:] / length) ** 2, axis=0)
        starts = charts.bins(len(power), _POINTS)
        power = np.add.reduceat(power, starts) / np.diff(starts, append=len(power))
        level = 10 * np.log10(np.where(power > 0, power, np.nan))
        axes.plot((starts + 1) / length * (rate or 1), level, color=colour, linewidth=1.3)
    charts.in_true_units(axes)
    caption = f"The mean over each class's {noun}s. The model's bands split this range evenly."
    if len(legend) < len(members):
        caption += f" Not drawn: {listed_names([*members][len(legend) :])}."
    return charts.chart(axes, f"Spectrum of {name}", caption, legend)
