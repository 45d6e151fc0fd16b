"""Turns a stream of readings into features of the latest window, in integers."""

from array import array

from qceptron_core.hints import Sequence
from qceptron_core.layout import READING_LIMIT
from qceptron_core.model import zeros
from qceptron_core.runtime import make_room
from qceptron_core.signals import ring
from qceptron_core.signals.band_tables import tables_for
from qceptron_core.signals.state import RANGE_LOW, RANGE_SHIFT, RANGE_WORDS, Rings

_KINDS = ("mean", "deviation", "range", "difference")
_LENGTH_LIMIT = 4096


class Window(Rings):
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

    advance = ring.push

    def __init__(
        self, axes: "int | Sequence[str]", length: int, hop: "int | None" = None, bands: int = 0
    ) -> None:
        self.name_axes(axes)
        count, bands = self.axis_count, int(bands | 0)
        length, hop = int(length | 0), int((length if hop is None else hop) | 0)
        if not count or not 2 <= length <= _LENGTH_LIMIT or not 1 <= hop <= READING_LIMIT:
            raise ValueError("a window needs an axis, a hop and 2 to %d readings" % _LENGTH_LIMIT)
        tables = tables_for(length, bands) if bands else {}
        kinds = _KINDS + tuple("band%d" % (band + 1) for band in range(bands))
        self.names = tuple(axis + "_" + kind for axis in self.axes for kind in kinds)
        if count * length > 256:
            make_room()
        super().__init__(
            "windows",
            length=length,
            hop=hop,
            limit=(1 << 28) // length,  # so that a sum of `length` differences is within 2^30
            ranges=zeros(RANGE_WORDS * count),
            rings=zeros(count * length),
            oldest=zeros(1),
            bands=bands,
            **tables,
        )
        for axis in range(count):
            self.set_scaling(axis, 0, 0)

    def set_scaling(self, axis: int, centre: int, shift: int) -> None:
        """Take `axis` as (reading - centre) >> shift, to bring wide readings within `limit`.

        Raises ValueError if there is no such axis, or if its range would go beyond 2^29.
        """
        fits = 0 <= shift < 29 and abs(centre) + (self.limit << shift) < READING_LIMIT - 1
        if not fits or not 0 <= axis < len(self.axes):
            raise ValueError("the window has no such axis, or that scaling goes beyond 2^29")
        at, reach = RANGE_WORDS * axis, self.limit << shift
        self.ranges[at : at + RANGE_WORDS] = array("i", (centre - reach, 2 * reach, shift))
        self.reset()

    def scaling_of(self, axis: int) -> "tuple[int, int]":
        """The centre and the shift of `axis`."""
        shift = self.ranges[RANGE_WORDS * axis + RANGE_SHIFT]
        return self.ranges[RANGE_WORDS * axis + RANGE_LOW] + (self.limit << shift), shift
