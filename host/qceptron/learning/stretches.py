"""Rows that follow one another in time, and which stretches of them to score on."""

import numpy as np
import pandas as pd

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.columns.path_labels import number_parts
from qceptron.data.dataset import Dataset

# Rows plainly follow one another if a column correlates this well with itself so many rows on.
_LIKENESS, _FAINT_LIKENESS = {1: 0.8, 8: 0.45}, {8: 0.2}
_MOST_ROWS = 20_000
_MOSTLY = 0.9
# A measured target is being swept if an input tracks it, by rank correlation, and it seldom turns.
_TRACKING, _MOST_TURNS, _PARTS = 0.9, 4, 48
_LOCKED = 0.995
# The share of the held-out rows that may lie beyond the range that training sees.
_BEYOND = 0.1
# How many are held out along a sweep, and the share of the training rows that lies past each end.
_STRETCHES, _MARGIN = 5, 0.03
# The rows that are compared on each side of the seam between two recordings.
_SEAM_ROWS = 8


def time_order(data: Dataset, is_stream: bool = False) -> Ints | None:
    """The rows' positions from first to last, or None if their order says nothing."""
    if data.clock is None or data.times is None:
        return np.arange(len(data)) if is_stream or _follow_on(data) else None
    if not data.clock.is_absolute and np.sum(np.diff(data.times) >= 0) >= _MOSTLY * (len(data) - 1):
        return np.arange(len(data))  # it may have started again
    return np.argsort(data.times, kind="stable")


def is_one_log(data: Dataset) -> bool:
    """Whether its recordings are pieces of a log, each taking up where the one before left off."""
    if data.groups is None or (data.clock and data.clock.is_absolute):
        return True
    if data.group_column is None and number_parts(data.files.names or [""]):
        return True
    starts = np.flatnonzero(np.diff(data.groups)) + 1
    pieces = np.split(np.column_stack(data.columns), starts)
    are_takes = len(data.schema.classes[0] if data.schema.classes else "") > 1 and not any(
        np.ptp(piece[:, -1]) for piece in pieces
    )
    if are_takes or len(pieces) < 2 or min(map(len, pieces)) < 2 * _SEAM_ROWS:
        return False
    middles = np.r_[0, starts] + np.array(list(map(len, pieces))) // 2
    seams, within = (_jumps(data, at) for at in (starts, middles))
    return bool((seams <= 4 * within).all())


def _jumps(data: Dataset, rows: Ints) -> Floats:
    """How much each measured column usually changes at such rows."""
    values = data.values if data.schema.classes else np.column_stack(data.columns)
    after = rows[:, None] + np.arange(_SEAM_ROWS)
    changes = np.abs(values[after] - values[after - _SEAM_ROWS])
    return np.asarray(np.median(changes.mean(axis=1), axis=0))


def within_classes(data: Dataset, values: Floats) -> Floats:
    """Less their class's mean, since a table that is sorted by class is no log."""
    labels = data.columns[-1] if data.schema.classes else np.zeros(len(data))
    frame = pd.DataFrame(values)
    return np.asarray(frame - frame.groupby(labels).transform("mean"))


def is_sweep(data: Dataset, order: Ints, held: Ints) -> bool:
    """Whether someone stepped through a range, of which these rows would keep a part untrained."""
    is_held = np.isin(order, held)
    return any(_beyond(one, is_held).sum() > _BEYOND * len(held) for one in _swept(data, order))


def moves_on_purpose(data: Dataset, order: Ints) -> bool:
    """A sweep of measured values may also be a sensor that ages, unless a line explains it all."""
    if not is_sweep(data, order, order[len(data) * 3 // 4 :]):
        return False
    is_stepped = any(map(_is_set, _swept(data, order)))
    return is_stepped or not _wander(_errors(data.take(order)), _FAINT_LIKENESS)


def spread_out(data: Dataset, order: Ints, share: float) -> Ints:
    """Stretches from all along a sweep, but never its extremes."""
    # A fit is worst at its ends, so the outer stretches come close to them.
    margin, place = _MARGIN * (1 - share), (np.arange(len(order)) + 0.5) / len(order)
    starts = np.linspace(margin, 1 - margin - share / _STRETCHES, _STRETCHES)[:, None]
    is_held = np.asarray(((starts <= place) & (place < starts + share / _STRETCHES)).any(axis=0))
    for column in _swept(data, order):
        is_held &= ~_beyond(column, is_held)
    return np.asarray(order[is_held])


def end_of(rows: Ints, order: Ints, share: float) -> Ints:
    """The latest of a class's rows, as whole spells of it if that comes near the share."""
    places = np.flatnonzero(np.isin(order, rows))
    counts = len(rows) - 1 - np.flatnonzero(np.diff(places) > 1)
    wanted = min(round(share * len(rows)), len(rows) - 1)
    near = counts[(counts >= wanted / 2) & (counts <= 2 * wanted)]
    count = near[np.abs(near - wanted).argmin()] if len(near) else wanted
    return np.asarray(order[places[len(places) - count :]])


def _beyond(column: Floats, is_held: Flags) -> Flags:
    kept = column[~is_held]
    return np.asarray(is_held & ((column < kept.min()) | (column > kept.max())))


def _swept(data: Dataset, order: Ints) -> list[Floats]:
    """The columns that were set on purpose, in order. Beside a clock, an input is a sensor."""
    inputs = [one[order] for one in data.values.T]
    swept = [
        column
        for column, given in zip(inputs, data.values.T, strict=True)
        if (data.times is None or np.array_equal(given, data.times)) and _is_set(column)
    ]
    if data.schema.classes or data.targets is None:
        return swept
    every = 1 + len(order) // _MOST_ROWS
    leads = _ranks(data.values[order[::every]])
    for target in data.targets[order].T:
        tracking = np.abs(_ranks(target[::every, None]).T @ leads).max() / len(leads)
        is_steered = tracking >= _TRACKING and _turns(target) <= _MOST_TURNS
        swept += [target] * bool(_is_set(target) or is_steered or tracking >= _LOCKED)
    return swept


def _turns(column: Floats) -> int:
    """How often it changes direction, once noise is averaged away. A drift does so all the time."""
    steps = np.diff([part.mean() for part in np.array_split(column, min(_PARTS, len(column)))])
    return int(np.count_nonzero(np.diff(steps[np.abs(steps) > np.ptp(column) / 100] > 0)))


def _is_set(column: Floats) -> bool:
    """It runs one way, or rests at levels. What a sensor reads wavers."""
    steps = np.diff(column)
    up, down = int(np.sum(steps > 0)), int(np.sum(steps < 0))
    rests = up + down < min(3 * len(np.unique(column)), len(column) / 3)
    return rests or max(up, down) >= _MOSTLY * (up + down)


def _follow_on(data: Dataset) -> bool:
    data = data.take(np.arange(min(len(data), _MOST_ROWS)))
    # A sensor's offset may drift while its inputs jump about.
    return _wander(within_classes(data, _ranks(np.c_[data.values, _errors(data)])))


def _errors(data: Dataset) -> Floats:
    """Of a straight-line fit to each measured target."""
    if data.schema.classes or data.targets is None:
        return np.empty((len(data), 0))
    known = np.c_[np.ones(len(data)), _standardised(data.values)][:, : 1 + len(data) // 4]
    targets = _standardised(data.targets)
    return np.asarray((targets - known @ np.linalg.lstsq(known, targets)[0]).round(9))


def _wander(columns: Floats, likenesses: dict[int, float] = _LIKENESS) -> bool:
    values = _standardised(columns.round(9))
    return any(
        np.sum(values[lag:] * values[:-lag], axis=0).max() / len(values)
        > max(likeness, 4 / np.sqrt(len(values)))
        for lag, likeness in likenesses.items()
    )


def _ranks(values: Floats) -> Floats:
    return _standardised(pd.DataFrame(values).rank().to_numpy())


def _standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    centred = centred / np.where(np.ptp(values, axis=0), np.abs(centred).max(axis=0), np.inf)
    return np.asarray(centred / np.maximum(centred.std(axis=0), 1e-9))
