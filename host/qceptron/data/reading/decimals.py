"""Whether each column writes its fractions with a point or a comma."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from qceptron.data.cells import Record, is_number, parse_number
from qceptron.data.phrases import quoted
from qceptron.data.reading.sheets import Sheet, take_head
from qceptron.data.units import split_unit
from qceptron.errors import InputError

_SPACED = re.compile(r" *[-+]?\d+(?: [-+]?\d+)+ *")


def proven_mark(cells: Iterable[str]) -> str | None:
    """The mark of most cells that can be read only one way: 0,5 or 12.25, but not 1,234."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if "." in cell or "," in cell:
            readings = [mark for mark in ".," if parse_number(cell, mark) is not None]
            if len(readings) == 1:
                votes[readings[0]] += 1
    return votes.most_common(1)[0][0] if votes else None


def decimal_marks(sheet: Sheet, rows: Sequence[Record], names: Sequence[str]) -> list[str | None]:
    """A mark per column: its own evidence, else the other columns'. None where none is written."""
    rows = take_head(iter(rows))
    columns = [[split_unit(cells[index])[0] for _, cells in rows] for index in range(len(names))]
    marks = [proven_mark(cells) for cells in columns]
    proven = set(marks) - {None}
    for index, cells in enumerate(columns):
        if marks[index] is not None:
            continue
        is_spaced = cells and all(map(_SPACED.fullmatch, cells))
        if is_spaced and sheet.separator != ";" and "," not in proven:
            raise InputError(
                f"{sheet.source}: {quoted(cells[0])} may be several readings or one number. Put "
                "the same separator between all cells, or pass --decimal . if it is one number."
            )
        two_way = [cell for cell in cells if ("." in cell or "," in cell) and is_number(cell)]
        if not two_way:
            continue
        # 987 beside 1.234 suggests thousands, in a spreadsheet that uses semicolons or tabs.
        has_hundreds = any(re.fullmatch(r"[ -]*\d{3} *", cell) for cell in cells)
        may_group = sheet.separator in (";", "\t") and has_hundreds
        if len(proven) == 1 and (proven == {"."} or "," in two_way[0]):
            marks[index] = next(iter(proven))
        elif "." in two_way[0] and proven == {","} and has_hundreds:
            marks[index] = ","
        elif "." in two_way[0] and "," not in proven and not may_group:
            marks[index] = "."
        else:
            row = rows[cells.index(two_way[0])][0]
            raise InputError(
                f"{sheet.source}, row {row}, column {quoted(names[index])}: "
                f"{quoted(two_way[0])} may have a decimal mark or a thousands mark. "
                "Name the decimal mark with --decimal . or --decimal ,"
            )
    return marks
