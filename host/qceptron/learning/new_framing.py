"""Makes the window or the delay line that was asked for, with units that suit the readings."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.cells import name_key
from qceptron.data.dataset import Dataset
from qceptron.data.limits import MAX_INPUTS, LimitError
from qceptron.errors import InputError
from qceptron.learning.options import Options
from qceptron.learning.scaling import Range, is_whole
from qceptron.model.framing import Axis, Framing, Trigger
from qceptron.model.windowing import Stream
from qceptron_core.signals.band_tables import most_bands
from qceptron_core.signals.combs import usual_combs
from qceptron_core.signals.state import STATISTICS
from qceptron_core.window import FEWEST_POINTS, MOST_SLICES, SHAPE_AXES, SLICE_LIMIT

_USUAL_BANDS = 16
# Readings may later stray this many times as far as they did in training.
_HEADROOM = 4
# A board's floats hold this many steps with bits to spare.
_REAL_STEPS = 2**19
_STEADY_SHARE = 0.1
_LARGEST_READING = 2**27
_LARGEST_OF_16_BITS = 65535


def framing_for(
    raw: Dataset, length: int, options: Options, trigger: Trigger | None = None
) -> Framing:
    """`length` is the window's, or the number of lags. A trigger's levels are in readings."""
    count, has_shape = len(raw.schema.features), options.features == "shape"
    slices = MOST_SLICES if options.features == "slices" else 1
    if length > SLICE_LIMIT * slices:
        raise LimitError(f"a window of {length:,} is over {SLICE_LIMIT:,}: see --features slices")
    if has_shape and (length < FEWEST_POINTS or count > SHAPE_AXES):
        raise InputError(
            f"--features shape takes {FEWEST_POINTS} readings or more, of up to {SHAPE_AXES} axes"
        )
    bands, most = None if options.lags else options.bands, most_bands(length // slices)
    if bands is None and not options.lags:
        room = (MAX_INPUTS // count - STATISTICS) // slices
        bands = 0 if has_shape else max(0, min(_USUAL_BANDS, most, room))
    if bands and bands > most:
        raise InputError(f"a window of {length} has at most {most} --bands")
    if slices > 1 and (bands or 0) < 2:
        raise InputError("--features slices needs 2 --bands or more, and a window of 16 or more")
    wanted = {name_key(name): span for name, span in options.ranges.items()}
    limit = None if bands is None else 2**28 // length
    axes = tuple(
        _axis(raw.source, name, column, wanted.get(name_key(name)), limit)
        for name, column in zip(raw.schema.features, raw.values.T, strict=True)
    )
    hop = 1 if bands is None else length if trigger else options.hop or length // 2
    if trigger:
        levels = (level >> axis.shift for level, axis in zip(trigger.levels, axes, strict=True))
        trigger = replace(trigger, levels=tuple(levels))
    combs = tuple(usual_combs(count)) * has_shape
    framing = Framing(axes, length, hop, bands, slices, combs, trigger)
    inputs = count * (length if bands is None else STATISTICS + bands * slices)
    if has_shape and inputs <= MAX_INPUTS:
        inputs = len(framing.build().names)
    if inputs > MAX_INPUTS:
        raise LimitError(
            f"{count} axes would give {inputs:,} features, over the limit of {MAX_INPUTS:,} "
            f"inputs. Use fewer {'--lags' if bands is None else '--bands'}, or --drop some axes."
        )
    return framing


def least_deviations(samples: Dataset) -> Floats:
    """The smallest deviation that a classifier scales each of a window's features by.

    One that hardly varied in training is mostly noise. Scaled up like the rest, it would swamp them
    as soon as a load or a mounting moved it.
    """
    values, names = samples.values, samples.schema.features
    kinds = np.array([name.rpartition("_")[2].rstrip("0123456789") for name in names])
    least = _STEADY_SHARE * np.abs(values).mean(axis=0)
    # A mean has no size of its own, so it goes by the deviation.
    least[kinds == "mean"] = least[kinds == "deviation"]
    if "path" in kinds:  # a movement's pose, and an axis that it hardly uses, matter little
        for kind in ("deviation", "range", "difference", "mean"):
            own = least[kinds == ("deviation" if kind == "mean" else kind)]
            most = np.repeat(np.maximum.reduceat(own, range(0, len(own), 3)), 3)[: len(own)]
            least[kinds == kind] = most / (_STEADY_SHARE if kind == "mean" else 1)
    for pooled in (kinds == kind for kind in ("band", "path", "turn") if kind in kinds):
        least[pooled] = np.sqrt(values[:, pooled].var(axis=0).mean())
    return np.asarray(least)


def ranges_of_features(stream: Stream, options: Options) -> Mapping[str, Range]:
    """The --range options for the samples. A window holds an axis's range itself; lags need it."""
    axes = [name_key(axis.name) for axis in stream.framing.axes]
    ranges = {}
    for name, (low, high) in options.ranges.items():
        if name_key(name) not in axes:
            ranges[name] = low, high
        elif stream.framing.bands is None:
            at = axes.index(name_key(name))
            unit, lags = stream.framing.axes[at].unit, stream.samples.schema.features
            ranges |= dict.fromkeys(lags[at :: len(axes)], (low / unit, high / unit))
    return ranges


def _axis(source: str, name: str, column: Floats, wanted: Range | None, limit: int | None) -> Axis:
    """Whole values are their own readings. `limit` is the largest reading that a window holds."""
    ends = np.r_[column.min(), column.max(), wanted or ()]
    peak, unit = float(np.abs(ends).max()), 1.0
    if peak > _LARGEST_READING or not is_whole(column):
        finest = max(np.ptp(ends) / 2 / _REAL_STEPS, peak / _LARGEST_READING)
        if not 1e-29 < finest < 1e29:
            raise InputError(
                f"{source}, column {name!r}: {peak:g} is too large or too small to scale"
            )
        unit = float(f"1e{math.ceil(math.log10(finest))}")
    peak /= unit
    # Any window holds every reading of a 16-bit sensor.
    if limit is None or _HEADROOM * peak <= limit or (unit == 1 and peak <= _LARGEST_OF_16_BITS):
        return Axis(name, unit)
    reach = _HEADROOM * np.ptp(ends) / 2 / unit
    shift = min(max(0, math.ceil(math.log2(reach / limit or 1))), (2**28 // limit).bit_length() - 1)
    return Axis(name, unit, round((ends.min() + ends.max()) / 2 / unit), shift)
