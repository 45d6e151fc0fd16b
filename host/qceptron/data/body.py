"""Sorts the rows below the header into samples, damaged rows and lines that are not data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from qceptron.data.cells import is_comment, is_number, is_word, name_key
from qceptron.data.layout import Layout, trimmed
from qceptron.data.phrases import counted, listed_rows
from qceptron.data.records import CUT_OFF, Record, Sheet
from qceptron.errors import InputError

BATCH_CELLS = 65_536
BATCH_MIN_ROWS = 256
# Fewer rows than this do not show what a whole cell looks like.
MIN_PEERS = 5

_NUMBER_STARTS = frozenset("0123456789-+.")
_SUMMARY = re.compile(r"(?:(?:grand|sub)?totals?|sum|summe|average|mean|gesamt):?")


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
                len(cells) == width
                and cells[probe][:1] in _NUMBER_STARTS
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
            return None
        if not is_number(cells[-1]) and self._is_header(filled):
            self._headers.append(row)
        elif cells is CUT_OFF or is_comment(cells[0]):
            self._set_aside(record)
        elif len(filled) > self._width:
            self._refuse_if_too_long(row, filled)
            self._set_aside(record)
        elif len(cells) < self._layout.usual_width or self._is_remark(filled):
            self._set_aside(record)
        else:
            return filled + [""] * (self._width - len(filled))
        return None

    def _set_aside(self, record: Record, above_header: bool = False) -> None:
        row, cells = record
        was_sample = cells is CUT_OFF or (not is_comment(cells[0]) and self._is_remnant(cells))
        (self.damaged if was_sample and not above_header else self._not_data).append(row)

    def _is_remnant(self, cells: list[str]) -> bool:
        numbers = sum(map(is_number, cells))
        return numbers > 0 and (is_number(cells[0]) or 2 * numbers >= len(trimmed(cells)))

    def _is_header(self, cells: list[str]) -> bool:
        keys = self._header_keys
        return len(cells) == len(keys) and [name_key(cell) for cell in cells] == keys

    def _is_remark(self, cells: list[str]) -> bool:
        """A row of units or a footnote. One word where one number belongs is a typo instead."""
        if any(map(is_number, cells)):
            return False
        words = sum(is_word(cells[index]) for index in self._layout.numeric if index < len(cells))
        return words > 1 or (len(cells) == 1 < self._width and is_word(cells[0]))

    def _refuse_if_too_long(self, row: int, cells: list[str]) -> None:
        ends_in_header = self._header_keys[-1:] == [name_key(cells[-1])]  # after a reset
        if ends_in_header or 2 * sum(map(is_number, cells)) <= len(self._layout.numeric):
            return
        if self._sheet.separator == " " and not self._is_remnant(cells):
            return
        raise InputError(
            f"{self._sheet.source}, row {row} has {len(cells)} cells where the table has "
            f"{self._width}. Mend or delete the row, and quote cells that hold the separator "
            "or a decimal comma. If the split is wrong, pass --separator."
        )

    def _drop_cut_first_row(self, batch: list[Record]) -> None:
        opens_file = batch and batch[0][0] == 1 and self._sheet.separator
        if opens_file and _is_cut([cells[0] for _, cells in batch], at_start=True):
            self.damaged.append(batch.pop(0)[0])

    def _drop_last_rows(self, batch: list[Record], first_batch: Sequence[Record]) -> None:
        lines = self._sheet.lines
        if batch and lines and lines.ended_mid_line:
            later_rows = self.damaged[-1:] + self._not_data[-1:] + self._headers[-1:]
            column = [cells[-1] for _, cells in reversed(batch)]
            if first_batch is not batch:
                column += [cells[-1] for _, cells in first_batch]
            if batch[-1][0] > max(later_rows, default=0) and _is_cut(column, at_start=False):
                self.damaged.append(batch.pop()[0])
        while len(batch) > 2 and _is_summary(batch):
            self._not_data.append(batch.pop()[0])


def _is_cut(column: Sequence[str], at_start: bool) -> bool:
    """Whether the first of these cells is a fragment of one like the others."""
    cell, *peers = (cell.strip() for cell in column)
    if not cell or len(peers) < MIN_PEERS or cell in peers:
        return False
    if not (is_number(cell) or cell == "-"):
        contains = str.endswith if at_start else str.startswith
        return any(contains(peer, cell) for peer in peers)
    # Boards print a fixed number of decimals, so a cell with fewer has lost some.
    shapes = [re.fullmatch(r"-?\d+\.(\d+)", peer) for peer in peers]
    decimals = {len(shape[1]) if shape else 0 for shape in shapes}
    if len(decimals) != 1 or (places := decimals.pop()) == 0:
        return False
    if at_start:
        return cell.startswith(".") or (cell.isdigit() and len(cell) <= places > 1)
    # Only a padded column shows that the writer would not have shortened 2.50 to 2.5 itself.
    padded = any(peer.endswith("0") for peer in peers)
    return padded and len(cell.partition(".")[2]) < places


def _is_summary(batch: Sequence[Record]) -> bool:
    """Whether the last row opens with a word like "Total" that the rows above do not use."""
    *above, (_, cells) = batch
    index = next(index for index, cell in enumerate(cells) if cell.strip())
    key = name_key(cells[index])
    return bool(_SUMMARY.fullmatch(key)) and all(name_key(row[index]) != key for _, row in above)
