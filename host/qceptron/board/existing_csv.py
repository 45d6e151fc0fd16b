"""What must be known of an existing CSV file before rows are appended to it."""

import os
from dataclasses import dataclass
from itertools import chain

from qceptron.data.cells import name_key, parse_number, trimmed
from qceptron.data.reading.body import Body
from qceptron.data.reading.decimals import decimal_marks
from qceptron.data.reading.sheets import read_content, read_sheet, take_head
from qceptron.data.reading.table_shape import find_layout
from qceptron.data.selection import RECORDING_COLUMN, Selection
from qceptron.data.table import unique_names
from qceptron.errors import InputError


@dataclass(frozen=True)
class Heading:
    names: tuple[str, ...]
    has_header: bool
    separator: str
    decimal: str
    encoding: str
    # The highest number in the `recording` column; None without that column or without rows.
    last_recording: int | None


def read_heading(path: str | os.PathLike[str]) -> Heading | None:
    """None for a blank file. Reads past the head only to find the last recording."""
    sheet = read_sheet(*read_content(path), None, None)
    head = take_head(sheet.records)
    if sheet.lines is None or sheet.separator is None:
        raise InputError(f"{sheet.source} is not a CSV file. Record into a new one.")
    if not any(trimmed(cells) for _, cells in head):
        return None
    layout = find_layout(sheet, head, Selection())
    batches = Body(sheet, layout).batches(chain(head, sheet.records))
    first = next(batches, [])
    names = unique_names(layout.names)
    marks = decimal_marks(sheet, first, names)
    keys = [name_key(name) for name in layout.names]
    last_recording = None
    if RECORDING_COLUMN in keys:
        index = keys.index(RECORDING_COLUMN)
        cells = {cells[index] for batch in chain([first], batches) for _, cells in batch}
        numbers = (parse_number(cell, marks[index] or ".") for cell in cells)
        whole = (int(number) for number in numbers if number is not None and number.is_integer())
        last_recording = max(whole, default=None)
    return Heading(
        names=tuple(names),
        has_header=layout.header is not None,
        separator=sheet.separator,
        decimal="," if marks.count(",") > marks.count(".") else ".",
        encoding=sheet.lines.encoding,
        last_recording=last_recording,
    )
