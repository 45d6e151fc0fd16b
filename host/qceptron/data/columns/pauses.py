"""Ends a run of raw readings where the file's clock jumps."""

from dataclasses import replace

import numpy as np

from qceptron.array_types import Flags, Floats
from qceptron.data.columns.clocks import is_clock
from qceptron.data.columns.identifiers import identifier_kind
from qceptron.data.phrases import counted, listed_rows, quoted
from qceptron.data.selection import Selection
from qceptron.data.table import Table

# In usual steps of the clock: far more than jitter or a busy moment gives.
_PAUSE = 100
# More frequent jumps are those of readings that arrive, and are stamped, in bursts.
_FEWEST_ROWS_APART = 64


def with_pauses(table: Table, selection: Selection) -> Table:
    if not selection.raw or table.from_arrays:
        return table
    for at, column in enumerate(table.columns):
        is_time = (
            column.number_count > 1
            and column.is_numeric
            and (
                (selection.time and column is table.find_option(selection.time))
                or identifier_kind(column, at == 0, table.has_header) == "a timestamp"
                or is_clock(table, column, selection)
            )
        )
        if is_time and (pauses := _pauses(column.numbers, np.diff(table.beats) == 1)).any():
            note = (
                f"Ended a run of readings at {counted(int(pauses.sum()), 'jump')} in "
                f"{quoted(column.name)} ({listed_rows(table.places(pauses))})."
            )
            return replace(table, beats=table.beats + pauses.cumsum(), notes=(*table.notes, note))
    return table


def _pauses(times: Floats, follows: Flags) -> Flags:
    """Which rows come after a pause. `follows` leaves out those that already begin a run."""
    steps = np.where(follows, np.abs(np.diff(times)), 0)
    ticks = steps[steps > 0]
    pauses = np.r_[False, steps > _PAUSE * (np.median(ticks) if len(ticks) else np.inf)]
    return np.asarray(
        pauses & (pauses.sum() * _FEWEST_ROWS_APART < len(times) - _FEWEST_ROWS_APART)
    )
