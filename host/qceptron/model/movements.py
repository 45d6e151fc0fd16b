"""Finds movements with no trigger to go by, from how far the readings change beyond their noise."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.model.windowing import recording_starts

# A level is this share of an axis's usual peak.
SHARE = 0.2
# Noise does not grow with the lag, but a slow movement's change does.
_LAGS = (4, 8, 16, 32, 64, 128)
# Fewer in a recording may be one gesture, such as a double tap.
_REPEATS = 3


class Movement(NamedTuple):
    # With some of the stillness around it.
    rows: range
    # False if it was under way at the stream's start or end.
    is_whole: bool


def changes(readings: Floats, lag: int) -> Floats:
    return np.abs(readings[lag:] - readings[:-lag])


def moving(readings: Floats, lag: int, levels: Floats) -> Ints:
    return np.flatnonzero((changes(readings, lag) > levels).any(axis=1)) + lag


def noise_floors(parts: Sequence[Floats], lag: int) -> tuple[Floats, Floats]:
    """Levels above the stillest moments, and above only what is too quick for a movement."""

    def least_peaks(series: Iterable[Floats], size: int) -> Floats:
        whole = (one[: len(one) // size * size].reshape(-1, size, one.shape[1]) for one in series)
        peaks = np.concatenate([blocks.max(axis=1) for blocks in whole])
        return np.asarray(np.quantile(peaks, 0.1, axis=0)) if len(peaks) else peaks.sum(axis=0)

    # A still sensor also flickers by its last digit.
    steps = np.abs(np.diff(np.concatenate(parts), axis=0))
    digit = np.nan_to_num(np.where(steps > 0, steps, np.inf).min(axis=0), posinf=1)
    bends = (np.abs(np.diff(part, 2, axis=0)) for part in parts)
    quick = np.maximum(1.4 * digit, 2 * least_peaks(bends, 8))
    slow = 2 * least_peaks((changes(part, lag) for part in parts), min(2 * lag + 8, 40))
    return np.maximum(slow, quick), quick


def movements_in(readings: Floats, floor_kind: int = 0) -> list[Movement]:
    """The movements in one stream. `floor_kind` picks one of the `noise_floors`."""
    for lag in (lag for lag in _LAGS if len(readings) > 8 * lag):
        every, floor = changes(readings, lag), noise_floors([readings], lag)[floor_kind]
        peaks = np.sort(every, axis=0)[-max(2 * lag, len(every) // 200)]
        if (peaks > 2 * floor).any():
            return _runs(
                moving(readings, lag, np.maximum(SHARE * peaks, floor)), lag, len(readings)
            )
    return []


def _runs(moves: Ints, lag: int, count: int) -> list[Movement]:
    # Most of the stillness lies between movements, and most of the motion in real ones.
    gaps = np.diff(moves, prepend=0, append=count)
    pause = max(2 * lag, _by_weight(gaps[gaps > 1]) // 3)
    runs = np.split(moves, np.flatnonzero(np.diff(moves) > pause) + 1)
    least = max(lag, _by_weight(np.array([len(run) for run in runs])) // 4)
    edge = min(lag, 16)
    return [
        Movement(
            range(max(0, run[0] - pause // 2), min(run[-1] + pause // 2, count)),
            lag + edge <= run[0] and run[-1] < count - edge,
        )
        for run in runs
        if len(run) > least
    ]


def _by_weight(sizes: Ints) -> int:
    """The size that half of their sum lies in or below."""
    return int(np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf"))


def with_repeats_cut(raw: Dataset) -> Dataset:
    """If most recordings have their gesture several times, each time becomes a take."""
    starts = recording_starts(raw)
    if raw.targets is None or raw.takes is None or len(raw) < 64 * len(starts):
        return raw
    parts = np.split(raw.values, starts[1:])
    counts = [len(movements_in(part)) for part in parts[:: 1 + len(parts) // 40]]
    if np.mean(np.array(counts) >= _REPEATS) <= 0.6:
        return raw
    is_cut = np.zeros(len(raw), np.bool_)
    for start, found in zip(starts, map(movements_in, parts), strict=True):
        pairs = pairwise(movement.rows for movement in found)
        is_cut[[start + (one.stop + other.start) // 2 for one, other in pairs]] = True
    note = f"Cut {raw.source} at {is_cut.sum():,} pauses, as its recordings repeat their gesture."
    return replace(raw, takes=raw.takes + is_cut.cumsum(), notes=(*raw.notes, note))
