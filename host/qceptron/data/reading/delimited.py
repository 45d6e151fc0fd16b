"""Splitting lines at a separator, and finding out which one a file uses."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qceptron.data.cells import Record, is_comment, is_number
from qceptron.data.phrases import quoted
from qceptron.data.reading.text import Line
from qceptron.data.units import is_quantity
from qceptron.errors import InputError

# In order of preference, where several fit equally well.
SEPARATORS = (",", ";", "\t", "|", " ")
_SPELLED_OUT = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}


class _Fit(NamedTuple):
    """How well a separator splits some lines. Tuples compare, so the greatest fits best."""

    numbers: int
    share_of_numbers: float
    splits: bool
    regular_lines: int


def named_separator(option: str) -> str:
    separator = _SPELLED_OUT.get(option.lower(), option)
    if len(separator) != 1 or separator in '"\r\n\0':
        raise InputError(f"--separator takes one character, tab or space, not {quoted(option)}.")
    return separator


def find_separator(lines: Sequence[str]) -> str:
    """The separator that uncovers the most numbers in rows of equal length."""
    fits = {separator: _fit(lines, separator) for separator in SEPARATORS}
    if fits["\t"].numbers and fits["\t"].regular_lines >= fits[" "].regular_lines:
        # Splitting at all white space would only add the pieces of cells like "31 Jan 2024".
        del fits[" "]
    return max(fits, key=lambda separator: fits[separator][:3])


def _fit(lines: Sequence[str], separator: str) -> _Fit:
    rows = [next(_reader([_prepared(line, separator)], separator), []) for line in lines]
    if separator == " ":
        rows = [cells for cells in rows if not any(map(_holds_separator, cells))]
    numbers = [sum(_shows_split(cell, len(cells)) for cell in cells) for cells in rows]
    if separator == " ":  # Any sentence splits at spaces, so those with few numbers have no vote.
        numbers = [
            count * (3 * count >= len(row)) for row, count in zip(rows, numbers, strict=True)
        ]
    widths = Counter(len(cells) for cells, count in zip(rows, numbers, strict=True) if count)
    if not widths:
        return _Fit(0, 0.0, any(len(cells) > 1 for cells in rows), 0)
    width, regular = widths.most_common(1)[0]
    found = sum(count for cells, count in zip(rows, numbers, strict=True) if len(cells) == width)
    return _Fit(found, found / (width * regular), width > 1, regular)


def _shows_split(cell: str, width: int) -> bool:
    """Whether the cell is a number. A line like "335 335 407" or "5 up" is rather several cells."""
    if " " in cell.strip() and (width == 1 or cell.split()[0].isdigit()):
        return width > 1 and is_number(cell)
    return is_quantity(cell)


def _holds_separator(cell: str) -> bool:
    return any(mark in cell for mark in ",;|") and not is_quantity(cell)


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _prepared(line: str, separator: str) -> str:
    if '"' in line and is_comment(line):
        line = line.replace('"', "")
    return line.replace("\t", " ").strip() if separator == " " else line


def split_lines(lines: Iterable[Line], separator: str, source: str) -> Iterator[Record]:
    """The cells of each row, with the line on which it starts."""
    consumed: list[Line] = []

    def texts() -> Iterator[str]:
        for line in lines:
            consumed.append(line)
            yield _prepared(line[1], separator) + "\n"

    def unclosed_quote() -> InputError:
        return InputError(
            f"{source}, row {consumed[0][0]}: a quote opens here and swallows the rows below. "
            "Close it or remove it."
        )

    try:
        for cells in _reader(texts(), separator):
            if len(consumed) > 1 and any(_holds_rows(cell, separator) for cell in cells):
                raise unclosed_quote()
            yield consumed[0][0], cells
            consumed.clear()
    except csv.Error:
        raise unclosed_quote() from None


def _holds_rows(cell: str, separator: str) -> bool:
    """Whether a quoted cell of several lines holds data, not just a remark with a line break."""
    for line in cell.split("\n")[1:]:
        pieces = line.split(separator)
        if len(pieces) > 1 and 2 * sum(map(is_number, pieces)) >= len(pieces):
            return True
    return False
