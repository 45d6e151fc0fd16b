"""Sorts the rows below the header into samples, damaged rows and lines that are not data."""

import re
from array import array
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from qceptron.array_types import Ints
from qceptron.data.cells import (
    CUT_OFF,
    Record,
    is_comment,
    is_missing,
    is_number,
    is_switch,
    is_word,
    name_key,
    trimmed,
)
from qceptron.data.phrases import counted, listed_rows, quoted
from qceptron.data.reading.beats import RESET_BANNER, beats_of
from qceptron.data.reading.end_rows import is_cut, is_summary
from qceptron.data.reading.garbled import ROWS_APART
from qceptron.data.reading.prefixes import split_prefix, without_colours
from qceptron.data.reading.printed_line import is_mostly_numbers
from qceptron.data.reading.sheets import Sheet
from qceptron.data.reading.table_shape import Layout
from qceptron.data.units import COMMON_UNIT, is_quantity
from qceptron.errors import InputError

# Small batches are faster: eight times this size takes a quarter longer on a large file.
BATCH_CELLS = 8192
BATCH_MIN_ROWS = 256

_NUMBER_STARTS = frozenset("0123456789-+.")
_GARBLED = re.compile(r"[\x01-\x08\x0e-\x1f\x7f-\x9f\ufffd\u2e2e]")
# What a boot message holds, and a sample does not.
_ADDRESS = re.compile(r"\b0x\w|(?<![\w.])[\da-fA-F]{8}\b")
# Not a part of a name, a version or a time.
_FREE_NUMBER = re.compile(r"(?<![\w.])(?<!\d:)\d++(\.\d++)?+(?![.:]\d)")


class Body:
    """Yields batches of samples, and keeps account of every other row."""

    def __init__(self, sheet: Sheet, layout: Layout) -> None:
        self._sheet = sheet
        self._layout = layout
        self._width = len(layout.names)
        self._header_keys = [name_key(cell) for cell in trimmed(layout.header or [])]
        self.damaged: list[int] = []
        self._not_data: list[int] = []
        self._headers: list[int] = []
        self._blank = array("q")
        # Rows set aside that were meant as samples, and the cells of the first.
        self._unreadable: list[int] = []
        self._first_unreadable: list[str] = []
        self._too_long: list[Record] = []
        # From a row under the header, by column.
        self.units: dict[int, str] = {}

    def batches(self, records: Iterable[Record]) -> Iterator[list[Record]]:
        samples = self._samples(records)
        size = max(BATCH_MIN_ROWS, BATCH_CELLS // self._width)
        first = batch = list(islice(samples, size))
        self._drop_cut_first_row(batch)
        while following := list(islice(samples, size)):
            if len(following) < size:
                batch += following  # so that the last row has others to be compared with
            else:
                yield batch
                batch = following
        self._drop_last_rows(batch, first)
        if batch:
            yield batch

    def refuse_if_mostly_unreadable(self, sample_rows: Sequence[int]) -> None:
        if len(self._too_long) * ROWS_APART > len(sample_rows):
            self._refuse_too_long()
        rows = {*self._unreadable, *self._samples_among_messages(sample_rows)}
        if len(rows) <= len(sample_rows):
            return
        lines = self._sheet.lines
        text = lines.text_of(min(rows)) if lines else ",".join(self._first_unreadable)
        raise InputError(
            f"{self._sheet.source}: {len(rows):,} of {len(rows) + len(sample_rows):,} rows "
            f"cannot be read. The first is row {min(rows)}: {quoted(text)}. Give every row the "
            "same form and count of cells. If the split is wrong, pass --separator."
        )

    def _samples_among_messages(self, sample_rows: Sequence[int]) -> list[int]:
        """Garbled lines, and the longest stretch with numbers like a sample's but no sample."""
        ignored = {row for row in self._not_data if sample_rows and row > sample_rows[0]}
        if len(ignored) + len(self._unreadable) <= len(sample_rows):
            return []  # too few to be worth a second pass
        garbled = []
        stretches: defaultdict[int, list[int]] = defaultdict(list)
        for row, text in self._sheet.lines or ():
            if row in ignored and not is_comment(body := split_prefix(text).body):
                fractions = _FREE_NUMBER.findall(body)
                fits = len(fractions) == len(self._layout.numeric) or sum(map(bool, fractions)) > 1
                if _GARBLED.search(body):
                    garbled.append(row)
                elif fits and not _ADDRESS.search(body):
                    stretches[bisect(sample_rows, row)].append(row)
        return garbled + max(stretches.values(), key=len, default=[])

    def beats(self, sample_rows: Ints) -> Ints:
        """A comment or a message loses no reading, unless it is garbled or tells of a reset."""
        breaks = self.damaged + self._headers
        between = {row for row in self._not_data if sample_rows[0] < row < sample_rows[-1]}
        if between and self._sheet.lines:
            breaks += [
                row
                for row, text in self._sheet.lines
                if row in between
                and not is_comment(text)
                and (RESET_BANNER.search(text) or _GARBLED.search(without_colours(text)))
            ]
        return beats_of(sample_rows, breaks, self._blank)

    def takes(self, sample_rows: Ints) -> Ints:
        return beats_of(sample_rows, self._headers, self._blank) - np.arange(len(sample_rows))

    def notes(self) -> list[str]:
        accounts = (
            (self._not_data, "Ignored {} without data, such as a title, message or total", "line"),
            (self._headers, "Ignored {}", "repeated header"),
            (self.damaged, "Skipped {} with cells cut off or run together", "row"),
        )
        return [
            f"{sentence.format(counted(len(rows), noun))} ({listed_rows(sorted(rows))})."
            for rows, sentence, noun in accounts
            if rows
        ]

    def _samples(self, records: Iterable[Record]) -> Iterator[Record]:
        layout, width = self._layout, self._width
        probe = layout.numeric[0] if layout.numeric else 0
        header_row = layout.first_row - 1 if layout.header else 0
        for record in records:
            row, cells = record
            if row < layout.first_row:
                if row != header_row and trimmed(cells):
                    self._set_aside(record, above_header=bool(layout.header))
            elif (
                row > layout.first_row
                and len(cells) == width
                and cells[probe].lstrip()[:1] in _NUMBER_STARTS
                and cells[0][:1] != "#"
                and cells != layout.header
                and cells[-1]
            ):
                yield record  # the common case, settled without a closer look
            elif sample := self._judge(record):
                yield row, sample

    def _judge(self, record: Record) -> list[str] | None:
        """The cells of an unusual row if it is a sample after all."""
        row, cells = record
        filled = trimmed(cells)
        if not filled:
            self._blank.append(row)
            return None
        if self._is_header(row, filled):
            self._headers.append(row)
        elif cells == CUT_OFF or is_comment(cells[0]):
            self._set_aside(record)
        elif self._is_units(row, filled):
            numeric = (at for at in self._layout.numeric if at < len(filled))
            self.units = {at: filled[at].strip(" -()[]") for at in numeric}
            self._set_aside(record)
        elif len(filled) > self._width:
            self._note_if_too_long(row, filled)
            self._set_aside(record)
        elif len(cells) < self._layout.usual_width or self._is_remark(filled):
            self._set_aside(record)
        else:
            return filled + [""] * (self._width - len(filled))
        return None

    def _set_aside(self, record: Record, above_header: bool = False) -> None:
        row, cells = record
        was_sample = cells == CUT_OFF or (not is_comment(cells[0]) and self._is_remnant(cells))
        (self.damaged if was_sample and not above_header else self._not_data).append(row)
        if self._is_unreadable(row, cells):
            self._first_unreadable = self._first_unreadable or cells
            self._unreadable.append(row)

    def _is_unreadable(self, row: int, cells: list[str]) -> bool:
        """Whether a row was meant as a sample, unlike a comment, a title or a boot message."""
        text = " ".join(cells)
        if is_comment(text):
            return False
        if cells == CUT_OFF or is_quantity(cells[0]) or is_mostly_numbers(text):
            return True
        # Any sentence splits at spaces, and a boot message has colons.
        is_split = self._sheet.separator != " " and len(cells) > 1 and ":" not in text
        fits = len(cells) == self._width or self._is_remnant(cells)
        return is_split and fits and row > self._layout.first_row

    def _is_remnant(self, cells: list[str]) -> bool:
        numbers = sum(map(is_quantity, cells))
        return numbers > 0 and (is_number(cells[0]) or 2 * numbers >= len(trimmed(cells)))

    def _is_header(self, row: int, cells: list[str]) -> bool:
        header = self._header_keys
        if name_key(cells[0]) not in header or not (words := sum(map(is_word, cells))):
            return False
        keys = [name_key(cell) for cell in cells]
        is_part = keys == header[: len(keys)] or keys == header[-len(keys) :]
        if not is_part and words > 1 and not any(map(is_number, cells)) and keys[0]:
            raise InputError(
                f"{self._sheet.source}, row {row}: a second header has other columns than the "
                "first, or another order. Split the file there."
            )
        return keys == header

    def _is_units(self, row: int, cells: list[str]) -> bool:
        under_header = self._layout.header is not None and row == self._layout.first_row
        if not under_header:
            return False
        over_numbers = [cells[index] for index in self._layout.numeric if index < len(cells)]
        is_sample = all(is_missing(cell) or is_quantity(cell) for cell in over_numbers)
        return not is_sample and all(COMMON_UNIT.fullmatch(cell.strip() or "-") for cell in cells)

    def _is_remark(self, cells: list[str]) -> bool:
        """A row of units or a footnote. One word where one number belongs is a typo instead."""
        if any(map(is_quantity, cells)):
            return False
        over_numbers = [cells[index] for index in self._layout.numeric if index < len(cells)]
        words = sum(is_word(cell) and not is_switch(cell) for cell in over_numbers)
        return words > 1 or (words == 1 and len(cells) == 1 < self._width)

    def _note_if_too_long(self, row: int, cells: list[str]) -> None:
        ends_in_header = self._header_keys[-1:] == [name_key(cells[-1])]  # after a reset
        if ends_in_header or 2 * sum(map(is_quantity, cells)) <= len(self._layout.numeric):
            return
        if self._sheet.separator == " " and not self._is_remnant(cells):
            return
        self._too_long.append((row, cells))
        if not self._sheet.is_log:  # there, a lost line end runs two rows together
            self._refuse_too_long()

    def _refuse_too_long(self) -> None:
        row, cells = self._too_long[0]
        raise InputError(
            f"{self._sheet.source}, row {row} has {len(cells)} cells where the table has "
            f"{self._width}. Mend or delete the row, and quote cells that hold the separator "
            "or a decimal comma. If the split is wrong, pass --separator."
        )

    def _drop_cut_first_row(self, batch: list[Record]) -> None:
        opens_file = batch and batch[0][0] == 1 and self._sheet.separator
        if opens_file and is_cut([cells[0] for _, cells in batch], at_start=True):
            self.damaged.append(batch.pop(0)[0])

    def _drop_last_rows(self, batch: list[Record], first_batch: Sequence[Record]) -> None:
        lines = self._sheet.lines
        if batch and lines and lines.ended_mid_line:
            later_rows = self.damaged[-1:] + self._not_data[-1:] + self._headers[-1:]
            column = [cells[-1] for _, cells in reversed(batch)]
            if first_batch is not batch:
                column += [cells[-1] for _, cells in first_batch]
            if batch[-1][0] > max(later_rows, default=0) and is_cut(column, at_start=False):
                self.damaged.append(batch.pop()[0])
        while len(batch) > 2 and is_summary(batch):
            self._not_data.append(batch.pop()[0])
