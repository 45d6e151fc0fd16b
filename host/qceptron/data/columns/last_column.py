"""Judges whether the last column of several files holds their labels, or one more sensor."""

import re
from enum import Enum, auto

import numpy as np

from qceptron.data.cells import name_key
from qceptron.data.columns.labels import CLASS_NAMES, choose_task, distinct_labels
from qceptron.data.limits import MAX_OUTPUTS
from qceptron.data.table import Column, Table

# A label lasts for a while. A column that changes on more of its rows than this may be an axis.
_RESTLESS = 0.1
_TARGET_NAME = re.compile("|".join((*CLASS_NAMES, "target")))


class Last(Enum):
    LABEL = auto()
    # A few whole numbers, which a switch or a counter gives as well as a label does.
    EITHER = auto()
    # No label, though it may be a regression's target.
    READING = auto()
    # The only column, or the last of a series such as x, y, z.
    AXIS = auto()


def last_column_kind(table: Table, columns: list[Column]) -> Last:
    if len(columns) == 1:
        return Last.AXIS
    column = columns[-1].switches_as_numbers()
    if _TARGET_NAME.search(name_key(column.name)):
        return Last.LABEL
    if not column.is_numeric or (column.worded and not column.unit):
        if not 1 < len(distinct_labels(columns[-1]).names) <= MAX_OUTPUTS:
            return Last.READING
        return Last.EITHER if column.is_numeric else Last.LABEL
    if _is_next_axis(columns):
        return Last.AXIS
    numbers = column.numbers[present := column.present(False)]
    values = np.unique(numbers)
    if len(values) < 2 or choose_task([column], present) == "regress":
        return Last.READING
    # Like 24, 25 and 26 degrees. Classes are numbered from near 0, or else in wider steps.
    if values[0] > 2 * len(values) and np.ptp(values) < 2 * len(values):
        return Last.READING
    assert table.file_numbers is not None
    changes = np.diff(numbers)[np.diff(table.file_numbers[present]) == 0] != 0
    is_numbering = values[0] in (0, 1) and np.all(np.diff(values) == 1)
    if changes.sum() <= _RESTLESS * len(changes) or is_numbering or values.tolist() == [-1, 1]:
        return Last.EITHER
    return Last.READING


def _is_next_axis(columns: list[Column]) -> bool:
    """As az follows ay, or ch2 follows ch1. A last column called y is often a target."""
    before, last = (name_key(column.name) for column in columns[-2:])
    if not columns[-1].named or last == "y" or len(before) != len(last):
        return False
    return [ord(b) - ord(a) for a, b in zip(before, last, strict=True) if a != b] == [1]
