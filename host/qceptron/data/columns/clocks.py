"""Recognises a clock among readings over time by its shape, whatever it is called.

In a table of samples this would be wrong: a calibration's input may rise steadily too.
"""

import numpy as np

from qceptron.array_types import Flags, Floats
from qceptron.data.columns.identifiers import MIN_ROWS, MOSTLY, is_steady
from qceptron.data.columns.labels import choose_task, distinct_labels
from qceptron.data.selection import RECORDING_COLUMN, Selection
from qceptron.data.table import Column, Table

# Jitter, or ticks coarser than the readings, even out over this many rows.
_STRIDE = 16


def is_clock(table: Table, column: Column, selection: Selection) -> bool:
    """Whether it never falls within a recording, and rises steadily in nearly all of them."""
    if not (selection.raw or table.file_labels):
        return False
    present: Flags = column.present(False)
    numbers = column.numbers[present]
    falls = np.diff(numbers) < 0
    if falls.sum() > len(numbers) / MIN_ROWS:
        return False
    starts = np.diff(_recording_starts(table, selection).cumsum()[present]) > 0
    if (falls & ~starts).any():
        return False
    runs = [run for run in np.split(numbers, np.flatnonzero(starts) + 1) if len(run) >= MIN_ROWS]
    return bool(runs) and sum(len(run) for run in runs if _ticks(run)) >= MOSTLY * sum(
        map(len, runs)
    )


def _ticks(run: Floats) -> bool:
    return is_steady(run) or (len(run) > 2 * _STRIDE and is_steady(run[::_STRIDE]))


def _recording_starts(table: Table, selection: Selection) -> Flags:
    """After a gap, and where the recording, the group or the class changes."""
    starts = np.diff(table.beats, prepend=0) > 1
    markers = [table.find_option(name) for name in (RECORDING_COLUMN, selection.group) if name]
    target = table.find_option(selection.target[0]) if selection.target else table.columns[-1]
    if (
        target
        and not table.file_labels
        and choose_task([target], target.present(False)) == "classify"
    ):
        markers.append(target)
    for column in filter(None, markers):
        codes = distinct_labels(column, np.ones(len(starts), np.bool_), True).codes
        changes = np.diff(codes, prepend=codes[0]) != 0
        # A column that keeps changing marks no recordings.
        if changes.sum() <= len(changes) / MIN_ROWS:
            starts |= changes
    return starts
