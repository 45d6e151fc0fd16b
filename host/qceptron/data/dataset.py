"""Rows that are ready to learn from, and the choices that select them from a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import Enum, auto
from typing import Any, Literal, Self

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.places import Files, Place
from qceptron.output_files import csv_text

Task = Literal["classify", "regress"]


class Verdict(Enum):
    """What far values are taken for."""

    REAL = auto()
    DOUBT = auto()
    GLITCH = auto()
    CODE = auto()


@dataclass(frozen=True)
class Finding:
    """Values of one column that lie far from its others."""

    column: str
    low: float
    high: float
    # Of their rows, since no two rows share a beat.
    beats: Ints
    verdict: Verdict


@dataclass(frozen=True)
class Clock:
    """What the rows' times were read from."""

    name: str
    # The seconds in one of its ticks, or 0 if it only counts. Few clocks say which unit they use.
    tick: float
    is_guessed: bool
    # Its values order the rows, even across files. Any other clock may start again.
    is_absolute: bool


@dataclass(frozen=True)
class Schema:
    """What the columns and the classes are called.

    Attributes:
        features, targets: the columns' names.
        task: "classify" or "regress".
        classes: the class names of each target. A regression has none.
    """

    features: tuple[str, ...]
    targets: tuple[str, ...]
    task: Task
    classes: tuple[tuple[str, ...], ...] = ()

    @property
    def task_name(self) -> str:
        """As --task has it. What is normal is learned as a single class."""
        return "novelty" if list(map(len, self.classes)) == [1] else self.task

    @property
    def outputs(self) -> tuple[str, ...]:
        """One of several classes has an output per class; anything else has one per target."""
        several = len(self.classes) == 1 and len(self.classes[0]) > 2
        return self.classes[0] if several else self.targets


@dataclass(frozen=True)
class Dataset:
    """Rows that have been read, as finite numbers.

    Attributes:
        schema: the Schema, which names the columns and the classes.
        values: the features, with a row per sample.
        targets: values or class indices, with a column per target; or None if there are none.
        file_rows: each sample's row in its file, as an editor numbers them.
        notes: what was noticed in the data.
    """

    source: str
    schema: Schema
    values: Floats
    # A column per target: real values, or indices into `schema.classes`. None if the file has none.
    targets: Floats | None
    # Where each row stands in its file, counted from 1 as an editor does.
    file_rows: Ints
    # Each row's place in the stream of readings. They rise in the order of reading, by exactly 1
    # only where a row is the very next reading of the same recording.
    beats: Ints
    # Rows that share a number belong together and must not be split by a holdout.
    groups: Ints | None = None
    # None if the groups are the files, or the recordings within them.
    group_column: str | None = None
    # What that column calls each group, unless those are the numbers themselves.
    group_names: tuple[str, ...] = ()
    clock: Clock | None = None
    times: Floats | None = None
    # Those that the reader saw, by column.
    units: Mapping[str, str] = field(default_factory=dict)
    skipped: int = 0
    # The columns whose missing cells cost rows, the worst first.
    gappy: tuple[str, ...] = ()
    # The classes that had rows but have none left, each with its count.
    lost_classes: Mapping[str, int] = field(default_factory=dict)
    far: tuple[Finding, ...] = ()
    # The numbers that were found to mean "no reading", each with its column.
    codes: tuple[tuple[str, float], ...] = ()
    # What was chosen or left out, and why, as sentences for the user.
    notes: tuple[str, ...] = ()
    files: Files = field(default_factory=Files)
    # Each row's index into `files`, if there are several.
    file_numbers: Ints | None = None
    # A take is recorded in one go. It ends with its file or its group, at a blank line, or where
    # the clock jumps. Each row has its take's number, and the rows that were read of that take.
    takes: Ints | None = None
    take_sizes: Ints | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def columns(self) -> list[Floats]:
        """The inputs, and then the targets if there are any."""
        return [*self.values.T, *(() if self.targets is None else self.targets.T)]

    @property
    def labelled(self) -> Flags:
        """Which rows have all their targets."""
        if self.targets is None:
            return np.zeros(len(self), np.bool_)
        return np.asarray(~np.isnan(self.targets).any(axis=1))

    def with_unit(self, column: str, written: Callable[[str], str] = str) -> str:
        """A column's name, with its unit in brackets unless the name has that already."""
        unit = self.units.get(column)
        return written(column) + f" ({unit})" * bool(unit and unit not in column)

    def time_of(self, position: int) -> str | None:
        """By its clock: a date and a time, or hours, minutes and seconds. None if unsure."""
        if self.times is None or not self.clock or self.clock.is_guessed or not self.clock.tick:
            return None
        seconds = float(self.times[position]) * self.clock.tick
        if self.clock.is_absolute and 1e8 < seconds < 1e10:
            return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"
        minutes, left = divmod(round(abs(seconds), 3), 60)
        text = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{left:06.3f}"
        return "-" * (seconds < 0) + text.rstrip("0").rstrip(".")

    def marked(self, *verdicts: Verdict) -> Flags:
        """Which rows hold a far value with one of these verdicts."""
        beats = [found.beats for found in self.far if found.verdict in verdicts]
        return np.isin(self.beats, np.concatenate(beats) if beats else [])

    def places(self, rows: Ints | Flags | slice = slice(None)) -> list[Place]:
        """The row and the file of each of these samples."""
        numbers = self.file_numbers
        return self.files.places(self.file_rows[rows], None if numbers is None else numbers[rows])

    def place_cells(self) -> list[list[Any]]:
        """The columns of a CSV file that `files.place_columns` names."""
        rows, names = self.file_rows.tolist(), list(map(csv_text, self.files.names))
        numbers = self.file_numbers
        return [rows] if numbers is None else [[names[at] for at in numbers.tolist()], rows]

    def place(self, position: int) -> Place:
        """The row and the file of one sample."""
        return self.places(np.array([position]))[0]

    def take(self, rows: Ints | Flags | slice) -> Self:
        """The same data set with only these rows, in this order."""
        return self._with_arrays(lambda name: getattr(self, name)[rows])

    def joined(self, other: Self) -> Self:
        """With more rows of the same source after its own."""
        if not len(other):
            return self
        return self._with_arrays(lambda name: np.r_[getattr(self, name), getattr(other, name)])

    def _with_arrays(self, make: Callable[[str], Any]) -> Self:
        names = (name for name, value in vars(self).items() if isinstance(value, np.ndarray))
        return replace(self, **{name: make(name) for name in names})
