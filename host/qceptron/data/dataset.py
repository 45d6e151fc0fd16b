"""Rows that are ready to learn from, and the choices that select them from a file."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
Task = Literal["classify", "regress"]


@dataclass(frozen=True)
class Schema:
    """What a model's columns are called. `classes` has a tuple per target, or none to regress."""

    features: tuple[str, ...]
    targets: tuple[str, ...]
    task: Task
    classes: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class Dataset:
    """Finite numbers only, a row per sample."""

    source: str
    schema: Schema
    values: Floats
    # A column per target: real values, or indices into `schema.classes`. None if the file has none.
    targets: Floats | None
    # Where each row stands in its file, counted from 1 as an editor does.
    file_rows: Ints
    # Rows that share a number belong together and must not be split by a holdout.
    groups: Ints | None = None
    group_column: str | None = None
    # Sorts the rows from first to last, when a time column was asked for.
    times: Floats | None = None
    skipped: int = 0
    # What was chosen or left out, and why, as sentences for the user.
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> Self:
        """The same data set with only these rows, in this order."""
        return replace(
            self,
            values=self.values[rows],
            targets=None if self.targets is None else self.targets[rows],
            file_rows=self.file_rows[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )
