"""The recordings and classes that were given to be scored, but gave no sample."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qceptron.array_types import Ints
from qceptron.data.dataset import Dataset
from qceptron.data.phrases import listed, quoted


@dataclass(frozen=True)
class Unscored:
    names: tuple[str, ...] = ()
    # Of the recordings or of the rows, whichever is more. A gate counts it as missed.
    share: float = 0.0

    def __or__(self, other: "Unscored") -> "Unscored":
        names = tuple(dict.fromkeys(self.names + other.names))
        return Unscored(names, max(self.share, other.share))

    def __str__(self) -> str:
        return listed(self.names, 20)


def recordings_of(data: Dataset) -> tuple[Ints, dict[int, str]]:
    """Each row's recording, and their names. One log with no `recording` column has none."""
    keys = np.zeros(len(data), np.int64)
    if data.groups is None or (data.file_numbers is None and data.group_column is None):
        return keys, {}
    files = keys if data.file_numbers is None else data.file_numbers
    groups = np.unique(data.groups, return_inverse=True)[1]
    _, starts, keys = np.unique(files * len(data) + groups, return_index=True, return_inverse=True)
    is_alone = np.bincount(files[starts])[files[starts]] == 1
    return keys, {
        key: place.file if place.file and is_alone[key] else f"the recording at row {place}"
        for key, place in enumerate(data.places(starts))
    }


def lost_in_reading(data: Dataset) -> Unscored:
    """The files and classes that have no row, or in which every row lacks a cell."""
    lost = sum(data.lost_classes.values())
    classes = Unscored(tuple(map(_class, data.lost_classes)), lost / (lost + len(data)))
    read = [0] if data.file_numbers is None else np.unique(data.file_numbers)
    # A text file beside tables is more likely a note than a recording.
    types = {Path(path).suffix for path in data.files.paths}
    empty = (path.name for path in map(Path, data.files.without_rows) if path.suffix in types)
    given = (*data.files.names, *empty)
    files = tuple(name for at, name in enumerate(given) if at not in read)
    return classes | Unscored(files, len(files) / max(1, len(given)))


def lost_classes(given: Dataset, scored: Dataset) -> Unscored:
    if not given.schema.classes or given.targets is None or scored.targets is None:
        return Unscored()
    labels = given.targets[given.labelled, 0]
    is_lost = ~np.isin(labels, scored.targets[:, 0])
    names = (_class(given.schema.classes[0][int(at)]) for at in np.unique(labels[is_lost]))
    return Unscored(tuple(names), float(is_lost.sum() / max(1, len(labels))))


def lost_recordings(raw: Dataset, ends: Ints) -> Unscored:
    """`ends` are the rows at which samples end."""
    keys, names = recordings_of(raw)
    lost = np.setdiff1d(list(names), keys[ends])
    return Unscored(tuple(names[key] for key in lost), len(lost) / max(1, len(names)))


def _class(name: str) -> str:
    return f"class {quoted(name)}"
