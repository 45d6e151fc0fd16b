"""Where each column's values lie, unmoved by glitches but with room for rare real events.

The two look alike within one column. What tells them apart is the rest of the row: a real event
goes with an unusual target, and a glitch does not.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qceptron.data.dataset import Dataset, Floats

Flags = NDArray[np.bool_]

# Values this many times as far from the median as nine in ten are do not count towards the scale.
# A regression looks into values half as far off.
_ORDINARY_DISTANCE = 12
# A heavy tail thins out step by step. A glitch lies this many times beyond all that is nearer.
_GLITCH_GAP = 4
_CLIP_DEVIATIONS = 8
# A pattern is believed if chance would give it this seldom.
_CHANCE, _LIKELY = 1e-4, 0.01


@dataclass(frozen=True)
class Spread:
    centre: float
    # The root mean square distance from the centre; 0 for a constant column.
    deviation: float
    # The range of all but the glitches.
    low: float
    high: float
    glitches: int

    @property
    def reach(self) -> float:
        return max(self.high - self.centre, self.centre - self.low)


def survey(data: Dataset, centred: bool) -> tuple[Spread, ...]:
    """For each input, and then each regression target. Uncentred, a centre is zero."""
    assert data.targets is not None
    inputs, targets = list(data.values.T), list(data.targets.T)
    if data.schema.classes:
        return tuple(_of_classifier_input(column, targets, centred) for column in inputs)
    # A failed read often puts one number in every cell of its row, which is no real event.
    sound = ~np.any([_is_sentinel(column) for column in targets], axis=0)
    return tuple(
        _of_regression_column(column, others, sound, centred)
        for columns, others in ((inputs, targets), (targets, inputs))
        for column in columns
    )


def _of_regression_column(
    column: Floats, others: list[Floats], sound: Flags, centred: bool
) -> Spread:
    """One far value can bend a line, so each is either real and scaled for, or a glitch."""
    distance, usual = _distances(column)
    limit = _ORDINARY_DISTANCE / 2 * usual
    far = distance > limit
    if _end_of_tail(distance, limit) > limit:
        # A tail that thins out step by step vouches for itself, unless it is a value or two.
        is_real = far.sum() > 2 or _stand_out(far & sound, others, _LIKELY)
        limit = _end_of_tail(distance, limit) if is_real else limit
        far = distance > limit
    if far.sum() > 1 and _stand_out(far & sound, others, _CHANCE):
        limit = _end_of_real(distance, far)
    return _spread(column, distance, usual, limit, limit, centred)


def _of_classifier_input(column: Floats, labels: list[Floats], centred: bool) -> Spread:
    """Clipping keeps a far value's side, so it loses only the order among far values."""
    distance, usual = _distances(column)
    limit = _ORDINARY_DISTANCE * usual
    spread = _spread(column, distance, usual, limit, _end_of_tail(distance, limit), centred)
    beyond = (column - spread.centre) / (_CLIP_DEVIATIONS * spread.deviation or math.inf)
    for far in (beyond > 1, beyond < -1):
        if far.sum() > 2 and any(_is_sorted_by_class(column[far], of[far]) for of in labels):
            limit = max(limit, _end_of_real(distance, far))
            return _spread(column, distance, usual, limit, limit, centred)
    return spread


def _spread(
    column: Floats, distance: Floats, usual: float, counted: float, kept: float, centred: bool
) -> Spread:
    """Values within the distance `counted` set the scale. Those past `kept` are glitches."""
    ordinary, plausible = column[distance <= counted], column[distance <= kept]
    low, high = float(plausible.min()), float(plausible.max())

    centre = float(np.clip(ordinary.mean(), low, high)) if centred else 0.0
    # Divided by the largest first, so that squares neither overflow nor vanish.
    reach = max(high - centre, centre - low)
    deviation = reach and reach * float(np.sqrt(np.mean(((ordinary - centre) / reach) ** 2)))
    # A sparse column's rare values are its signal, and must not scale past the clip.
    return Spread(centre, max(deviation, usual / 4), low, high, len(column) - len(plausible))


def _distances(column: Floats) -> tuple[Floats, float]:
    """Each value's distance from the median, and the distance that nine in ten are within."""
    distance = np.abs(column - np.quantile(column, 0.5, method="lower"))
    # Most of a sparse column sits on its median, so only the rest can say what is ordinary.
    apart = distance[distance > 0]
    return distance, float(np.quantile(apart, 0.9, method="lower")) if len(apart) else 0.0


def _end_of_tail(distance: Floats, start: float) -> float:
    """The last distance before the first gap past `start`."""
    tail = np.concatenate(
        [[distance[distance <= start].max()], np.sort(distance[distance > start])]
    )
    gaps = np.flatnonzero(tail[1:] > _GLITCH_GAP * tail[:-1])
    return float(tail[gaps[0] if len(gaps) else -1])


def _end_of_real(distance: Floats, real: Flags) -> float:
    """Even among real events there may be a glitch, further off still."""
    return _end_of_tail(distance, float(np.quantile(distance[real], 0.9, method="lower")))


def _is_sentinel(column: Floats) -> Flags:
    distance, usual = _distances(column)
    far = distance > _ORDINARY_DISTANCE * usual
    return far & bool(far.any() and np.ptp(column[far]) == 0)


def _stand_out(rows: Flags, others: list[Floats], chance: float) -> bool:
    """Whether these rows lie in the tails of any other column more than that chance allows."""
    count = int(rows.sum())
    if not count:
        return False
    from scipy.special import gammaincc

    for column in others:
        ordered = np.sort(column)
        at_most = np.searchsorted(ordered, column[rows], "right") / len(column)
        at_least = 1 - np.searchsorted(ordered, column[rows], "left") / len(column)
        # Fisher's method, for the low tail, the high tail, and both.
        for tail in (at_most, at_least, np.minimum(1, 2 * np.minimum(at_most, at_least))):
            if gammaincc(count, -np.log(tail).sum()) < chance:
                return True
    return False


def _is_sorted_by_class(values: Floats, labels: Floats) -> bool:
    """The Kruskal-Wallis test."""
    classes = np.unique(labels, return_inverse=True)[1]
    if np.ptp(values) == 0 or classes.max() == 0:
        return False
    from scipy.special import chdtrc

    ordered = np.sort(values)
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    scores = (ranks - ranks.mean()) / ranks.std(ddof=1)
    statistic = np.sum(np.bincount(classes, scores) ** 2 / np.bincount(classes))
    return bool(chdtrc(classes.max(), statistic) < _CHANCE)
