"""Gives a model the latest readings of a stream, which makes it an adaptive filter."""

from array import array

from qceptron_core.runtime import WHOLE, const
from qceptron_core.signals.intake import Intake

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence

    from qceptron_core.hints import Readings

_READING_LIMIT = const(536870912)
_MOST_FEATURES = const(1024)


class DelayLine(Intake):
    """Makes a sample of the latest readings themselves, for an adaptive filter.

    Args:
        axes: the number of channels in a reading, or their names.
        lags: how many readings a sample holds.

    Attributes:
        features, names: every axis of the newest reading, then of the one before, and so on.
        clipped: how many readings lay beyond ±2^29.

    Raises:
        ValueError: a sample would have over 1,024 features.
    """

    def __init__(self, axes: "int | Sequence[str]", lags: int) -> None:
        super().__init__(axes)
        count, lags = len(self.axes), int(lags | 0)
        if not count or not 1 <= count * lags <= _MOST_FEATURES:
            raise ValueError("a delay line holds 1 to %d readings in all" % _MOST_FEATURES)
        self.length, self.hop, self.limit, self.clipped = lags, 1, _READING_LIMIT, 0
        self.names = tuple("%s_lag%d" % (axis, lag) for lag in range(lags) for axis in self.axes)
        self.features = array("i", bytes(4 * count * lags))
        # The next features are built apart, since a board's copies must not overlap.
        self._next = memoryview(array("i", self.features))
        self._whole = memoryview(self.features)
        self._kept, self._moved = self._whole[: count * (lags - 1)], self._next[count:]
        self.reset()

    def reset(self) -> None:
        self._wait = self.length

    def push(self, reading: "Readings") -> bool:
        if len(reading) != len(self.axes):
            self.refuse()
        for axis in range(len(reading)):
            value = reading[axis]
            if value > _READING_LIMIT or value < -_READING_LIMIT:
                value = _READING_LIMIT if value > 0 else -_READING_LIMIT
                self.clipped = min(self.clipped + 1, _READING_LIMIT)
            self._next[axis] = value
        self._moved[WHOLE] = self._kept
        self._whole[WHOLE] = self._next
        if self._wait > 1:
            self._wait -= 1
            return False
        return True
