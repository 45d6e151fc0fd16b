"""Parsed columns, before any of them has a role."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.cells import GAP_WORDS, SWITCH_WORDS, name_key, parse_number
from qceptron.data.dataset import Clock, Task
from qceptron.data.phrases import listed_names, quoted
from qceptron.data.places import Files, Place
from qceptron.data.units import mixed_units, split_unit
from qceptron.errors import InputError

# Not "note", which may be a musical one.
REMARK_NAMES = ("remark", "remarks", "comment", "comments", "notes")

# Of StringDType, which takes a quarter of the memory that str objects do.
Texts = NDArray[Any]


class NoRowsError(InputError):
    """A file holds no samples at all, so among several it can be left out."""


def word_array(texts: Sequence[str] = ()) -> Texts:
    return np.array(texts, dtype=np.dtypes.StringDType())


@dataclass(frozen=True, eq=False)
class Column:
    """Each cell is a finite number, a word, or missing. `numbers` is NaN for the last two."""

    name: str
    # False when the name was made up from the column's position.
    named: bool
    numbers: Floats
    words: Texts
    # Where each word stands, as an index into `numbers`.
    word_rows: Ints
    # The column as it was written, if words like "true" or "2kg" have been turned into numbers.
    worded: "Column | None" = None
    unit: str = ""

    @cached_property
    def number_count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.numbers)))

    @cached_property
    def odd_words(self) -> Ints:
        """Indices into `words` of those that cannot stand for a missing number."""
        lowered = np.strings.lower(self.words)
        is_gap = np.logical_or.reduce([lowered == word for word in GAP_WORDS])
        return np.flatnonzero(~is_gap)

    @property
    def is_numeric(self) -> bool:
        return bool(self.unit) or self.number_count >= max(1, len(self.odd_words))

    @property
    def is_empty(self) -> bool:
        return self.number_count == 0 and len(self.words) == 0

    def as_target(self, task: Task | None) -> "Column":
        """Classes are named as the file writes them, so 2kg is a number only to regress on."""
        return self if self.unit and task == "regress" else self.worded or self

    def switches_as_numbers(self) -> "Column":
        """With 1 and 0 for true and false, yes and no or on and off, if it is a column of those."""
        if not len(self.words) or not np.isin(self.numbers[~np.isnan(self.numbers)], (0, 1)).all():
            return self
        lowered = np.strings.lower(self.words)
        values = np.full(len(lowered), np.nan)
        for word, value in SWITCH_WORDS.items():
            values[lowered == word] = value
        others = np.isnan(values)
        switches = int(np.count_nonzero(~others))
        # A few other words are typos, and are refused as such. More make it a column of text.
        if not switches or len(self.odd_words) - switches > max(switches > 2, switches // 20):
            return self
        numbers = self.numbers.copy()
        numbers[self.word_rows] = values
        words, word_rows = self.words[others], self.word_rows[others]
        return Column(self.name, self.named, numbers, words, word_rows, self)

    def present(self, words_count: bool) -> Flags:
        mask = ~np.isnan(self.numbers)
        mask[self.word_rows] = words_count
        return mask


@dataclass(frozen=True)
class Table:
    source: str
    columns: list[Column]
    file_rows: Ints
    # As in a Dataset, but with no regard yet to the cells.
    beats: Ints
    has_header: bool
    # As in a Dataset, or None if the rows are all one take.
    takes: Ints | None = None
    # Arrays: the caller has chosen the columns already, so none is taken for an id.
    from_arrays: bool = False
    # How many of the last columns came as `y`, when the source is a pair of arrays.
    given_targets: int | None = None
    skipped: int = 0
    notes: tuple[str, ...] = ()
    files: Files = field(default_factory=Files)
    # Each row's index into `files`, if there are several.
    file_numbers: Ints | None = None
    # The target, if it comes from the files' names or folders. It is not among `columns`.
    file_labels: Column | None = None
    # Times in seconds that came with the rows but in no column, as a log's prefixes do.
    stamps: Floats | None = None
    clock: Clock | None = None
    times: Floats | None = None

    def split_at(self, starts: Flags) -> "Table":
        """With a new take from each of these rows on."""
        added = starts.cumsum()
        takes = added if self.takes is None else self.takes + added
        return replace(self, beats=self.beats + added, takes=takes)

    def switches_as_numbers(self) -> "Table":
        return replace(self, columns=[column.switches_as_numbers() for column in self.columns])

    def find(self, wanted: str) -> Column | None:
        """The column with this name; an exact spelling wins over one in another case."""
        alike = self._by_key.get(name_key(wanted), [])
        alike = [column for column in alike if column.name == wanted] or alike
        if len(alike) > 1:
            raise InputError(
                f"{self.source}: {quoted(wanted)} may be any of the columns "
                f"{listed_names(column.name for column in alike)}. Spell it as the file does."
            )
        return alike[0] if alike else None

    def find_option(self, wanted: str) -> Column | None:
        """The column that an option means: by name, or else by number from 1."""
        column = self.find(wanted)
        number = wanted.strip()
        if column is None and number.isdecimal() and 1 <= int(number[:9]) <= len(self.columns):
            return self.columns[int(number) - 1]
        return column

    def require(self, wanted: str, option: str) -> Column:
        column = self.find_option(wanted)
        if column is None:
            raise InputError(
                f"{self.source} has no column {quoted(wanted)} for {option}. Give a number from "
                f"1 to {len(self.columns)} or one of {self.listed_columns()}."
            )
        return column

    def listed_columns(self) -> str:
        return listed_names((column.name for column in self.columns), most=20)

    def refuse_typos(self, column: Column, cure: str) -> None:
        """Raises if a column that must hold numbers holds a word."""
        if len(column.odd_words) == 0:
            return
        first = column.odd_words[0]
        index, word = column.word_rows[first], str(column.words[first])
        digits, unit = split_unit(word)
        if column.unit and unit not in ("", column.unit):
            cure = f"{mixed_units(unit, column.unit)} {cure}"
        message = f"{self.place(column, index)}: {quoted(word)} is not a number. {cure}"
        if unit == column.unit and any(parse_number(digits, mark) is not None for mark in ".,"):
            message += " If the decimal mark was mistaken, name it with --decimal."
        if index == 0 and not self.has_header and not self.from_arrays:
            message += " If this row holds the column names, pass --header."
        raise InputError(message)

    def place(self, column: Column, index: int) -> str:
        numbers = self.file_numbers
        source = self.source if numbers is None else self.files.paths[numbers[index]]
        return f"{source}, row {self.file_rows[index]}, column {quoted(column.name)}"

    def places(self, rows: Flags) -> list[Place]:
        numbers = self.file_numbers
        return self.files.places(self.file_rows[rows], None if numbers is None else numbers[rows])

    @cached_property
    def _by_key(self) -> dict[str, list[Column]]:
        columns: dict[str, list[Column]] = {}
        for column in self.columns:
            columns.setdefault(name_key(column.name), []).append(column)
        return columns


def unique_names(names: Sequence[str]) -> list[str]:
    """Fills blanks with column1, column2, ... by position, and numbers the repeats: x, x (2)."""
    unique: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        candidate = name = name or f"column{position}"
        repeat = 1
        while candidate in unique:
            repeat += 1
            candidate = f"{name} ({repeat})"
        unique[candidate] = None
    return list(unique)
