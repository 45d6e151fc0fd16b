"""What a window and a delay line share: named axes, and the resolution of their readings."""

import struct

from qceptron_core import runtime, units
from qceptron_core.hints import Any, Callable, Readings, Sequence, Values, Words
from qceptron_core.integers import Record, clamp
from qceptron_core.layout import READING_LIMIT
from qceptron_core.model import zeros
from qceptron_core.native.hatch import GIVEN, PUSH, RESULT, TAKE_REAL, drop_real, new_hatch

_BEYOND = READING_LIMIT + 1
_TAKES = "a reading has %d axes: "


class Intake(Record):
    """Turns a stream of readings into a model's samples."""

    axis_count: int
    length: int
    hop: int
    limit: int  # readings beyond this, either way, are clipped
    features: Words
    wait: Words  # the readings until the next sample
    clipped_count: Words
    incoming: Words  # the reading that is being pushed
    names: "tuple[str, ...]"
    advance: "Callable[[Words], bool]"  # each kind has its own
    real: Any = None
    _units = b""

    def __init__(self, kind: str, **fields: Any) -> None:
        """Its axes and its features have been named. `kind` is that of its native code."""
        fields.update(features=zeros(len(self.names)), incoming=zeros(self.axis_count))
        super().__init__(wait=zeros(1), clipped_count=zeros(1), **fields)
        self.hatch = new_hatch(self, runtime.functions.get(kind, ()))
        if runtime.IS_BUILT:  # a board finds an object's own attributes far sooner than its class's
            self.push, self.push_real = self.push, self.push_real  # type: ignore[method-assign]
        self.reset()

    def name_axes(self, axes: "int | Sequence[str]") -> None:
        if isinstance(axes, int) or hasattr(axes, "is_integer"):  # as numpy's whole numbers have
            axes = ["axis%d" % (axis + 1) for axis in range(axes)]  # type: ignore[arg-type]
        self.axes = tuple(axes)
        self.axis_count = len(self.axes)

    @property
    def units(self) -> bytes:
        """A float64 for each axis, which is its resolution; empty if they are all 1."""
        return self._units

    @units.setter
    def units(self, packed: bytes) -> None:
        self._units = packed
        drop_real(self)

    @property
    def clipped(self) -> int:
        """How many readings lay beyond the range."""
        return self.clipped_count[0]

    @clipped.setter
    def clipped(self, count: int) -> None:
        self.clipped_count[0] = count

    def push(self, reading: Readings) -> bool:
        """Take a whole reading for each axis. True means that `features` now holds a new sample."""
        hatch = self.hatch
        hatch[GIVEN] = reading
        return hatch[RESULT] if hatch[PUSH](PUSH, hatch, 0) else self._push_plainly(reading)

    def push_real(self, values: Values) -> bool:
        """`push` for `values` in the units of the training data."""
        hatch = self.hatch
        hatch[GIVEN] = values
        if not hatch[TAKE_REAL](TAKE_REAL, hatch, 0):
            self._take_real(values)
        return hatch[RESULT] if hatch[PUSH](PUSH, hatch, 1) else self.advance(self.incoming)

    def _push_plainly(self, reading: Readings) -> bool:
        if len(reading) != self.axis_count:
            raise ValueError(_TAKES % len(self.axes) + ", ".join(self.axes))
        try:
            for axis in range(self.axis_count):
                self.incoming[axis] = clamp(reading[axis] | 0, -_BEYOND, _BEYOND)
        except TypeError:  # `|` refuses a fraction
            raise TypeError("readings are whole: push_real takes other numbers")
        hatch = self.hatch
        return hatch[RESULT] if hatch[PUSH](PUSH, hatch, 1) else self.advance(self.incoming)

    def _take_real(self, values: Values) -> None:
        if not self.real:
            count = self.axis_count
            each = struct.unpack("<%dd" % count, self._units) if self._units else (1,) * count
            pairs: Any = [(unit, 0) for unit in each]
            self.real = units.Units(
                self.hatch, pairs, self.axes, _TAKES, _BEYOND, readings=self.incoming
            )
        self.real.take(values, 0)

    def reset(self) -> None:
        """Forget the readings so far, as after a gap in the stream."""
        self.wait[0] = self.length


def count_a_clip(intake: Intake) -> None:
    if intake.clipped_count[0] < READING_LIMIT:
        intake.clipped_count[0] += 1
