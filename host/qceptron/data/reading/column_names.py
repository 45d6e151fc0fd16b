"""Finds the header among a file's titles, units and first rows of data.

The header is the best row of words that fits the columns of numbers. Without one the file has no
header, unless a row leaves that in doubt: then --header or --no-header must decide.
"""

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
    is_switch,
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
        plain = [record for record in self._above if not is_comment(record[1][0])]
        fitting = [record for record in plain if self._names_columns(record[1])]
        fitting = fitting or self._commented() or self._below_details(head)
        if fitting:
            return max(fitting, key=lambda record: (not self._has_label(record[1]), _rank(record)))
        return self._of_other_width() or self._numbered()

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
        words = [cells[index] for index in self.numeric if is_word(cells[index])]
        enough = self._word_surplus(cells) > 0 and 2 * (len(words) + 1) > len(self.numeric)
        # Several names over numbers are no typos, even if "c" in x,z,c is also a class.
        are_names = len({word for word in words if not is_switch(word)}) == len(self.numeric) > 1
        is_sample = not are_names and self._has_label(cells)
        return enough and not is_sample and not _MESSAGE.search(" ".join(cells))

    def _commented(self) -> list[Record]:
        """numpy.savetxt writes its header as a comment, and "#" also names the row numbers."""
        if self.width == 1 or not self._above or not is_comment(self._above[-1][1][0]):
            return []
        row, (first, *others) = self._above[-1]
        bare = first.lstrip("#/ ")
        forms = [[bare, *others]] if bare else [["", *others], others]
        return [(row, cells) for cells in forms if self._names_columns(cells)]

    def _below_details(self, head: Sequence[Record]) -> list[Record]:
        """Names below a title that passes for data, such as "Rate,100", and a blank row."""
        pairs = pairwise(head[:PREAMBLE_ROWS])
        after_gap = ((row, cells) for (_, before), (row, cells) in pairs if not trimmed(before))
        return [
            (row, cells)
            for row, cells in after_gap
            if sum(map(is_word, cells)) == self.width == len(trimmed(cells))
            and not is_comment(cells[0])
            and self._names_columns(cells)
        ][:1]

    def _of_other_width(self) -> Record | None:
        """Text above rows of another width is a header only in two known cases."""
        texts = [record for record in self._above if not any(map(is_number, record[1]))]
        if not texts:
            return None
        row, names = texts[-1][0], trimmed(texts[-1][1])
        below = [record for record in self.filled if record[0] > row]
        if len(names) in (1, self.width) or is_comment(names[0]) or below[0][0] != row + 1:
            return None
        if len(names) > self.width and any(
            len(cells) >= len(names) and self._word_surplus(cells) < 0 for _, cells in below
        ):
            return row, names  # most rows are cut short, or leave off a remark
        if len(names) == self.width - 1 and _has_row_names(self.rows):
            return row, ["", *names]  # as R writes a table
        if below[0] != self._start or self._is_title(names):
            return None
        raise InputError(
            f"{self.sheet.source}, row {row}: {quoted((self.sheet.separator or ',').join(names))} "
            f"has {counted(len(names), 'name')}, but the rows below have "
            f"{counted(self.width, 'cell')}. Give each column one name, and quote cells that hold "
            "the separator or a decimal comma. If the line is not a header, pass --no-header; "
            "if the split is wrong, --separator."
        )

    def _is_title(self, words: list[str]) -> bool:
        is_cut_row = any(words[-1] == cells[-1].strip() for _, cells in self.rows)
        # Any sentence splits at spaces, so only its last word can show it to be meant as names.
        is_sentence = self.sheet.separator == " " and name_key(words[-1]) not in LABEL_NAMES
        has_prefix = self.sheet.log is not None and self.sheet.log.has_prefix
        is_logged = has_prefix or bool(_MESSAGE.search(" ".join(words)))
        return is_cut_row or is_sentence or is_logged or len(words) < self.width / 2

    def _numbered(self) -> Record | None:
        """A first row with numbers is a header only if an option says so, or pandas wrote it."""
        (row, cells), below = self.rows[0], [other for _, other in self.rows[1:]]
        # The cells that never come again in their columns.
        columns = zip(cells, *below, strict=True)
        lone = [cell for cell, *column in columns if _value(cell) not in map(_value, column)]
        words = {name_key(cell) for cell in lone if is_word(cell)}
        targets = map(name_key, self.selection.target)
        run = [int(cell) if cell.strip().isdecimal() else 0.5 for cell in filter(is_number, cells)]
        steps = {second - first for first, second in pairwise(run)}
        has_fractions = all(re.search(r"\d[.,]\d", " ".join(other)) for other in below)
        is_series = len(steps) == 1 and min(steps) >= 1 and len(run) > 2 and has_fractions
        # In a truth table, 0,1 is a row like any other.
        counts_columns = steps == {1} and run[0] == 0 and (len(run) > 2 or lone)
        is_no_class = cells[-1] in lone and 5 * len({other[-1] for other in below}) <= len(below)
        is_pandas = counts_columns and (is_series or is_no_class)
        if self.selection.header or (len(below) > 1 and (is_pandas or words.intersection(targets))):
            return self.first_record()
        if len(below) > 1 and (is_series or counts_columns or words.intersection(LABEL_NAMES)):
            raise InputError(
                f"{self.sheet.source}, row {row}: these numbers may be column names or data. "
                "Pass --header or --no-header."
            )
        return None


def _value(cell: str) -> float | str:
    number = parse_number(cell.replace(",", "."))
    return name_key(cell) if number is None else number


def _rank(record: Record) -> tuple[bool, int, int]:
    """Names beat units, and group names, which repeat or leave gaps. Ties go to the lowest."""
    row, cells = record
    names = [name for cell in cells if (name := tidy(cell))]
    is_units = 2 * sum(bool(COMMON_UNIT.fullmatch(name)) for name in names) > len(names)
    return not is_units, len(set(names)), row


def _has_row_names(rows: Sequence[Record]) -> bool:
    firsts = {cells[0].strip() for _, cells in rows}
    return len(firsts) == len(rows) and all(cell.isdigit() or is_word(cell) for cell in firsts)
