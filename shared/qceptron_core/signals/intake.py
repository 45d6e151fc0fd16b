"""What a window and a delay line share: named axes, and the units of their readings."""

from array import array

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence

    from qceptron_core.hints import Readings

_READING_LIMIT = const(536870912)


class Intake:
    """Turns a stream of readings into a model's samples."""

    length: int
    hop: int
    names: "tuple[str, ...]"
    features: "array[int]"

    def __init__(self, axes: "int | Sequence[str]") -> None:
        if isinstance(axes, int) or hasattr(axes, "is_integer"):  # as numpy's whole numbers have
            axes = ["axis%d" % (axis + 1) for axis in range(axes)]  # type: ignore[arg-type]
        self.axes = tuple(axes)
        self.units = b""

    @property
    def units(self) -> bytes:
        """A float64 for each axis, its value per reading; empty if they are all 1."""
        return self._units

    @units.setter
    def units(self, units: bytes) -> None:
        import struct

        self._units = units
        self._each_unit = struct.unpack("<%dd" % len(self.axes), units) if units else None

    def push(self, reading: "Readings") -> bool:
        """Take a whole reading per axis. True means that `features` now holds a new sample."""
        raise NotImplementedError

    def reset(self) -> None:
        """Forget the readings so far, as after a gap in the stream."""
        raise NotImplementedError

    def push_real(self, values: "Sequence[float]") -> bool:
        """`push` for values in the units of the training file."""
        if len(values) != len(self.axes):
            self.refuse()
        reading = []
        for axis, value in enumerate(values):
            if value - value != 0:
                raise ValueError("%s is not a finite number" % value)
            # No division by 1, as a board's floats hold only 24 bits.
            if self._each_unit and self._each_unit[axis] != 1:
                value /= self._each_unit[axis]
            reading.append(round(max(-2 * _READING_LIMIT, min(2 * _READING_LIMIT, value))))
        return self.push(reading)

    def refuse(self) -> None:
        raise ValueError("a reading has %d axes: %s" % (len(self.axes), ", ".join(self.axes)))
