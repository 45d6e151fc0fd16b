"""Rows like "23,59, 53,6", in which only the commas before a space separate cells."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from qceptron.data.cells import parse_number, trimmed
from qceptron.data.phrases import quoted
from qceptron.data.units import is_quantity, split_unit
from qceptron.errors import InputError

_CELL = re.compile(r'"[^"]*"|(?:^\s*|(?<=,)\s+)([^\s,"]+,\d[^\s,"]*)(?=\s*,\s|[\s,]*$)')


def quote_numbers(line: str, marks: str) -> str:
    """Quotes each cell that has a comma in it and is a number with one of these decimal marks."""

    def protected(cell: re.Match[str]) -> str:
        number = split_unit(cell[1] or "")[0]
        whole = any(parse_number(number, mark) is not None for mark in marks)
        return f'"{cell[1]}"' if whole else cell[0]

    return _CELL.sub(protected, line) if re.search(r",\s+\S", line) else line


def has_commas_in_numbers(sample: Sequence[str], marks: str, source: str) -> bool:
    """Whether the lines need `quote_numbers`. Raises if neither a header nor one mark decides."""
    numbered = [at for at, line in enumerate(sample) if any(map(is_quantity, _cells(line)))]
    rows = [sample[at] for at in numbered]
    joined = [quote_numbers(line, marks) for line in rows]
    if joined == rows:
        return False
    split_width, split_rows = _usual_width(rows)
    joined_width, joined_rows = _usual_width(joined)
    if joined_rows < split_rows or (joined_rows == split_rows and joined_width == split_width):
        return False
    names = len(_cells(sample[numbered[0] - 1])) if numbered[0] else 0
    if names in (split_width, joined_width):
        return names == joined_width
    if len(marks) == 1:
        return True
    example = next(line for line, other in zip(rows, joined, strict=True) if line != other)
    raise InputError(
        f"{source}: in {quoted(example)}, a comma with no space after it may be a decimal comma "
        "or a separator. Pass --decimal , if it is the first, or --separator , if the second."
    )


def _cells(line: str) -> list[str]:
    return trimmed(next(csv.reader([line], skipinitialspace=True), []))


def _usual_width(lines: Sequence[str]) -> tuple[int, int]:
    """The most common count of cells, and how many lines have it."""
    return Counter(len(_cells(line)) for line in lines).most_common(1)[0]
