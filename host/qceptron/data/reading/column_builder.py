"""Parses the text cells of one column into numbers and words."""

import re
from array import array
from collections.abc import Sequence
from functools import cache

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.cells import is_missing, parse_number, tidy
from qceptron.data.reading.decimals import proven_mark
from qceptron.data.table import Column, word_array
from qceptron.data.units import column_unit, split_unit

_ONE_GROUP = re.compile(r"[+-]?\d+[., ]\d{3}")
# How many of a column's words show whether they are numbers with a unit.
_UNIT_SAMPLE = 1000


class ColumnBuilder:
    """Parses a column batch by batch, keeping 8 bytes for a number rather than its text."""

    def __init__(self, name: str, named: bool, decimal: str | None) -> None:
        self.name = name
        self.decimal = decimal
        # A cell like 1,234 that was read as thousands, to tell the user.
        self.grouped_example: str | None = None
        self._named = named
        self._numbers = array("d")
        self._words = [word_array()]
        self._word_rows = array("q")

    def extend(self, cells: Sequence[str]) -> None:
        joined = "".join(cells)
        if self.decimal is None and ("." in joined or "," in joined):
            self.decimal = proven_mark(cells) or ("." if "," not in joined else None)
        numbers = self._plain_numbers(cells, joined)
        if numbers is None:
            numbers = self._mixed_cells(cells)
        self._numbers.frombytes(numbers.tobytes())

    def extend_by_numbers(self, numbers: Floats) -> None:
        self._numbers.frombytes(np.where(np.isinf(numbers), np.nan, numbers).tobytes())

    def column(self) -> Column:
        """Shares the builder's memory, which cannot grow while the column is in use."""
        numbers = np.frombuffer(self._numbers, np.float64)
        word_rows = np.frombuffer(self._word_rows, np.int64)
        self._words = [np.concatenate(self._words)]
        column = Column(self.name, self._named, numbers, self._words[0], word_rows)
        if len(column.odd_words) <= column.number_count:
            return column
        sample = column.odd_words[:: 1 + len(column.odd_words) // _UNIT_SAMPLE]
        unit = column_unit(column.words[sample].tolist())
        return self._in_unit(column, unit) if unit else column

    def _in_unit(self, column: Column, unit: str) -> Column:
        """Cells in other units stay words. A number with none is cut off, unless it is zero."""

        @cache
        def number(word: str) -> float:
            digits, ending = split_unit(word)
            meaning = self._meaning(digits)
            return meaning if ending == unit and isinstance(meaning, float) else np.nan

        numbers = np.where(column.numbers == 0, 0.0, np.nan)
        numbers[column.word_rows] = np.fromiter(map(number, column.words), np.float64)
        others = np.isnan(numbers[column.word_rows])
        words, word_rows = column.words[others], column.word_rows[others]
        return Column(self.name, self._named, numbers, words, word_rows, column, unit)

    def _plain_numbers(self, cells: Sequence[str], joined: str) -> Floats | None:
        if "_" in joined:  # float() takes 1_0 for 10
            return None
        if self.decimal == ",":
            if "." in joined:
                return None
            cells = [cell.replace(",", ".") for cell in cells]
        try:
            numbers = np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            return None
        numbers[np.isinf(numbers)] = np.nan
        return numbers

    def _mixed_cells(self, cells: Sequence[str]) -> Floats:
        meanings = {cell: self._meaning(cell) for cell in dict.fromkeys(cells)}
        parsed = [meanings[cell] for cell in cells]
        start = len(self._numbers)
        words = {start + at: cell for at, cell in enumerate(parsed) if isinstance(cell, str)}
        self._word_rows.extend(words)
        self._words.append(word_array(list(words.values())))
        return np.array([np.nan if isinstance(cell, str) else cell for cell in parsed], np.float64)

    def _meaning(self, cell: str) -> float | str:
        text = tidy(cell)
        if is_missing(text):
            return np.nan
        number = parse_number(text, self.decimal or ".")
        if number is None or (self.decimal is None and "," in text):
            return text
        if _ONE_GROUP.fullmatch(text) and (self.decimal or ".") not in text:
            self.grouped_example = self.grouped_example or text
        return number
