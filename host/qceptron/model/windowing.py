"""Cuts rows of raw readings into a model's samples."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qceptron.array_types import Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.data.limits import LimitError
from qceptron.data.load import Source, load_like
from qceptron.data.phrases import counted, listed_names, quoted
from qceptron.data.selection import Selection
from qceptron.errors import InputError
from qceptron.model.features import clipped_readings, features_of
from qceptron.model.framing import Framing, framing_of
from qceptron.model.sensing import Sensing, sensing_of
from qceptron.model.unscored import Unscored, lost_classes, lost_recordings
from qceptron.model.view import schema_of
from qceptron_core import Perceptron

_OFTEN = 4
_RUNS_END = "A run of readings ends with its recording or its class, and at a skipped row."
# Training holds the samples about this many times over, at 8 bytes a value.
_COPIES = 6


@dataclass(frozen=True)
class Stream:
    """Raw rows, and the samples that a board makes of them."""

    framing: Framing
    raw: Dataset
    readings: Words
    # For each sample, the place in `raw` of its last reading, and of the first of its stretch.
    ends: Ints
    origins: Ints
    # Each has the target and the file row of its last reading.
    samples: Dataset

    def notes(self, noun: str = "reading") -> list[str]:
        """On the readings that no sample shows as they were. `noun` says which part they are."""
        notes, lengths = [], stretch_lengths(self.raw, self.framing)
        if len(short := lengths[lengths < self.framing.length]):
            notes.append(
                f"Left out {counted(int(short.sum()), noun)} of {self.raw.source}, in "
                f"unbroken runs of fewer than {self.framing.length}."
            )
        if (lost := lost_recordings(self.raw, self.ends)).names:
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
        lost = lost_classes(self.raw, self.samples) | lost_recordings(self.raw, self.ends)
        if self.framing.bands is None:
            return lost
        spells = label_changes(self.raw)
        is_short = ~np.isin(spells, spells[self.ends]) & self.raw.labelled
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


def stream_of(raw: Dataset, framing: Framing) -> Stream:
    lengths = stretch_lengths(raw, framing)
    origins = np.repeat(np.cumsum(lengths) - lengths, lengths)
    since_full = np.arange(len(raw)) - origins - (framing.length - 1)
    ends = np.flatnonzero((since_full >= 0) & (since_full % framing.hop == 0))
    readings, names = framing.readings(raw.values), framing.build().names
    try:
        np.empty((_COPIES, len(ends), len(names)))  # costs nothing while it is not written
    except MemoryError:
        raise LimitError(
            f"{raw.source} gives {len(ends):,} samples of {len(names):,} features, which need "
            f"about {8e-9 * _COPIES * len(ends) * len(names):.1f} GB of memory. Use fewer rows, or "
            + ("fewer --lags." if framing.bands is None else "a longer --hop.")
        ) from None
    samples = replace(
        raw.take(ends),
        schema=replace(raw.schema, features=names),
        values=features_of(framing, readings, ends).astype(np.float64),
    )
    return Stream(framing, raw, readings, ends, origins[ends], samples)


def require_samples(stream: Stream) -> Stream:
    if not len(stream.samples):
        raw, framing = stream.raw, stream.framing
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
