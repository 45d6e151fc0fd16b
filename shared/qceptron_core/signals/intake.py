"""What a window and a delay line share: named axes, and the resolution of their readings."""

import struct

from qceptron_core.hints import Any, Callable, Sequence, Values, Words
from qceptron_core.integers import Record
from qceptron_core.layout import READING_LIMIT
from qceptron_core.model import zeros


class Intake(Record):
    """Turns a stream of readings into a model's samples."""

    axis_count: int
    length: int
    hop: int
    limit: int  # readings beyond this, either way, are clipped
    features: Words
    wait: Words  # the readings until the next sample
    clipped_count: Words
    names: "tuple[str, ...]"
    push: "Callable[..., bool]"  # each kind has its own

    def __init__(self, **fields: Any) -> None:
        """Its axes and its features have been named."""
        super().__init__(
            features=zeros(len(self.names)), wait=zeros(1), clipped_count=zeros(1), **fields
        )
        self.reset()

    def name_axes(self, axes: "int | Sequence[str]") -> None:
        if isinstance(axes, int) or hasattr(axes, "is_integer"):  # as numpy's whole numbers have
            axes = ["axis%d" % (axis + 1) for axis in range(axes)]  # type: ignore[arg-type]
        self.axes, self.units = tuple(axes), b""
        self.axis_count = len(self.axes)

    @property
    def units(self) -> bytes:
        """A float64 for each axis, which is its resolution; empty if they are all 1."""
        return self._units

    @units.setter
    def units(self, units: bytes) -> None:
        self._units = units
        self._each_unit = struct.unpack("<%dd" % len(self.axes), units) if units else None

    @property
    def clipped(self) -> int:
        """How many readings lay beyond the range."""
        return self.clipped_count[0]

    @clipped.setter
    def clipped(self, count: int) -> None:
        self.clipped_count[0] = count

    def push_real(self, values: Values) -> bool:
        """`push` for `values` in the units of the training data."""
        if len(values) != len(self.axes):
            self.refuse()
        reading = []
        for axis, value in enumerate(values):
            if value - value != 0:
                raise ValueError("%s is not a finite number" % value)
            # No division by 1, as a board's floats hold only 24 bits.
            if self._each_unit and self._each_unit[axis] != 1:
                value /= self._each_unit[axis]
            reading.append(round(max(-2 * READING_LIMIT, min(2 * READING_LIMIT, value))))
        return self.push(reading)

    def reset(self) -> None:
        """Forget the readings so far, as after a gap in the stream."""
        self.wait[0] = self.length

    def refuse(self) -> None:
        """Raise the ValueError for a reading with the wrong number of axes."""
        raise ValueError("a reading has %d axes: %s" % (len(self.axes), ", ".join(self.axes)))


def count_a_clip(intake: Intake) -> None:
    if intake.clipped_count[0] < READING_LIMIT:
        intake.clipped_count[0] += 1
