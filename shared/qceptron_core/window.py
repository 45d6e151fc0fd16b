"""Turns a stream of readings into features of the latest window, in integers."""

from array import array

from qceptron_core.hints import Any, Sequence
from qceptron_core.layout import READING_LIMIT
from qceptron_core.model import zeros
from qceptron_core.runtime import make_room
from qceptron_core.signals import ring
from qceptron_core.signals.band_tables import tables_for
from qceptron_core.signals.combs import comb_words, usual_combs
from qceptron_core.signals.state import (
    MOVEMENT_WORDS,
    PATH_SEGMENTS,
    RANGE_LOW,
    RANGE_SHIFT,
    RANGE_WORDS,
    STATISTICS,
    TURN_LAGS,
    Rings,
)

_KINDS = ("mean", "deviation", "range", "difference")
SLICE_LIMIT, MOST_SLICES = 4096, 4
# With more axes, the sums of their motion could wrap.
SHAPE_AXES, FEWEST_POINTS, _MOST_POINTS = 24, 8, 128


class Window(Rings):
    """Turns a stream of raw readings into features of the latest: statistics, bands and shape.

    Args:
        axes: the number of channels in a reading, or their names.
        length: how many readings a window holds, from 2 to 4,096 for each slice.
        hop: how many readings come between two samples. The default is the length.
        bands: how many frequency bands each axis has.
        slices: measure the bands in up to 4 slices of time, as suits a sound.
        shape: True adds the features that tell gestures apart. A list names the combs to use.
        level: give one sample for each movement, in which an axis changes by more than this.
            A list has a level for each axis.
        timing: a movement's lag, least and pause, in readings. The default suits the length.

    Attributes:
        features, names: the latest sample, and its features' names.
        limit: readings beyond ±limit are clipped and counted.

    Raises:
        ValueError: a size is out of range.
    """

    advance = ring.push
    combs: "tuple[int, ...]" = ()
    points = pause = 0
    # The class that stands for no event, if there is one. Only the host's scores use it.
    rest = -1

    def __init__(
        self,
        axes: "int | Sequence[str]",
        length: int,
        hop: "int | None" = None,
        bands: int = 0,
        slices: int = 1,
        shape: "bool | Sequence[int]" = False,
        level: "int | Sequence[int] | None" = None,
        timing: "Sequence[int] | None" = None,
    ) -> None:
        self.name_axes(axes)
        count, bands, slices = self.axis_count, int(bands | 0), int(slices | 0)
        length, hop = int(length | 0), int((length if hop is None else hop) | 0)
        if not 1 <= slices <= (MOST_SLICES if bands > 1 else 1):
            raise ValueError("a window has up to %d slices, of 2 bands or more" % MOST_SLICES)
        if not count or not 2 <= length <= SLICE_LIMIT * slices or not 1 <= hop <= READING_LIMIT:
            raise ValueError("a window needs an axis, a hop and 2 to %d readings" % SLICE_LIMIT)
        fields = tables_for(length // slices, bands) if bands else {}
        kinds = list(_KINDS)
        for at in range(slices):
            kinds += _numbered("slice%d_band" % (at + 1) if slices > 1 else "band", bands)
        names = [axis + "_" + kind for axis in self.axes for kind in kinds]
        if shape:
            fields.update(self._shape(length, shape, names))
        if level is not None:
            fields.update(_trigger(count, length, level, timing))
        self.names = tuple(names)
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
            axis_words=STATISTICS + bands * slices,
            bands=bands,
            slices=slices,
            **fields,
        )
        for axis in range(count):
            self.set_scaling(axis, 0, 0)

    def _shape(self, length: int, combs: Any, names: "list[str]") -> "dict[str, Any]":
        """Also adds its features' names."""
        axes, points, table = self.axes, min(length, _MOST_POINTS), array("i")
        combs = tuple(usual_combs(len(axes)) if combs is True else combs)
        if len(axes) > SHAPE_AXES or length < FEWEST_POINTS or min(combs) < 0:
            raise ValueError("shape takes 8 readings or more, of up to 24 axes")
        for axis in axes:
            names += _numbered(axis + "_path", PATH_SEGMENTS)
        for first in range(len(axes)):
            for second in axes[first + 1 : first - first % 3 + 3]:
                names += _numbered("%s_%s_turn" % (axes[first], second), TURN_LAGS)
        for number in combs:
            names.append("%s_comb%d" % (axes[number % len(axes)], number))
            table.extend(array("i", comb_words(number, len(axes), points)))
        trace = zeros((len(axes) + 1) * points)
        return {
            "combs": combs,
            "points": points,
            "trace": trace,
            "comb_count": len(combs),
            "comb_table": table,
        }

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


def _numbered(name: str, count: int) -> "list[str]":
    return [name + str(at + 1) for at in range(count)]


def _trigger(axes: int, length: int, level: Any, timing: Any) -> "dict[str, Any]":
    levels = list(level) if isinstance(level, (list, tuple)) else [int(level)] * axes
    lag, least, pause = timing or (length // 32 + 1, length // 8 + 2, length // 6 + 1)
    fits = len(levels) == axes and 0 <= min(levels) <= max(levels) <= READING_LIMIT
    if not fits or not 0 < min(lag, least, pause) <= max(lag + pause, least) < length:
        raise ValueError("a trigger needs a level for each axis, and times within the window")
    movement = zeros(MOVEMENT_WORDS)
    return {
        "levels": array("i", levels),
        "lag": lag,
        "least": least,
        "pause": pause,
        "movement": movement,
    }
