"""Cuts rows of raw readings into a model's samples."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qceptron.array_types import Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.data.load import Source, load_like
from qceptron.data.phrases import counted, listed_names, quoted
from qceptron.data.selection import Selection
from qceptron.errors import InputError
from qceptron.model.features import clipped_readings, features_of
from qceptron.model.framing import Framing, framing_of
from qceptron.model.view import schema_of
from qceptron_core import Perceptron

_OFTEN = 4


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
        if clipped := clipped_readings(self.framing, self.readings):
            # Where most readings clip, `off_scale_notes` names a likelier cause.
            cure = "" if self.mostly_clipped() else " Train with a --range that holds them."
            notes.append(
                f"The window clipped {counted(sum(clipped.values()), noun)} of "
                f"{listed_names(clipped)}.{cure}"
            )
        return notes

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


def brief_labels(raw: Dataset, length: int) -> str | None:
    """The advice if a class comes often but never lasts a window, so that more rows cannot help."""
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
    readings = framing.readings(raw.values)
    samples = replace(
        raw.take(ends),
        schema=replace(raw.schema, features=framing.build().names),
        values=features_of(framing, readings, ends).astype(np.float64),
    )
    return Stream(framing, raw, readings, ends, origins[ends], samples)


def require_samples(stream: Stream) -> Stream:
    if not len(stream.samples):
        raw, framing = stream.raw, stream.framing
        longest = counted(int(stretch_lengths(raw, framing).max()), "reading")
        raise InputError(
            f"{raw.source}: at most {longest} come in a row, but a sample takes {framing.length}. "
            "A run of readings ends with its recording or its class, and at a skipped row."
        )
    return stream


def load_for(model: Perceptron, source: Source, selection: Selection, **more: Any) -> Dataset:
    """The rows for a model: its features, or else the raw readings that its window takes."""
    schema, framing = schema_of(model), framing_of(model)
    if framing:
        schema = replace(schema, features=tuple(axis.name for axis in framing.axes))
    return load_like(source, schema, replace(selection, raw=bool(framing)), **more)
