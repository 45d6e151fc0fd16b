"""Learns from recordings what a movement is: how far the axes move in it, and for how long."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.errors import InputError
from qceptron.learning.new_framing import framing_for
from qceptron.learning.options import Options
from qceptron.model.framing import Trigger
from qceptron.model.windowing import recording_numbers
from qceptron_core.window import FEWEST_POINTS, MOST_SLICES, SLICE_LIMIT

_REST_NAMES = re.compile(
    r"(?i).*(idle|rest|still|none|nothing|no.?(motion|move|gesture)|noise|silen|background"
    r"|stationary|static|negative).*"
)
# Without such a name, a class is at rest only if it is this much stiller than any other.
_FAR_STILLER = 0.15
# A level is this share of an axis's usual peak.
_SHARE = 0.2
_LAGS_A_MOVEMENT = 20
_NO_MOVEMENT = "--events found no movement in {}. Leave it out, or record a movement at a time."


def learn_trigger(raw: Dataset, options: Options) -> tuple[int, Trigger]:
    """The length of a window that holds one movement, and its trigger, with levels in readings."""
    readings = framing_for(raw, 2, Options(ranges=options.ranges)).readings(raw.values) * 1.0
    starts = np.flatnonzero(np.diff(recording_numbers(raw), prepend=-1))
    parts = np.split(readings, starts[1:])
    span = float(np.median([len(part) for part in parts]))
    # The lag suits a movement's length, which is not known until there is a lag.
    for _ in range(3):
        lag = max(1, round(span / _LAGS_A_MOVEMENT))
        peaks = np.array([_changes(part, lag).max(axis=0, initial=0) for part in parts])
        labels = raw.targets[starts, 0] if raw.schema.classes and raw.targets is not None else None
        rest, gentlest = _rest_class(raw, labels, peaks)
        is_rest = np.full(len(parts), False) if labels is None else labels == rest
        wanted = _SHARE * gentlest * np.median(peaks[~is_rest], axis=0)
        if is_rest.any():
            wanted = np.clip(np.median(peaks[is_rest], axis=0), wanted, 2 * wanted)
        levels = _above_noise(wanted, parts, lag, peaks[~is_rest])
        moves = [
            _moving(part, lag, levels) for part, no in zip(parts, is_rest, strict=True) if not no
        ]
        if not (moves := [found for found in moves if len(found) > lag]):
            raise InputError(_NO_MOVEMENT.format(raw.source))
        span = float(np.median([found[-1] - found[0] + 1 for found in moves]))
    length, least, pause = _timing(moves, lag)
    if options.window not in (None, "auto"):
        length = int(options.window or 0)
    length = min(max(length, FEWEST_POINTS), SLICE_LIMIT * MOST_SLICES)
    lag, least, pause = (min(time, (length - 1) // 2) for time in (lag, least, pause))
    return length, Trigger(tuple(int(min(one, 2**29)) for one in levels), lag, least, pause, rest)


def movements_in(readings: Floats) -> list[range]:
    """The rows of each movement in one stream, with some of the stillness around it."""
    lag = 4
    if len(readings) <= 4 * lag:
        return []
    wanted = _SHARE * np.quantile(_changes(readings, lag), 0.99, axis=0)
    moves = _moving(readings, lag, np.maximum(wanted, 1.5 * _noise_floors([readings], lag)[0]))
    if len(moves) <= lag:
        return []
    # Most of the stillness lies between movements, and most of the motion in real ones.
    gaps = np.diff(moves, prepend=0, append=len(readings))
    pause = max(2 * lag, min(_by_weight(gaps[gaps > 1]) // 3, len(moves) // 2))
    runs = np.split(moves, np.flatnonzero(np.diff(moves) > pause) + 1)
    least = max(lag, _by_weight(np.array([len(run) for run in runs])) // 4)
    spans = ((run[0] - pause // 2, run[-1] + pause // 2) for run in runs if len(run) > least)
    return [range(max(0, start), min(end, len(readings))) for start, end in spans]


def _by_weight(sizes: Ints) -> int:
    """The size that half of their sum lies in or below."""
    return int(np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf"))


def _changes(readings: Floats, lag: int) -> Floats:
    return np.abs(readings[lag:] - readings[:-lag])


def _moving(readings: Floats, lag: int, levels: Floats) -> Ints:
    return np.flatnonzero((_changes(readings, lag) > levels).any(axis=1)) + lag


def _rest_class(raw: Dataset, labels: Floats | None, peaks: Floats) -> tuple[int, float]:
    """Its index or -1; and how gentle the gentlest other class is, where 1 is usual."""
    if labels is None or len(classes := np.unique(labels)) < 2 or len(raw.schema.classes) > 1:
        return -1, 1.0
    usual = np.array([np.median(peaks[labels == label], axis=0) for label in classes])
    # An axis that never moves is alike in all classes, so it must not count for much.
    strengths = (usual / np.maximum(usual.max(axis=0), 1)) @ _liveliness(usual)
    stillest, other = np.argsort(strengths)[:2]
    is_named = _REST_NAMES.fullmatch(raw.schema.classes[0][int(classes[stillest])])
    rest = stillest if is_named or strengths[stillest] < _FAR_STILLER * strengths[other] else -1
    moving = usual[np.arange(len(usual)) != rest]
    gentlest = (moving / np.maximum(np.median(moving, axis=0), 1)).max(axis=1).min()
    return (int(classes[rest]) if rest >= 0 else -1), min(1.0, float(gentlest))


def _liveliness(peaks: Floats) -> Floats:
    return np.asarray(np.log((peaks.max(axis=0) + 1) / (peaks.min(axis=0) + 1)) ** 2)


def _above_noise(wanted: Floats, parts: Sequence[Floats], lag: int, peaks: Floats) -> Floats:
    """A recording that never stops shows no noise, so a floor counts only if movements clear it."""
    for floor in _noise_floors(parts, lag):
        if np.mean((peaks > 1.5 * np.maximum(wanted, floor)).any(axis=1)) >= 0.9:
            return np.maximum(wanted, floor)
    return wanted


def _noise_floors(parts: Sequence[Floats], lag: int) -> list[Floats]:
    """From the stillest moments, and then only from what is too quick for a movement."""
    size = 2 * lag + 8

    def least_peaks(series: Iterable[Floats]) -> Floats:
        whole = (one[: len(one) // size * size].reshape(-1, size, one.shape[1]) for one in series)
        peaks = np.concatenate([blocks.max(axis=1) for blocks in whole])
        return np.asarray(np.quantile(peaks, 0.1, axis=0)) if len(peaks) else peaks.sum(axis=0)

    # A still sensor also flickers by its last digit.
    steps = np.abs(np.diff(np.concatenate(parts), axis=0))
    digit = np.nan_to_num(np.where(steps > 0, steps, np.inf).min(axis=0), posinf=1)
    quick = np.maximum(digit, least_peaks(np.abs(np.diff(part, 2, axis=0)) for part in parts))
    slow = least_peaks(_changes(part, lag) for part in parts)
    return [np.maximum(2 * slow, 1.5 * quick), 1.5 * quick]


def _timing(moves: Sequence[Ints], lag: int) -> tuple[int, int, int]:
    """The window's length, and a movement's least and its pause. A mere step moves for one lag."""
    least = max(lag + 1, round(np.quantile([len(found) for found in moves], 0.05) / 2))
    # A twitch before or after a movement is no part of it.
    ends = (max(0, min(least, len(found) // 2) // 2) for found in moves)
    cores = [found[end : len(found) - end] for found, end in zip(moves, ends, strict=True)]
    gaps = [np.diff(core).max(initial=1) for core in cores]
    pause = max(2 * lag, round(1.25 * np.quantile(gaps, 0.95)))
    span = np.quantile([found[-1] - found[0] + 1 for found in moves], 0.95)
    return round(1.05 * span) + lag + pause, least, pause
