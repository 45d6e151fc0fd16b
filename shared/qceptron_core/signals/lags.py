"""A delay line's readings."""

from qceptron_core.hints import Readings, Sequence, Words
from qceptron_core.integers import clamp, whole
from qceptron_core.layout import READING_LIMIT
from qceptron_core.model import zeros
from qceptron_core.signals.intake import Intake, count_a_clip

_MOST_FEATURES = 1024


class Lags(Intake):
    """Its features are every axis of the newest reading, then of the one before, and so on."""

    incoming: Words

    def __init__(self, axes: "int | Sequence[str]", lags: int) -> None:
        self.name_axes(axes)
        count, lags = self.axis_count, int(lags | 0)
        if not count or not 1 <= count * lags <= _MOST_FEATURES:
            raise ValueError("a delay line holds 1 to %d readings in all" % _MOST_FEATURES)
        self.names = tuple("%s_lag%d" % (axis, lag) for lag in range(lags) for axis in self.axes)
        super().__init__(length=lags, hop=1, limit=READING_LIMIT, incoming=zeros(count))


def push(self: Lags, reading: Readings) -> bool:
    """Take a whole reading for each axis. True means that `features` now holds a sample."""
    axes, features = self.axis_count, self.features
    if len(reading) != axes:
        self.refuse()
    for axis in range(axes):
        value = whole(reading[axis])
        self.incoming[axis] = clamp(value, -READING_LIMIT, READING_LIMIT)
        if self.incoming[axis] != value:
            count_a_clip(self)
    last = axes * self.length - 1
    for older in range(last + 1 - axes):
        features[last - older] = features[last - axes - older]
    for axis in range(axes):
        features[axis] = self.incoming[axis]
    if self.wait[0] > 1:
        self.wait[0] -= 1
        return False
    return True
