"""Parses a long file's plain stretches with pandas, which is five times as quick as line by line.

A stretch is plain if Body would take each of its lines as a sample without a closer look.
"""

import io
import re
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib import NumpyVersion

from qceptron.data.cells import is_number
from qceptron.data.limits import MAX_LINE_CHARS
from qceptron.data.reading.sheets import Sheet
from qceptron.data.reading.table_shape import Layout

# What a log's prefixes, colours and messages have, and comments, and files joined end to end.
_MARKS = (b">", b": ", b"\x1b", b"\0", b"#", b"\xef\xbb\xbf", b"\r")
# Before 3.1, the default may be a bit off what `float` gives.
_EXACT = {"float_precision": "round_trip"} if NumpyVersion(pd.__version__) < "3.1.0" else {}


@dataclass(frozen=True)
class Stretch:
    rows: range
    # An array of floats for a column of numbers, and one of text for any other.
    columns: list[Any]


class Stretches:
    """It is offered each stretch of the file, and keeps those that it takes in `waiting`."""

    def __init__(self, sheet: Sheet, layout: Layout) -> None:
        self._sheet, self._probe = sheet, layout.numeric[0]
        kinds = [float if at in layout.numeric else object for at in range(len(layout.names))]
        self._options: dict[str, Any] = {
            "sep": r"\s+" if sheet.separator == " " else sheet.separator,
            "dtype": dict(enumerate(kinds)),
            "header": None,
            "na_filter": False,
            "skipinitialspace": True,
            **_EXACT,
        }
        self.waiting: deque[Stretch] = deque()
        # A header of numbers would pass for a sample, if it came again.
        header = layout.header
        self.is_usable = not header or not all(
            at < len(header) and is_number(header[at]) for at in layout.numeric
        )

    def take(self, first_row: int, text: str) -> bool:
        """The text is whole lines, with no end to the last."""
        data = text.encode(errors="replace").replace(b"\r\n", b"\n").removesuffix(b"\r") + b"\n"
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        if any(mark in data for mark in _MARKS) or np.diff(ends, prepend=-1).max() > MAX_LINE_CHARS:
            return False
        try:
            table = pd.read_csv(io.BytesIO(data), **self._options)
        except ValueError:
            return False
        if table.shape != (len(ends), len(self._options["dtype"])):
            return False
        columns = [column.to_numpy() for _, column in table.items()]
        ends_empty = columns[-1].dtype == object and not all(map(str.strip, set(columns[-1])))
        # pandas takes a column of nothing but True and False for ones and zeros.
        has_bits = any(c.dtype == float and ((c == 0) | (c == 1)).all() for c in columns)
        if has_bits and re.search(rb"true|false", data.lower()):
            return False
        if ends_empty or not np.isfinite(columns[self._probe]).all():
            return False
        self.waiting.append(Stretch(range(first_row, first_row + len(ends)), columns))
        assert self._sheet.log
        self._sheet.log.count_samples(len(ends))
        return True
