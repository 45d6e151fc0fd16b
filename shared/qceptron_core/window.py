"""Turns a stream of readings into features of the latest window, in integers."""

from array import array

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence

    from qceptron_core.hints import Readings

_KINDS = ("mean", "deviation", "range", "difference")
_LENGTH_LIMIT = const(4096)


class Window:
    """Per axis: mean, mean deviation, range, and mean absolute difference between neighbours.

    Means are rounded to nearest. The deviation is taken from the rounded mean, so it is within 1
    of the exact one. Readings beyond ±`limit` are clipped and counted. `push` allocates nothing.
    """

    def __init__(self, axes: "int | Sequence[str]", length: int, hop: "int | None" = None) -> None:
        """`axes` is their number or their names. A window ends every `hop` readings."""
        if isinstance(axes, int) or hasattr(axes, "is_integer"):  # as numpy's whole numbers have
            axes = ["axis%d" % (axis + 1) for axis in range(axes)]  # type: ignore[arg-type]
        length, hop = int(length | 0), int((length if hop is None else hop) | 0)
        if not len(axes) or not 2 <= length <= _LENGTH_LIMIT or hop < 1:
            raise ValueError("a window needs an axis, a hop and 2 to %d readings" % _LENGTH_LIMIT)
        self.names = tuple(axis + "_" + kind for axis in axes for kind in _KINDS)
        self.features = array("i", bytes(4 * len(self.names)))
        # A sum of `length` differences must stay a small int.
        self.limit = (1 << 28) // length
        self.clipped = 0
        self._axes, self._length, self._hop = len(axes), length, hop
        self._ring = array("i", bytes(4 * len(axes) * length))
        self._next = 0
        self._wait = length

    def reset(self) -> None:
        """Forget the readings so far, as after a gap in the stream."""
        self._wait = self._length

    def push(self, reading: "Readings") -> bool:
        """Take a reading per axis. True means that `features` now describes a new window."""
        if len(reading) != self._axes:
            raise ValueError("a reading has %d axes" % self._axes)
        limit = self.limit
        for axis in range(self._axes):
            value = reading[axis]
            if value > limit or value < -limit:
                value = limit if value > 0 else -limit
                self.clipped = min(self.clipped + 1, 1 << 29)
            self._ring[axis * self._length + self._next] = value
        self._next = (self._next + 1) % self._length
        self._wait -= 1
        if self._wait:
            return False
        self._wait = self._hop
        for axis in range(self._axes):
            self._describe(axis)
        return True

    def _describe(self, axis: int) -> None:
        ring, length = self._ring, self._length
        start = axis * length
        end = start + length
        index = start + self._next
        low = high = previous = ring[index]
        total = travel = 0
        for _ in range(length):
            value = ring[index]
            total += value
            travel += abs(value - previous)
            previous = value
            if value < low:
                low = value
            elif value > high:
                high = value
            index = index + 1 if index + 1 < end else start
        mean = (total + (length >> 1)) // length
        distance = 0
        for index in range(start, end):
            distance += abs(ring[index] - mean)
        features = self.features
        features[4 * axis] = mean
        features[4 * axis + 1] = (distance + (length >> 1)) // length
        features[4 * axis + 2] = high - low
        features[4 * axis + 3] = (travel + ((length - 1) >> 1)) // (length - 1)
