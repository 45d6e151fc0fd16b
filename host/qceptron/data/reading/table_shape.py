"""Finds the table in the head of a file: its width, its header and its first row."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from qceptron.data.cells import (
    CUT_OFF,
    Record,
    is_comment,
    is_number,
    is_switch,
    is_word,
    name_key,
    tidy,
    trimmed,
)
from qceptron.data.reading.column_names import HeaderSearch
from qceptron.data.reading.sheets import Sheet
from qceptron.data.selection import Selection
from qceptron.data.table import REMARK_NAMES, NoRowsError
from qceptron.data.units import column_unit, is_quantity, split_unit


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
    # Less than the number of names when most rows leave off an empty remark.
    usual_width: int


def find_layout(sheet: Sheet, head: Sequence[Record], selection: Selection) -> Layout:
    filled = [(row, cells) for row, cells in head if trimmed(cells) and cells != CUT_OFF]
    filled = _without_units(filled)
    if not any(any(map(is_number, cells)) for _, cells in filled if not is_comment(cells[0])):
        # A truth table: its switches stand in for the numbers that show where a table is.
        filled = [(row, ["1" if is_switch(c) else c for c in cells]) for row, cells in filled]
    plain = [record for record in filled if not is_comment(record[1][0])]
    if not plain:
        raise NoRowsError(f"{sheet.source} has no rows of data.")
    with_numbers = [(row, cells) for row, cells in plain if any(map(is_number, cells))]
    if not with_numbers:
        names = [tidy(cell) for cell in trimmed(plain[0][1])]
        return Layout(names, plain[0][1], plain[0][0] + 1, [], len(names))

    dense = [cells for _, cells in with_numbers if 3 * sum(map(is_number, cells)) >= len(cells)]
    voters = dense if sheet.separator == " " and len(dense) > 2 else [c for _, c in with_numbers]
    widths = Counter(map(len, voters))
    raw_width = max(widths, key=lambda width: (widths[width], width))
    rows = [(row, cells) for row, cells in with_numbers if len(cells) == raw_width]
    width = max(len(trimmed(cells)) for _, cells in rows)
    numeric = [index for index in range(width) if _mostly_numbers(rows, index)]
    if sheet.names is not None:
        return Layout(sheet.names, None, 1, numeric, len(sheet.names))

    search = HeaderSearch(sheet, selection, filled, rows, numeric, width)
    header = search.find(head)
    if header is None:
        return Layout([""] * width, None, search.first_record()[0], numeric, width)
    names = [tidy(cell) for cell in trimmed(header[1])]
    names += [""] * (width - len(names))
    # A row may end early where the others have only a remark. Otherwise it was cut short.
    needed = raw_width
    for at, name in enumerate(map(name_key, names[raw_width:]), raw_width):
        below = [cells[at] for row, cells in with_numbers if row > header[0] and len(cells) > at]
        is_target = any(below) and name in map(name_key, selection.target or names)
        if name not in ("note", *REMARK_NAMES) and (is_target or any(map(is_number, below))):
            needed = at + 1
    return Layout(names, header[1], header[0] + 1, numeric, min(needed, len(names)))


def _without_units(rows: Sequence[Record]) -> list[Record]:
    """With 2.05 for 2.05lbs in a column of such cells. A name like 410nm above numbers stays."""
    columns = zip_longest(*(cells for _, cells in rows), fillvalue="")
    has_unit = [
        not all(map(is_number, cells))
        and column_unit([cell for cell in cells if is_quantity(cell)])
        for cells in columns
    ]
    return [
        (row, [split_unit(cell)[0] if has_unit[at] else cell for at, cell in enumerate(cells)])
        for row, cells in rows
    ]


def _mostly_numbers(rows: Sequence[Record], index: int) -> bool:
    numbers = sum(is_number(cells[index]) for _, cells in rows)
    if 2 * numbers > len(rows):
        return True
    return numbers > 0 and numbers >= sum(is_word(cells[index]) for _, cells in rows)
