"""Learns from recordings what a movement is: how far the axes move in it, and for how long."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, product

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.errors import InputError
from qceptron.learning.new_framing import framing_for
from qceptron.learning.options import Options
from qceptron.model.framing import Trigger
from qceptron.model.movements import SHARE, changes, moving, noise_floors
from qceptron.model.recordings import REST_NAMES
from qceptron.model.windowing import recording_starts
from qceptron_core.window import FEWEST_POINTS, MOST_SLICES, SLICE_LIMIT

# Without a name that says so, a class is at rest only if it is this much stiller than any other.
_FAR_STILLER = 0.15
# A lag is the first of these shares of a movement at which movements stand clear of the noise.
_LAG_SHARES = (1 / 20, 1 / 10, 1 / 6, 1 / 4)


@dataclass(frozen=True)
class _Levels:
    lag: int
    levels: Floats
    rest: int
    # The readings that move, in each recording that is not of rest; and its class.
    moves: list[Ints]
    labels: Floats
    # The share of those recordings that clear the levels. One that barely does counts half.
    clear_share: float


def learn_trigger(raw: Dataset, options: Options) -> tuple[int, Trigger]:
    """The length of a window that holds one movement, and its trigger, with levels in readings."""
    readings = framing_for(raw, 2, Options(ranges=options.ranges)).readings(raw.values) * 1.0
    parts = np.split(readings, recording_starts(raw)[1:])
    span = float(np.median([len(part) for part in parts]))
    # The lag suits a movement's length, which is not known until there is a lag.
    for _ in range(3):
        found = _clearest(raw, parts, span)
        spans = [one[-1] - one[0] + 1 for one in found.moves if len(one) > found.lag]
        if not spans:
            raise InputError(
                f"--events found no movement in {raw.source} that stands clear of the noise. "
                "Record each with some stillness around it, or use --window auto instead."
            )
        span = float(np.median(spans))
    length, least, pause = _timing(found)
    if options.window not in (None, "auto"):
        length = int(options.window or 0)
    length = min(max(length, FEWEST_POINTS), SLICE_LIMIT * MOST_SLICES)
    lag, least, pause = (min(time, (length - 1) // 2) for time in (found.lag, least, pause))
    levels = tuple(int(min(level, 2**29)) for level in found.levels)
    return length, Trigger(levels, lag, least, pause, found.rest)


def _clearest(raw: Dataset, parts: Sequence[Floats], span: float) -> _Levels:
    """Recordings that never stop show no still moment, and so get the lower floor."""
    tries = []
    for floor, share in product((0, 1), _LAG_SHARES):
        tries.append(_levels_at(raw, parts, max(1, round(share * span)), floor))
        if tries[-1].clear_share >= 0.95:
            break
    return max(tries, key=lambda found: found.clear_share)


def _levels_at(raw: Dataset, parts: Sequence[Floats], lag: int, floor: int) -> _Levels:
    assert raw.targets is not None
    labels = raw.targets[recording_starts(raw), 0] * (len(raw.schema.classes) == 1)
    peaks = np.array([changes(part, lag).max(axis=0, initial=0) for part in parts])
    rest, gentlest = _rest_class(raw, labels, peaks)
    is_rest = labels == rest
    usual = np.maximum(np.median(peaks[~is_rest], axis=0), 1)
    faintest = np.quantile((peaks[~is_rest] / usual).max(axis=1), 0.05)
    wanted = SHARE * min(gentlest, 1.5 * faintest) * usual
    if is_rest.any():
        wanted = np.clip(np.median(peaks[is_rest], axis=0), wanted, 2 * wanted)
    levels = np.maximum(wanted, noise_floors(parts, lag)[floor])
    moves = [moving(parts[at], lag, levels) for at in np.flatnonzero(~is_rest).tolist()]
    is_long = np.array([len(one) > 1.5 * lag for one in moves])
    is_high = (peaks[~is_rest] > 2 * levels).any(axis=1)
    share = float(np.mean(is_long * (1 + is_high)) / 2)
    return _Levels(lag, levels, rest, moves, labels[~is_rest], share)


def _rest_class(raw: Dataset, labels: Floats, peaks: Floats) -> tuple[int, float]:
    """Its index or -1; and how gentle the gentlest other class is, where 1 is usual."""
    if len(classes := np.unique(labels)) < 2:
        return -1, 1.0
    usual = np.array([np.median(peaks[labels == label], axis=0) for label in classes])
    # An axis that never moves is alike in all classes, so it must not count for much.
    strengths = (usual / np.maximum(usual.max(axis=0), 1)) @ _liveliness(usual)
    stillest, other = np.argsort(strengths)[:2]
    is_named = REST_NAMES.fullmatch(raw.schema.classes[0][int(classes[stillest])])
    rest = stillest if is_named or strengths[stillest] < _FAR_STILLER * strengths[other] else -1
    moving = usual[np.arange(len(usual)) != rest]
    gentlest = (moving / np.maximum(np.median(moving, axis=0), 1)).max(axis=1).min()
    return (int(classes[rest]) if rest >= 0 else -1), min(1.0, float(gentlest))


def _liveliness(peaks: Floats) -> Floats:
    return np.asarray(np.log((peaks.max(axis=0) + 1) / (peaks.min(axis=0) + 1)) ** 2)


def _timing(found: _Levels) -> tuple[int, int, int]:
    """The window's length, and a movement's least and its pause. A mere step moves for one lag."""
    lag, is_real = found.lag, np.array([len(one) > found.lag for one in found.moves])
    moves, labels = list(compress(found.moves, is_real)), found.labels[is_real]
    least = max(lag + 1, round(np.quantile([len(one) for one in moves], 0.05) / 2))
    # A twitch before or after a movement is no part of it.
    ends = (min(least, len(one) // 2) // 2 for one in moves)
    cores = [one[end : len(one) - end] for one, end in zip(moves, ends, strict=True)]
    lulls = np.array([np.diff(core).max(initial=1) for core in cores])
    longest = max(np.quantile(lulls[labels == label], 0.9) for label in np.unique(labels))
    pause = max(2 * lag, round(1.5 * longest))
    near = (
        one[(core[0] - least - pause < one) & (one < core[-1] + least + pause)]
        for one, core in zip(moves, cores, strict=True)
    )
    span = np.quantile([np.ptp(one) + 1 for one in near], 0.95)
    return round(1.05 * span) + lag + pause, least, pause
