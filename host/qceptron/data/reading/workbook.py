"""The cells of an .xlsx workbook, as the text that a CSV export would hold."""

import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from qceptron.data.cells import Record, is_switch
from qceptron.data.phrases import quoted
from qceptron.errors import InputError

ZIP_SIGNATURE = b"PK\x03\x04"
HEAD_ROWS = 1000


def workbook_rows(stream: BinaryIO, source: str, notes: list[str]) -> Iterator[Record]:
    """The rows of the first visible sheet that holds a digit or a switch, padded to one width."""
    import openpyxl  # slow to import, and most files are text

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs record a wrong size
            rows = (
                ["" if value is None else str(value) for value in values]
                for values in sheet.iter_rows(values_only=True)
            )
            head = list(islice(rows, HEAD_ROWS))
            if not any(c[-1:].isdigit() or is_switch(c) for cells in head[1:] for c in cells):
                continue
            if len(sheets) > 1:
                notes.append(f"Read sheet {quoted(sheet.title)}, the first with numbers.")
            width = max(map(len, head))
            for row, cells in enumerate(chain(head, rows), 1):
                yield row, cells + [""] * (width - len(cells))
            return
    except Exception as error:  # openpyxl passes on whatever zipfile and the XML parser raise
        raise InputError(
            f"{source} is not a readable .xlsx workbook. Unpack it, or save it as CSV."
        ) from error
