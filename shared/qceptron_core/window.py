"""Turns a stream of readings into features of the latest window, in integers."""

from array import array

from qceptron_core.runtime import const, fastest, make_room
from qceptron_core.signals.intake import Intake

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence

    from qceptron_core.hints import WindowLoops

_KINDS = const(("mean", "deviation", "range", "difference"))
_LENGTH_LIMIT = const(4096)
_READING_LIMIT = const(536870912)

_WAIT = const(4)
_CLIPPED = const(5)
_WINDOW_WORDS = const(10)
_AXIS_WORDS = const(3)

_loops: "WindowLoops" = fastest("window_viper", "window_portable")[1]


class Window(Intake):
    """Turns a stream of raw readings into features: statistics and band energies of the latest.

    Args:
        axes: the number of channels in a reading, or their names.
        length: how many readings a window holds, from 2 to 4,096.
        hop: how many readings come between two samples. The default is the length.
        bands: how many frequency bands each axis has.

    Attributes:
        features, names: the latest sample, and its features' names.
        limit: readings beyond ±limit are clipped and counted.

    Raises:
        ValueError: a size is out of range.
    """

    push = _loops.push  # type: ignore[assignment]

    def __init__(
        self, axes: "int | Sequence[str]", length: int, hop: "int | None" = None, bands: int = 0
    ) -> None:
        super().__init__(axes)
        count = len(self.axes)
        length, hop = int(length | 0), int((length if hop is None else hop) | 0)
        if not count or not 2 <= length <= _LENGTH_LIMIT or not 1 <= hop <= _READING_LIMIT:
            raise ValueError("a window needs an axis, a hop and 2 to %d readings" % _LENGTH_LIMIT)
        self.length, self.hop, self.bands = length, hop, int(bands | 0)
        # A sum of `length` differences must stay a small int.
        self.limit = (1 << 28) // length

        self.spectrum = None
        if self.bands:
            make_room()
            from qceptron_core.signals.band_tables import Bands

            self.spectrum = Bands(length, self.bands)
        kinds = _KINDS + tuple("band%d" % (band + 1) for band in range(self.bands))
        self.names = tuple(axis + "_" + kind for axis in self.axes for kind in kinds)
        self.features = array("i", bytes(4 * len(self.names)))

        ring = _WINDOW_WORDS + _AXIS_WORDS * count
        make_room()
        self.words = array("i", range(ring + count * length))  # `bytes` would need the room twice
        header = count, length, hop, 0, length, 0, ring, self.limit, len(kinds), 0
        self.words[:_WINDOW_WORDS] = array("i", header)
        # Any reading beyond these is clipped, and any between them differs by a small int.
        self.intake = self.words, -_READING_LIMIT, _READING_LIMIT - 1
        for axis in range(count):
            self.set_scaling(axis, 0, 0)

    @property
    def clipped(self) -> int:
        """How many readings lay beyond the range."""
        return self.words[_CLIPPED]

    @clipped.setter
    def clipped(self, count: int) -> None:
        self.words[_CLIPPED] = count

    def set_scaling(self, axis: int, centre: int, shift: int) -> None:
        """Take an axis as (reading - centre) >> shift, to bring wide readings within `limit`."""
        fits = 0 <= shift < 29 and abs(centre) + (self.limit << shift) < _READING_LIMIT - 1
        if not fits or not 0 <= axis < len(self.axes):
            raise ValueError("the window has no such axis, or that scaling goes beyond 2^29")
        at, reach = _WINDOW_WORDS + _AXIS_WORDS * axis, self.limit << shift
        self.words[at : at + _AXIS_WORDS] = array("i", (centre - reach, 2 * reach, shift))
        self.reset()

    def scaling_of(self, axis: int) -> "tuple[int, int]":
        """The centre and the shift."""
        at = _WINDOW_WORDS + _AXIS_WORDS * axis
        shift = self.words[at + 2]
        return self.words[at] + (self.limit << shift), shift

    def reset(self) -> None:
        """Forget the readings so far, as after a gap in the stream."""
        self.words[_WAIT] = self.length

    def describe(self) -> None:
        """Fill `features` from the latest `length` readings."""
        spectrum = self.spectrum
        for axis in range(len(self.axes)):
            _loops.describe(self.words, axis, self.features)
            if spectrum:
                spectrum.measure(self.words, axis, spectrum.plan, spectrum.work, self.features)
