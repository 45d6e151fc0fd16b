"""Tells rows whose label starts with "#", such as #ff0000, from comments."""

from collections import Counter
from collections.abc import Sequence

from qceptron.data.cells import Record, is_comment, is_number, may_be_hash_label, name_key, trimmed
from qceptron.data.units import is_quantity


class HashLabels:
    """Such a row has the table's width and numbers, and is no other row commented out."""

    def __init__(self, filled: Sequence[Record], separator: str | None) -> None:
        plain = [(row, cells) for row, cells in filled if not is_comment(cells[0])]
        rows = [cells for _, cells in plain if any(map(is_number, cells))]
        # What stands above a header is never data.
        self._header_row = plain[0][0] if plain and not any(map(is_number, plain[0][1])) else 0
        self._spaced = separator == " "
        hashed = [
            cells
            for row, cells in filled
            if row > self._header_row and may_be_hash_label(cells[0]) and any(map(is_number, cells))
        ]
        widths = Counter(map(len, rows if len(rows) > 1 else rows + hashed))
        self._width = max(widths, key=widths.__getitem__, default=0)
        rows = [cells for cells in rows if len(cells) == self._width]
        self._labels = {name_key(cells[0]) for cells in rows}
        self._opens_with_number = 2 * sum(is_number(cells[0]) for cells in rows) > len(rows)

    def is_comment(self, record: Record) -> bool:
        return is_comment(record[1][0]) and not self._is_sample(record)

    def _is_sample(self, record: Record) -> bool:
        row, cells = record
        fits = len(trimmed(cells)) <= self._width <= len(cells) and any(map(is_quantity, cells))
        if not (fits and row > self._header_row and may_be_hash_label(cells[0])):
            return False
        rest = name_key(cells[0])[1:]
        if not rest:  # the key of a keypad, whose other labels are digits
            return not self._spaced
        return not self._opens_with_number and rest not in self._labels
