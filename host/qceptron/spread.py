"""Where a column's ordinary values lie, unmoved by glitches."""

from dataclasses import dataclass

import numpy as np

from qceptron.data.dataset import Floats

# Values this many times as far from the median as nine in ten are do not count towards the scale.
_ORDINARY_DISTANCE = 12
# A heavy tail thins out step by step. A glitch lies this many times beyond all that is nearer.
_GLITCH_GAP = 4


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


def measure(column: Floats, centred: bool = True) -> Spread:
    """The mean and deviation of a column's ordinary values. Uncentred, the centre is zero."""
    distance = np.abs(column - np.quantile(column, 0.5, method="lower"))
    # Most of a sparse column sits on its median, so only the rest can say what is ordinary.
    apart = distance[distance > 0]
    usual = float(np.quantile(apart, 0.9, method="lower")) if len(apart) else 0.0
    is_ordinary = distance <= _ORDINARY_DISTANCE * usual
    ordinary = column[is_ordinary]

    tail = np.concatenate([[distance[is_ordinary].max()], np.sort(distance[~is_ordinary])])
    gaps = np.flatnonzero(tail[1:] > _GLITCH_GAP * tail[:-1])
    plausible = column[distance <= tail[gaps[0]]] if len(gaps) else column
    low, high = float(plausible.min()), float(plausible.max())

    centre = float(np.clip(ordinary.mean(), low, high)) if centred else 0.0
    # Divided by the largest first, so that squares neither overflow nor vanish.
    reach = max(high - centre, centre - low)
    deviation = reach and reach * float(np.sqrt(np.mean(((ordinary - centre) / reach) ** 2)))
    # A sparse column's rare values are its signal, and must not scale past the clip.
    return Spread(centre, max(deviation, usual / 4), low, high, len(column) - len(plausible))
