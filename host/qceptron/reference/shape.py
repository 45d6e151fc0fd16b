"""A window's shape features and its events, from the definitions of docs/design.md.

Those settle every rounding, so the bound is 0. The 64-bit sums here cannot wrap.
"""

from itertools import combinations

import numpy as np

from qceptron.array_types import Ints
from qceptron.model.framing import Trigger

_POINTS, _SEGMENTS = 128, 8


def shape_features(windows: Ints, combs: tuple[int, ...]) -> Ints:
    """`windows` are by window, axis and reading."""
    trace = _trace(windows)
    return np.column_stack([_path(trace), *_turns(trace), *(_comb(trace, one) for one in combs)])


def _triples(axes: int) -> list[range]:
    return [range(first, min(first + 3, axes)) for first in range(0, axes, 3)]


def _trace(windows: Ints) -> Ints:
    length = windows.shape[2]
    points = min(length, _POINTS)
    size = -(-length // points)
    centred = windows - (windows.sum(axis=2, keepdims=True) + length // 2) // length
    deviations = (np.abs(centred).sum(axis=2, keepdims=True) + length // 2) // length
    scales = deviations + 1
    for triple in _triples(windows.shape[1]):
        scales[:, triple] += deviations[:, triple].sum(axis=1, keepdims=True) // len(triple)
    starts = np.arange(points) * (4096 * (length - size) // (points - 1)) // 4096
    sums = np.lib.stride_tricks.sliding_window_view(centred, size, axis=2)[:, :, starts].sum(axis=3)
    coarse = 2 ** np.maximum(np.frexp(size * scales)[1] - 12, 0)
    reach = size * scales // coarse * 8
    return np.asarray(np.clip(sums // coarse, -reach, reach) * (2**29 // reach) // 2**19)


def _path(trace: Ints) -> Ints:
    points = trace.shape[2]
    motion, places = np.abs(np.diff(trace)).sum(axis=1), np.arange(1, points)
    weight = motion.sum(axis=1, keepdims=True) // 8 + 1
    centre = (motion @ places)[:, None] // weight
    spread = (motion * np.abs(places - (centre + 4) // 8)).sum(axis=1, keepdims=True) // weight
    edges = (2 * centre + (np.arange(_SEGMENTS + 1) - 4) * spread) // 16
    starts = np.clip(edges[:, :-1], 0, points - 1)
    ends = np.clip(edges[:, 1:], starts + 1, points)
    inside = (starts[..., None] <= np.arange(points)) & (np.arange(points) < ends[..., None])
    means = np.einsum("wap,wsp->was", trace, inside) // (ends - starts)[:, None]
    return np.asarray(means.reshape(len(trace), -1))


def _turns(trace: Ints) -> list[Ints]:
    points, found = trace.shape[2], []
    for triple in _triples(trace.shape[1]):
        for first, second in combinations(triple, 2):
            for lag in np.arange(-2, 3) * max(1, points // 16):
                places = np.arange(points)
                places = places[(places + lag >= 0) & (places + lag < points)]
                products = trace[:, first, places] * trace[:, second, places + lag]
                found.append(products.sum(axis=1) // 128)
    return found


def _comb(trace: Ints, number: int) -> Ints:
    state, draws, (_, axes, points) = number * 2654435761, [], trace.shape
    for _ in range(11):
        state = (1664525 * state + 1013904223) % 2**32
        draws.append(state // 2**16)
    width = max(4, points * (64 + draws[0] % 64) // 170 // 2 ** (draws[1] % 4))
    taps = np.array(draws[2:8]) % (width + 1)
    places = (taps - taps.min())[:, None] + np.arange(points - np.ptp(taps))
    values = np.einsum("wtp,t->wp", trace[:, number % axes][:, places], [1, -1] * 3)
    over = values - (draws[8] % 513 - 256) // 2 ** (draws[9] % 3)
    return np.asarray((np.maximum(over, 0) if draws[10] % 2 else over > 0).sum(axis=1))


def events_of(readings: Ints, trigger: Trigger, length: int) -> list[tuple[int, int]]:
    """In a stream that follows a reset: each event's last reading, and how many it has."""
    lag, events = trigger.lag, []
    moves = lag + np.flatnonzero((abs(readings[lag:] - readings[:-lag]) > trigger.levels).any(1))
    for run in np.split(moves, np.flatnonzero(np.diff(moves) > trigger.pause) + 1):
        if len(run) >= trigger.least:
            start = run[0] - lag
            end = min(run[-1] + trigger.pause, max(start + length - 1, run[trigger.least - 1]))
            events.append((int(end), int(min(end + 1 - start, length))))
    return events
