"""Tells the row of column names from titles, units and the first row of data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from qceptron.data.cells import (
    Record,
    is_comment,
    is_missing,
    is_number,
    is_word,
    name_key,
    parse_number,
    tidy,
    trimmed,
)
from qceptron.data.phrases import counted, quoted
from qceptron.data.reading.sheets import Sheet
from qceptron.data.selection import Selection
from qceptron.data.units import COMMON_UNIT
from qceptron.errors import InputError

LABEL_NAMES = ("label", "class", "category", "species", "target", "y", "output")
# How far down a header may stand below export details that look like data.
PREAMBLE_ROWS = 30
# A column whose values come this often on average has shown them all.
REPEATS = 5
# A time, a port, an address or a setting: what a banner or a boot message holds, and no name does.
_MESSAGE = re.compile(r"\s\d+:\d\d:\d\d|/dev/|\bCOM\d|: ?0x|:\w+, ")


@dataclass
class HeaderSearch:
    sheet: Sheet
    selection: Selection
    # Every row of the file's head that is not blank.
    filled: Sequence[Record]
    # Those with a number and the usual count of cells.
    rows: Sequence[Record]
    numeric: Sequence[int]
    width: int

    def find(self, head: Sequence[Record]) -> Record | None:
        if self.selection.header is False:
            return None
        header = (
            self._best_above()
            or self._commented()
            or self._after_gap(head)
            or self._of_other_width()
        )
        if header is None and (self.selection.header or self._first_row_is_names()):
            return self.first_record()
        return header

    def first_record(self) -> Record:
        """The table's first row, even if typos or gaps leave it with few numbers."""
        for row, cells in self._above:
            if len(trimmed(cells)) == self.width and not is_comment(cells[0]):
                is_gap = all(is_missing(cells[index]) for index in self.numeric)
                if is_gap or any(map(is_number, cells)) or self._has_label(cells):
                    return row, cells
        return self._start

    @cached_property
    def _start(self) -> Record:
        """The first row that is plainly data."""
        return next((row for row in self.rows if self._word_surplus(row[1]) < 0), self.rows[0])

    @cached_property
    def _above(self) -> list[Record]:
        return [record for record in self.filled if record[0] < self._start[0]]

    def _word_surplus(self, cells: list[str]) -> int:
        """How many more words than numbers a row has in the columns of numbers."""
        return sum(is_word(cells[index]) - is_number(cells[index]) for index in self.numeric)

    def _has_label(self, cells: list[str]) -> bool:
        """Whether the row ends or starts in a word that the data has in the same place."""
        return any(
            is_word(cells[index])
            and name_key(cells[index]) not in LABEL_NAMES
            and any(
                other[index] == cells[index] for row, other in self.rows if row >= self._start[0]
            )
            for index in {0, self.width - 1}.difference(self.numeric)
        )

    def _names_columns(self, cells: list[str]) -> bool:
        """Whether a row has the table's width and words over most of its numbers."""
        filled = len(trimmed(cells))
        if len(cells) < self.width or filled > self.width or filled == 1 < self.width:
            return False
        words = sum(is_word(cells[index]) for index in self.numeric)
        enough = self._word_surplus(cells) > 0 and 2 * (words + 1) > len(self.numeric)
        return enough and not self._has_label(cells) and not _MESSAGE.search(" ".join(cells))

    def _best_above(self) -> Record | None:
        plain = [record for record in self._above if not is_comment(record[1][0])]
        return max((row for row in plain if self._names_columns(row[1])), key=_rank, default=None)

    def _commented(self) -> Record | None:
        """numpy.savetxt writes its header as a comment, and "#" also names the row numbers."""
        if self.width > 1 and self._above and is_comment(self._above[-1][1][0]):
            row, (first, *others) = self._above[-1]
            bare = first.lstrip("#/ ")
            for cells in ([bare, *others], [] if bare else others):
                if self._names_columns(cells):
                    return row, cells
        return None

    def _after_gap(self, head: Sequence[Record]) -> Record | None:
        """A header below export details such as "Rate,100", which a blank row sets apart."""
        for (_, before), (row, cells) in pairwise(head[:PREAMBLE_ROWS]):
            if trimmed(before) or len(trimmed(cells)) != self.width or is_comment(cells[0]):
                continue
            if all(map(is_word, trimmed(cells))) and self._names_columns(cells):
                return row, cells
        return None

    def _of_other_width(self) -> Record | None:
        """Judges the text just above the rows when it has more or fewer cells than they do."""
        texts = [record for record in self._above if not any(map(is_number, record[1]))]
        if not texts:
            return None
        row, names = texts[-1][0], trimmed(texts[-1][1])
        below = [record for record in self.filled if record[0] > row]
        if len(names) in (1, self.width) or is_comment(names[0]) or below[0][0] != row + 1:
            return None
        if len(names) == self.width - 1 and _are_row_names([cells[0] for _, cells in self.rows]):
            return row, ["", *names]  # as R writes a table
        if len(names) > self.width and any(
            len(cells) >= len(names) and self._word_surplus(cells) < 0 for _, cells in below
        ):
            return row, names
        is_cut_row = any(names[-1] == cells[-1].strip() for _, cells in self.rows)
        # Any sentence splits at spaces, so only its last word can show it to be meant as names.
        is_sentence = self.sheet.separator == " " and name_key(names[-1]) not in LABEL_NAMES
        is_logged = (self.sheet.log and self.sheet.log.has_prefix) or _MESSAGE.search(
            " ".join(names)
        )
        is_title = is_sentence or is_logged or len(names) < self.width / 2
        if is_cut_row or is_title or below[0] != self._start:
            return None
        raise InputError(
            f"{self.sheet.source}, row {row}: {quoted((self.sheet.separator or ',').join(names))} "
            f"has {counted(len(names), 'name')}, but the rows below have "
            f"{counted(self.width, 'cell')}. Give each column one name, and quote cells that hold "
            "the separator or a decimal comma. If the line is not a header, pass --no-header; "
            "if the split is wrong, --separator."
        )

    def _first_row_is_names(self) -> bool:
        """Whether a first row with numbers names the columns, as wavelengths or 0,1,2 can."""
        if len(self.rows) < 3:
            return False
        row, cells = self.rows[0]
        below = [other for _, other in self.rows[1:] if other != cells]
        lone_words = {
            name_key(cell)
            for index, cell in enumerate(cells)
            if is_word(cell) and all(name_key(other[index]) != name_key(cell) for other in below)
        }
        if lone_words & {*LABEL_NAMES, *map(name_key, self.selection.target)}:
            return True
        numbers = [number for cell in cells if (number := parse_number(cell)) is not None]
        steps = {second - first for first, second in pairwise(numbers)}
        in_digits = all(cell.strip().isdigit() for cell in cells if is_number(cell))
        if not below or not in_digits or len(steps) != 1 or min(steps) <= 0:
            return False
        fractional = all(any(re.search(r"\d[.,]\d", cell) for cell in other) for other in below)
        if numbers[0] == 0 and steps == {1}:  # as pandas writes a frame without names
            if (fractional and len(numbers) > 2) or _stands_out(cells, below):
                self.sheet.notes.append(
                    f"Took the numbers in row {row} for column names; --no-header keeps them."
                )
                return True
            if len(numbers) == 2 and _blends_in(cells, below):
                return False
        elif len(numbers) < 3 or not fractional:
            return False  # any other even run stands out only above rows that have fractions
        raise InputError(
            f"{self.sheet.source}, row {row}: these evenly spaced numbers may be column names "
            "or data. Pass --header or --no-header."
        )


def _stands_out(cells: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a row of 0, 1, 2, ... has a cell that cannot belong to the column below it."""
    columns = [[cell.strip() for cell in column] for column in zip(*below, strict=True)]
    if not cells[0].strip() and all(columns[0]):
        return True  # the blank above the index
    for cell, column in zip(cells, columns, strict=True):
        if is_number(cell) and all(map(is_word, column)):
            return True
        values = {_value(other) for other in column}
        if _value(cell) not in values and len(column) >= REPEATS * max(2, len(values)):
            return True
    return False


def _blends_in(cells: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a row's 0 and 1 lie within their columns, or start a rising curve."""
    within: list[bool] = []
    for cell, column in zip(cells, zip(*below, strict=True), strict=True):
        if (number := parse_number(cell)) is not None:
            values = [value for value in map(_value, column) if isinstance(value, float)]
            if values == sorted(values) and not within:
                return True
            within.append(len(values) < REPEATS or min(values) <= number <= max(values))
    return all(within)


def _value(cell: str) -> float | str:
    number = parse_number(cell.replace(",", "."))
    return name_key(cell) if number is None else number


def _rank(record: Record) -> tuple[bool, int, int]:
    """Names beat units, and group names, which repeat or leave gaps. Ties go to the lowest."""
    row, cells = record
    names = [name for cell in cells if (name := tidy(cell))]
    is_units = 2 * sum(bool(COMMON_UNIT.fullmatch(name)) for name in names) > len(names)
    return not is_units, len(set(names)), row


def _are_row_names(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells) and all(
        cell.strip().isdigit() or is_word(cell) for cell in cells
    )
