"""Cuts rows of raw readings into a model's samples."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qceptron.array_types import Flags, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.data.limits import LimitError
from qceptron.data.load import Source, load_like
from qceptron.data.phrases import counted, listed_names, quoted
from qceptron.data.selection import Selection
from qceptron.errors import InputError
from qceptron.model.events import events_in
from qceptron.model.features import clipped_readings, features_of
from qceptron.model.framing import Framing, framing_of
from qceptron.model.sensing import Sensing, sensing_of
from qceptron.model.unscored import Unscored, lost_classes, lost_recordings
from qceptron.model.view import schema_of
from qceptron_core import Perceptron
from qceptron_core.window import Window

_OFTEN = 4
_LONGEST_SLIP = 3
_RUNS_END = "A run of readings ends with its recording or its class, and at a skipped row."
# Training holds the samples about this many times over, at 8 bytes a value.
_COPIES = 6


@dataclass(frozen=True)
class Stream:
    """Raw rows, and the samples that a board makes of them."""

    framing: Framing
    raw: Dataset
    readings: Words
    # The row of each reading that a board is fed. A short take or an event has some again.
    fed: Ints
    # Places in `fed`: those that follow a reset, and each sample's last reading.
    resets: Ints
    ends: Ints
    # How many readings of its own each sample has. Only an event has fewer than the window.
    ages: Ints
    # False for a sample of rest that is only there to train on, since it gives no event.
    is_given: Flags
    # The row that gives each sample its target: its last, or the middle of an event.
    rows: Ints
    # Each has the file row of its last reading.
    samples: Dataset

    def notes(self, noun: str = "reading") -> list[str]:
        """On the readings that no sample shows as they were. `noun` says which part they are."""
        notes, lengths = [], np.diff(self.resets, append=len(self.fed))
        if padded := len(_short_takes(self.raw, self.framing)):
            filling = "mirror image" if self.framing.kind == "bands" else "first reading"
            notes.append(
                f"Filled out {counted(padded, 'recording')} of fewer than {self.framing.length} "
                f"readings, each with its {filling}."
            )
        if not self.framing.trigger and len(short := lengths[lengths < self.framing.length]):
            notes.append(
                f"Left out {counted(int(short.sum()), noun)} of {self.raw.source}, in "
                f"unbroken runs of fewer than {self.framing.length}."
            )
        if not self.framing.trigger and (lost := lost_recordings(self.raw, self.rows)).names:
            notes.append(f"No sample comes from {lost}.")
        if clipped := clipped_readings(self.framing, self.readings):
            # Where most readings clip, `off_scale_notes` names a likelier cause.
            cure = "" if self.mostly_clipped() else " Train with a --range that holds them."
            notes.append(
                f"The window clipped {counted(sum(clipped.values()), noun)} of "
                f"{listed_names(clipped)}.{cure}"
            )
        return notes

    def unscored(self) -> Unscored:
        """The recordings and the spells of a class that are too short for a sample."""
        if self.framing.trigger:  # the score by recording counts those
            return Unscored()
        lost = lost_classes(self.raw, self.samples) | lost_recordings(self.raw, self.rows)
        if self.framing.bands is None:
            return lost
        spells = label_changes(self.raw)
        is_short = ~np.isin(spells, spells[self.rows]) & self.raw.labelled
        if lost.names or not is_short.any():
            return lost | Unscored((), float(is_short.mean()))
        starts = self.raw.places(is_short & (np.diff(spells, prepend=-1) > 0))
        return Unscored(tuple(f"the spell at row {row}" for row in starts), float(is_short.mean()))

    def mostly_clipped(self) -> list[str]:
        clipped = clipped_readings(self.framing, self.readings)
        return [axis for axis, count in clipped.items() if 2 * count > len(self.readings)]


def label_changes(raw: Dataset) -> Ints:
    """For each row, how often the class has changed before it."""
    if not raw.schema.classes or raw.targets is None:
        return np.zeros(len(raw), np.int64)
    labels = np.nan_to_num(raw.targets, nan=-1)
    return np.cumsum(np.r_[0, (labels[1:] != labels[:-1]).any(axis=1)])


def recording_numbers(raw: Dataset) -> Ints:
    """A recording ends with its take, and where the class changes. They count from 0."""
    return np.cumsum(np.r_[0, _ends_take(raw) | (np.diff(label_changes(raw)) > 0)])


def recording_starts(raw: Dataset) -> Ints:
    return np.flatnonzero(np.diff(recording_numbers(raw), prepend=-1))


def _ends_take(raw: Dataset) -> Flags:
    """One lost reading does not, but rows that were held out do."""
    ends = np.diff(raw.beats) > _LONGEST_SLIP
    return ends if raw.takes is None else ends | (np.diff(raw.takes) != 0)


def whole_takes(raw: Dataset) -> list[range]:
    """The rows of each take that has one class, and of which nothing was held out."""
    if raw.take_sizes is None:
        return []
    starts = recording_starts(raw)
    sizes = np.diff(starts, append=len(raw))
    is_whole = (sizes == raw.take_sizes[starts]) & (sizes > 1)
    return list(map(range, starts[is_whole], (starts + sizes)[is_whole]))


def _short_takes(raw: Dataset, framing: Framing) -> list[range]:
    """Those that are shorter than a window.

    Bands of a signal that is mostly filling would mean nothing, so some take must fill half.
    """
    if framing.bands is None or framing.trigger:
        return []
    stretches = stretch_lengths(raw, framing)
    if framing.kind == "bands" and 2 * stretches.max() < framing.length:
        return []
    return [rows for rows in whole_takes(raw) if len(rows) < framing.length]


def stretch_lengths(raw: Dataset, framing: Framing) -> Ints:
    """A stretch ends at a gap in the readings. A window's also ends where the class changes."""
    goes_on = np.diff(raw.beats) == 1
    if framing.bands is not None:
        goes_on &= np.diff(label_changes(raw)) == 0
    return np.diff(np.flatnonzero(~goes_on) + 1, prepend=0, append=len(raw))


def why_short(raw: Dataset, length: int) -> str | None:
    """What keeps the runs of readings short, if it is something that more rows would not mend."""
    if raw.gappy and raw.skipped * length > len(raw) / 4:
        name = quoted(raw.gappy[0])
        return (
            f"Missing cells in column {name} break the runs, as {counted(raw.skipped, 'row')} "
            f"had to be skipped. Fill them in, or pass --drop {name}."
        )
    if not raw.schema.classes or raw.targets is None:
        return None
    changes, gaps = np.diff(label_changes(raw), prepend=-1) > 0, np.diff(raw.beats, prepend=-2) != 1
    starts = np.flatnonzero(changes | gaps)
    spells, labels = np.diff(starts, append=len(raw)), raw.targets[starts, 0]
    for label in np.unique(labels):
        own = spells[labels == label]
        # A run that begins after a gap may be a short recording instead.
        if np.sum(~gaps[starts][labels == label]) >= _OFTEN and own.max() < length:
            return (
                f"Class {quoted(raw.schema.classes[0][int(label)])} lasts at most "
                f"{counted(int(own.max()), 'row')} at a time, and a window must lie within one "
                "class. Label every row of an event, or use --lags N, which may span classes."
            )
    return None


def _feed(raw: Dataset, framing: Framing) -> tuple[Ints, Ints]:
    """A Stream's `fed` and `resets`."""
    times, is_first = np.ones(len(raw), np.int64), np.zeros(len(raw), np.bool_)
    if framing.trigger:  # an event may need a pause after its take's last reading
        is_first[:] = np.r_[True, _ends_take(raw)]
        times[np.roll(is_first, -1)] += framing.trigger.lag + framing.trigger.pause
    else:
        lengths = stretch_lengths(raw, framing)
        is_first[np.cumsum(lengths) - lengths] = True
    for rows in (short := _short_takes(raw, framing)):
        times[rows[0]] += framing.length - len(rows)
        is_first[rows[1] : rows.stop] = False
    fed, places = np.repeat(np.arange(len(raw)), times), np.cumsum(times) - times
    # A movement comes after stillness, but a vibration goes on.
    for rows in short if framing.kind == "bands" else ():
        start = places[rows[0]]
        fed[start : start + framing.length] = np.pad(
            rows, (framing.length - len(rows), 0), "reflect"
        )
    return fed, places[is_first]


def _with_rest(raw: Dataset, framing: Framing, fed: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The ends and the ages of a sample for each recording of rest that gave no event."""
    assert framing.trigger and raw.targets is not None
    numbers, starts = recording_numbers(raw), recording_starts(raw)
    is_silent = ~np.isin(numbers[starts], numbers[fed[ends]])
    is_wanted = is_silent & (raw.targets[starts, 0] == framing.trigger.rest)
    sizes = np.minimum(np.diff(starts, append=len(raw)), framing.length)[is_wanted]
    return np.searchsorted(fed, starts[is_wanted]) + sizes - 1, sizes


def stream_of(raw: Dataset, framing: Framing, with_rest: bool = False) -> Stream:
    """`with_rest` gives an event model samples of its rest class to train on."""
    (fed, resets), window = _feed(raw, framing), framing.build()
    readings, names = framing.readings(raw.values), window.names
    if isinstance(window, Window) and framing.trigger:
        ends, ages = events_in(window, readings[fed], resets)
        given = len(ends)
        if with_rest and raw.schema.classes:
            more, sizes = _with_rest(raw, framing, fed, ends - ages // 2)
            ends, ages = np.r_[ends, more], np.r_[ages, sizes]
        order = np.argsort(ends, kind="stable")
        ends, ages, is_given = ends[order], ages[order], order < given
        rows = fed[ends - ages // 2]
    else:
        since_full = np.arange(len(fed)) - np.repeat(resets, np.diff(resets, append=len(fed)))
        since_full -= framing.length - 1
        ends = np.flatnonzero((since_full >= 0) & (since_full % framing.hop == 0))
        ages, is_given = np.full(len(ends), framing.length), np.full(len(ends), True)
        rows = fed[ends]
    try:
        np.empty((_COPIES, len(ends), len(names)))  # costs nothing while it is not written
    except MemoryError:
        raise LimitError(
            f"{raw.source} gives {len(ends):,} samples of {len(names):,} features, which need "
            f"about {8e-9 * _COPIES * len(ends) * len(names):.1f} GB of memory. Use fewer rows, or "
            + ("fewer --lags." if framing.bands is None else "a longer --hop.")
        ) from None
    samples = replace(
        raw.take(rows),
        file_rows=raw.file_rows[fed[ends]],
        schema=replace(raw.schema, features=names),
        values=features_of(framing, readings[fed], ends, ages).astype(np.float64),
    )
    return Stream(framing, raw, readings, fed, resets, ends, ages, is_given, rows, samples)


def require_samples(stream: Stream) -> Stream:
    if not len(stream.samples):
        raw, framing = stream.raw, stream.framing
        if framing.trigger:
            raise InputError(f"{raw.source} has no movement that gives an event.")
        longest = counted(int(stretch_lengths(raw, framing).max()), "reading")
        raise InputError(
            f"{raw.source}: at most {longest} come in a row, but a sample takes {framing.length}. "
            + (why_short(raw, framing.length) or _RUNS_END)
        )
    return stream


def load_for(model: Perceptron, source: Source, selection: Selection, **more: Any) -> Dataset:
    """The rows for a model: its features, or else the raw readings that its window takes."""
    schema, framing = schema_of(model), framing_of(model)
    if framing:
        schema = replace(schema, features=tuple(axis.name for axis in framing.axes))
    selection = replace(selection, raw=bool(framing))
    data = load_like(source, schema, selection, **more)
    sensing_of(data, selection, Sensing.of(model))
    return data
