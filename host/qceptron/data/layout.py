"""Finds the table in the head of a file: its width, its header and its first row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from qceptron.data.cells import is_comment, is_number, is_word, name_key, parse_number, tidy
from qceptron.data.phrases import counted, quoted
from qceptron.data.records import CUT_OFF, Record, Sheet
from qceptron.data.selection import Selection
from qceptron.data.serial_lines import UNIT
from qceptron.errors import InputError

LABEL_NAMES = ("label", "class", "category", "species", "target", "y", "output")
# How far down a header may stand below export details that look like data.
PREAMBLE_ROWS = 30


@dataclass(frozen=True)
class Layout:
    # A name per column, "" where the file gives none.
    names: list[str]
    # The header's cells as they are written, to know it when it is repeated.
    header: list[str] | None
    # The first file row that belongs to the table's body.
    first_row: int
    # The columns that hold numbers in the head of the file.
    numeric: list[int]
    # Less than the number of names when most rows leave off their empty last cells.
    usual_width: int


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that a trailing separator leaves."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def find_layout(sheet: Sheet, head: Sequence[Record], selection: Selection) -> Layout:
    filled = [(row, cells) for row, cells in head if trimmed(cells) and cells is not CUT_OFF]
    plain = [(row, cells) for row, cells in filled if not is_comment(cells[0])]
    if not plain:
        raise InputError(f"{sheet.source} has no rows of data.")
    with_numbers = [(row, cells) for row, cells in plain if any(map(is_number, cells))]
    if not with_numbers:
        names = [tidy(cell) for cell in trimmed(plain[0][1])]
        return Layout(names, plain[0][1], plain[0][0] + 1, [], len(names))

    widths = Counter(len(cells) for _, cells in with_numbers)
    raw_width = max(widths, key=lambda width: (widths[width], width))
    rows = [(row, cells) for row, cells in with_numbers if len(cells) == raw_width]
    width = max(len(trimmed(cells)) for _, cells in rows)
    numeric = [index for index in range(width) if _mostly_numbers(rows, index)]
    if sheet.names is not None:
        return Layout(sheet.names, None, 1, numeric, len(sheet.names))

    start = _first_data_row(plain, numeric, width) or rows[0]
    above = [record for record in filled if record[0] < start[0]]
    header = None
    if selection.header is not False:
        header = _header_above(above, numeric, width) or _header_after_gap(head, numeric, width)
        if header is None and (selection.header or _is_numeric_header(sheet, rows, selection)):
            header = start
        if header is None and above and above[-1][0] == start[0] - 1:
            header = _header_of_other_width(sheet, above[-1], with_numbers, width, raw_width)
    if header is None:
        # A first row that is partly or wholly text is still data if the user says so.
        fitting = [record for record in above if _could_be_data(record[1], width, selection)]
        return Layout([""] * width, None, (fitting or [start])[0][0], numeric, width)
    names = [tidy(cell) for cell in trimmed(header[1])]
    names += [""] * (width - len(names))
    return Layout(names, header[1], header[0] + 1, numeric, min(raw_width, len(names)))


def _mostly_numbers(rows: Sequence[Record], index: int) -> bool:
    numbers = sum(is_number(cells[index]) for _, cells in rows)
    if 2 * numbers > len(rows):
        return True
    return numbers > 0 and numbers >= sum(is_word(cells[index]) for _, cells in rows)


def _could_be_data(cells: list[str], width: int, selection: Selection) -> bool:
    if len(trimmed(cells)) != width or is_comment(cells[0]):
        return False
    return selection.header is False or any(map(is_number, cells))


def _first_data_row(rows: Sequence[Record], numeric: list[int], width: int) -> Record | None:
    for row, cells in rows:
        if len(trimmed(cells)) <= width <= len(cells):
            numbers = sum(is_number(cells[index]) for index in numeric)
            words = sum(is_word(cells[index]) for index in numeric)
            if numbers > words:
                return row, cells
    return None


def _names_columns(cells: list[str], numeric: list[int], width: int) -> bool:
    """Whether a row has the table's width and words over most of its numbers."""
    if len(cells) < width or len(trimmed(cells)) > width + (len(cells) > width and not cells[-1]):
        return False
    words = sum(is_word(cells[index]) for index in numeric)
    numbers = sum(is_number(cells[index]) for index in numeric)
    is_title = width > 1 and len(trimmed(cells)) == 1
    return words > numbers and not is_title and 2 * (words + 1) > len(numeric)


def _header_above(above: Sequence[Record], numeric: list[int], width: int) -> Record | None:
    """The best row of names among titles, group names and units."""
    candidates = [
        (row, cells)
        for row, cells in above
        if not is_comment(cells[0]) and _names_columns(cells, numeric, width)
    ]
    if candidates:
        return max(candidates, key=_header_rank)
    if above and is_comment(above[-1][1][0]):
        # numpy.savetxt writes its header as a comment, and "#" also names a column of row numbers.
        row, (first, *others) = above[-1]
        bare = first.lstrip("#/ ")
        for cells in ([bare, *others], others if not bare else []):
            if width > 1 and len(cells) >= width and _names_columns(cells, numeric, width):
                return row, cells
    return None


def _header_rank(record: Record) -> tuple[bool, int, int]:
    row, cells = record
    names = [name for cell in cells if (name := tidy(cell))]
    is_units = 2 * sum(bool(UNIT.fullmatch(name)) for name in names) > len(names)
    return not is_units, len(set(names)), row


def _header_after_gap(head: Sequence[Record], numeric: list[int], width: int) -> Record | None:
    """A header below export details such as "Rate,100", which a blank row sets apart."""
    for (_, before), (row, cells) in pairwise(head[:PREAMBLE_ROWS]):
        all_words = len(trimmed(cells)) == width and all(map(is_word, trimmed(cells)))
        if not trimmed(before) and all_words and _names_columns(cells, numeric, width):
            return row, cells
    return None


def _is_numeric_header(sheet: Sheet, rows: Sequence[Record], selection: Selection) -> bool:
    """Whether a first row with numbers names the columns, as wavelengths or 0,1,2 can."""
    if len(rows) < 3:
        return False
    row, cells = rows[0]
    below = [other for _, other in rows[1:] if other != cells]
    lone_words = {
        name_key(cell)
        for index, cell in enumerate(cells)
        if is_word(cell) and all(name_key(other[index]) != name_key(cell) for other in below)
    }
    if lone_words & {*LABEL_NAMES, *map(name_key, selection.target)}:
        return True
    numbers = [number for cell in cells if (number := parse_number(cell)) is not None]
    steps = {second - first for first, second in pairwise(numbers)}
    in_digits = all(cell.strip().isdigit() for cell in cells if is_number(cell))
    if len(numbers) < 3 or not in_digits or len(steps) != 1 or min(steps) <= 0:
        return False
    # An even run of whole numbers stands out only above rows that have fractions.
    fractional = sum(any(re.search(r"\d[.,]\d", cell) for cell in other) for other in below)
    if fractional < len(below):
        return False
    if numbers[0] == 0 and steps == {1}:
        return True  # as pandas writes a frame without names
    raise InputError(
        f"{sheet.source}, row {row}: these evenly spaced numbers may be column names or data. "
        "Pass --header or --no-header."
    )


def _header_of_other_width(
    sheet: Sheet, record: Record, data: Sequence[Record], width: int, raw_width: int
) -> Record | None:
    """Judges the text just above the rows when it has more or fewer cells than they do."""
    row, names = record[0], trimmed(record[1])
    if len(names) < 2 or is_comment(names[0]) or any(map(is_number, names)):
        return None
    below = [cells for number, cells in data if number > row]
    if len(names) == width - 1 and _are_row_names([cells[0] for cells in below]):
        return row, ["", *names]  # as R writes a table
    if width < len(names) <= max(raw_width, *(len(cells) for cells in below)):
        return row, names
    if 2 * len(names) < width:
        return None
    raise InputError(
        f"{sheet.source}, row {row}: {quoted((sheet.separator or ',').join(names))} has "
        f"{counted(len(names), 'name')}, but the rows below have {counted(width, 'cell')}. "
        "Give each column one name, and quote cells that hold the separator or a decimal comma. "
        "If the line is not a header, pass --no-header; if the split is wrong, --separator."
    )


def _are_row_names(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells) and all(
        cell.strip().isdigit() or is_word(cell) for cell in cells
    )
