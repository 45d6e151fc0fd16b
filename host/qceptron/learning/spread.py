"""Where each column's values lie, for choosing its scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset
from qceptron.data.far.gaps import separation
from qceptron.data.quantiles import lower_quantile

# A classifier's scale is set by the values within this many times the usual distance.
_ORDINARY_DISTANCE = 12
_CLIP_DEVIATIONS = 8
_BESIDE_LEVELS = 4


@dataclass(frozen=True)
class Spread:
    centre: float
    # The root mean square distance from the centre; 0 for a constant column.
    deviation: float
    low: float
    high: float

    @property
    def reach(self) -> float:
        return max(self.high - self.centre, self.centre - self.low)


def survey(data: Dataset, centred: bool) -> tuple[Spread, ...]:
    """For each input, and then each regression target. Uncentred, a centre is zero."""
    assert data.targets is not None
    if not data.schema.classes:
        return tuple(
            spread_of(column, centred) for column in map(np.ascontiguousarray, data.columns)
        )
    surveyed = [
        _for_classes(column, data.targets, centred)
        for column in map(np.ascontiguousarray, data.values.T)
    ]
    # A few rows of a far level could be told apart by chance in any column, which is quicker to
    # learn than the large bias that the level needs. So the other columns are scaled down.
    shrink = _BESIDE_LEVELS if any(has_levels for _, has_levels in surveyed) else 1
    return tuple(
        spread if has_levels else replace(spread, deviation=shrink * spread.deviation)
        for spread, has_levels in surveyed
    )


def standardised(values: Floats, spreads: Sequence[Spread]) -> Floats:
    """Roughly the columns as a scaling model will see them."""
    centre, deviation, low, high = np.array([[*vars(spread).values()] for spread in spreads]).T
    return np.asarray((np.clip(values, low, high) - centre) / np.where(deviation, deviation, 1.0))


def spread_of(values: Floats, centred: bool = True, least: float = 0.0) -> Spread:
    low, high = float(values.min()), float(values.max())
    centre = float(np.clip(values.mean(), low, high)) if centred else 0.0
    # Divided by the largest first, so that squares neither overflow nor vanish.
    reach = max(high - centre, centre - low)
    deviation = reach and reach * float(np.sqrt(np.mean(((values - centre) / reach) ** 2)))
    return Spread(centre, max(deviation, least), low, high)


def _for_classes(column: Floats, labels: Floats, centred: bool) -> tuple[Spread, bool]:
    """Far values clip, which keeps their side, unless classes lie at levels among them."""
    distance = np.abs(column - lower_quantile(column, 0.5))
    # Most of a sparse column sits on its median, so only the rest can say what is usual. Its rare
    # values are its signal, and must not scale past the clip.
    apart = distance[distance > 0]
    usual = lower_quantile(apart, 0.9) if len(apart) else 0.0
    spread = spread_of(column[distance <= _ORDINARY_DISTANCE * usual], centred, usual / 4)

    beyond = (column - spread.centre) / (_CLIP_DEVIATIONS * spread.deviation or np.inf)
    needed = [
        level
        for far in (beyond > 1, beyond < -1)
        if np.count_nonzero(far) > 3  # two classes of two rows
        for of in labels.T
        for level in _levels(distance[far], of[far])
    ]
    if not needed:
        return spread, False
    reach = max(_ORDINARY_DISTANCE * usual, 2 * max(needed))
    return spread_of(column[distance <= reach], centred, max(needed) / (_CLIP_DEVIATIONS - 1)), True


def _levels(distance: Floats, labels: Floats) -> list[float]:
    """The median distance of each class whose far values lie clearly beyond another class's."""
    groups = (distance[labels == label] for label in np.unique(labels))
    sound = [group[group <= 2 * np.median(group), None] for group in groups]
    return [
        float(max(np.median(one), np.median(other)))
        for one, other in combinations((group for group in sound if len(group) > 1), 2)
        if min(separation(one, other)[0], separation(other, one)[0]) > 0
    ]
