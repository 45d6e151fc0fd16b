"""Finds the rows' times, and ends a run of raw readings where they jump."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from qceptron.array_types import Flags, Floats
from qceptron.data.columns.identifiers import MIN_ROWS, MOSTLY, is_steady
from qceptron.data.columns.labels import distinct_labels
from qceptron.data.columns.times import column_times, is_time, tick_of
from qceptron.data.dataset import Clock
from qceptron.data.phrases import counted, listed_rows, quoted
from qceptron.data.selection import RECORDING_COLUMN, Selection
from qceptron.data.table import Column, Table
from qceptron.errors import InputError

# Jitter, or ticks coarser than the readings, even out over this many rows.
_STRIDE = 16
# In usual steps of the clock: far more than jitter or a busy moment gives.
_PAUSE = 100
# More frequent jumps are those of readings that arrive, and are stamped, in bursts.
_FEWEST_ROWS_APART = 64


def with_clock(table: Table, selection: Selection) -> Table:
    """With the times of the column that --time names, or else of the finest clock there is."""
    if named := selection.time and table.find_option(selection.time):
        clock, times = Clock(named.name, *tick_of(named)[:2], True), column_times(table, named)
    elif found := _clocks(table, selection):
        clock, times = max(found, key=lambda pair: len(np.unique(pair[1])))
    else:
        return table
    table = replace(table, clock=clock, times=times)
    steps = np.where(np.diff(table.beats) == 1, np.abs(np.diff(times)), 0)
    pauses = np.r_[False, steps > _PAUSE * np.median(steps[steps > 0] if steps.any() else 0)]
    if not (selection.raw and 0 < pauses.sum() < len(times) / _FEWEST_ROWS_APART - 1):
        return table
    note = (
        f"Split the readings at {counted(int(pauses.sum()), 'jump')} in "
        f"{quoted(clock.name)} ({listed_rows(table.places(pauses))})."
    )
    return replace(table.split_at(pauses), notes=(*table.notes, note))


def _clocks(table: Table, selection: Selection) -> list[tuple[Clock, Floats]]:
    found = [] if table.stamps is None else [(Clock("the stamps", 1, False, False), table.stamps)]
    targets = table.columns if table.from_arrays else list(map(table.find_option, selection.target))
    for column in (column for column in table.columns if column not in targets):
        if is_time(column, column is table.columns[0]) or is_clock(table, column, selection):
            with suppress(InputError):  # nobody asked for this column, so it need not be readable
                times = column_times(table, column)
                known = np.flatnonzero(~np.isnan(times))
                filled = np.interp(np.arange(len(times)), known, times[known])
                found.append((Clock(column.name, *tick_of(column)), filled))
    return [(clock, times) for clock, times in found if len(np.unique(times)) >= MIN_ROWS]


def is_clock(table: Table, column: Column, selection: Selection) -> bool:
    """Whether it never falls within a recording, and rises steadily in nearly all of them.

    In a table of samples that shows nothing: a calibration's input may rise steadily too.
    """
    if not (selection.raw or table.file_labels) or not column.is_numeric:
        return False
    numbers = column.numbers[present := column.present(False)]
    if (falls := np.diff(numbers) < 0).sum() > len(numbers) / MIN_ROWS:
        return False
    starts = np.diff(_recording_starts(table, selection).cumsum()[present]) > 0
    if (falls & ~starts).any():
        return False
    runs = [run for run in np.split(numbers, np.flatnonzero(starts) + 1) if len(run) >= MIN_ROWS]
    return sum(map(len, filter(_ticks, runs))) > MOSTLY * sum(map(len, runs))


def _ticks(run: Floats) -> bool:
    return is_steady(run) or (len(run) > 2 * _STRIDE and is_steady(run[::_STRIDE]))


def _recording_starts(table: Table, selection: Selection) -> Flags:
    """After a gap, and where the recording, the group or the class changes."""
    starts = np.diff(table.beats, prepend=0) > 1
    names = (RECORDING_COLUMN, selection.group, *(selection.target or [table.columns[-1].name]))
    for column in filter(None, (table.find_option(name) for name in names if name)):
        changes = np.diff(distinct_labels(column).codes, prepend=-1) != 0
        # A column that keeps changing marks no recordings.
        starts |= changes & (changes.sum() <= len(changes) / MIN_ROWS)
    return starts
