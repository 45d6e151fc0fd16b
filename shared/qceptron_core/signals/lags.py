"""A delay line's readings."""

from qceptron_core.hints import Sequence, Words
from qceptron_core.integers import clamp
from qceptron_core.layout import READING_LIMIT
from qceptron_core.signals.intake import Intake, count_a_clip

_MOST_FEATURES = 1024


class Lags(Intake):
    """Its features are every axis of the newest reading, then of the one before, and so on."""

    def __init__(self, axes: "int | Sequence[str]", lags: int) -> None:
        self.name_axes(axes)
        count, lags = self.axis_count, int(lags | 0)
        if not count or not 1 <= count * lags <= _MOST_FEATURES:
            raise ValueError("a delay line holds 1 to %d readings in all" % _MOST_FEATURES)
        self.names = tuple("%s_lag%d" % (axis, lag) for lag in range(lags) for axis in self.axes)
        super().__init__("lags", length=lags, hop=1, limit=READING_LIMIT)


def push(line: Lags, reading: Words) -> bool:
    """Take a whole reading for each axis. True means that `features` now holds a sample."""
    axes, features = line.axis_count, line.features
    for axis in range(axes):
        newer = clamp(reading[axis], -READING_LIMIT, READING_LIMIT)
        if newer != reading[axis]:
            count_a_clip(line)
        for lag in range(line.length):
            older = features[lag * axes + axis]
            features[lag * axes + axis] = newer
            newer = older
    if line.wait[0] > 1:
        line.wait[0] -= 1
        return False
    return True
