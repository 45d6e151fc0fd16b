"""The scaling and number format of an adaptive filter, whose errors may be far below its signal."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset
from qceptron.learning.options import Options
from qceptron.learning.scaling import Range, is_whole
from qceptron.learning.spread import Spread, standardised

_INPUT_BITS = (16, 15, 14, 13)
# Where there are bits to spare, a quiet signal gets this many, to measure its energy finely.
_USUAL_FRAC = 8
_WIDEST_ROOM_BITS = 4
_INPUT_HEADROOM, _WEIGHT_HEADROOM = 1.5, 1.6
# Once a 16-bit stream is centred, its ends may lie a few counts beyond 2^15, and clip harmlessly.
_OFF_CENTRE = 1.01
# An adapting weight hops between two steps. This is its mean squared error, in steps.
_JITTER = 0.6
# Rounding of this share of the noise adds 0.13 dB.
_HIDDEN_SHARE = 0.03
# This share adds 0.5 dB, which is worth paying so that a loud passage does not clip.
_BEARABLE_SHARE = 0.12
# The last rate, times an error of half the target's size.
_GAIN = 1 / 16
# The bits that an error has beyond a usual regression's. Only the first steps' errors saturate.
FINER_ERROR_BITS = 3
# Directions in which the inputs vary less than this are never learned.
_WEAKEST = 1e-3
_SIZING_ROWS = 5000
# A block is fitted by itself, so it needs several rows for each weight.
_MOST_BLOCKS, _FEWEST_BLOCKS, _ROWS_PER_WEIGHT = 16, 4, 4

# The inputs' bits and fraction bits, and the weights' whole bits.
Form = tuple[int, int, int]


def shared_spreads(spreads: Sequence[Spread], lags: int, inputs: int) -> tuple[Spread, ...]:
    """All lags of an axis scale alike, and by a power of two, which loses no bit of a reading."""
    axes = [
        replace(
            _to_power_of_two(spreads[axis]),
            low=min(spread.low for spread in spreads[axis : inputs : inputs // lags]),
            high=max(spread.high for spread in spreads[axis : inputs : inputs // lags]),
        )
        for axis in range(inputs // lags)
    ]
    return (*axes * lags, *spreads[inputs:])


def with_format(
    data: Dataset, spreads: Sequence[Spread], wanted: Sequence[Range | None], options: Options
) -> Options:
    """Fills in the roomiest format whose rounding is lost in the noise, or else the most precise.

    A net input uses only the top 31 - `input_bits` bits of a weight, so the two share their bits.
    """
    assert data.targets is not None
    count = len(data.schema.features)
    every = len(data) // max(_SIZING_ROWS, 2 * _FEWEST_BLOCKS * _ROWS_PER_WEIGHT * (count + 1)) + 1
    targets = standardised(data.targets[::every], spreads[count:])
    inputs = np.c_[np.ones(len(targets)), standardised(data.values[::every], spreads[:count])]
    weights, noise = _path_and_noise(inputs, targets)
    energy = np.mean(np.sum(inputs**2, axis=1))
    # A target is scaled by a power of two, and so may come out larger by up to a root of two.
    least = math.ceil(math.log2(max(_WEIGHT_HEADROOM * np.abs(weights).max(), 0.25)))

    spreads, are_whole = spreads[:count], is_whole(data.values[:, : count // (options.lags or 1)])
    exact = max(round(math.log2(spread.deviation)) for spread in spreads)
    exact = exact if are_whole else max(exact, _USUAL_FRAC)
    needed = _range_bits(list(map(_covering, spreads, wanted)))
    hoped = max(needed, _stream_range_bits(spreads)) if are_whole else needed
    rounding: dict[Form, float] = {}
    for bits in [options.input_bits] if options.input_bits else _INPUT_BITS:
        for span in range(hoped, needed - 1, -1):
            frac = max(0, min(max(exact, _USUAL_FRAC), bits - 1 - span))
            # A step's gain saturates at 2^(room - span), so more range must not slow the filter.
            fewest = least if span == needed else max(least, span - int(math.log2(energy / _GAIN)))
            for room in range(max(fewest, _WIDEST_ROOM_BITS), fewest - 1, -1):
                of_inputs = np.sum(weights**2, axis=0).max() * 4.0**-frac / 12 * (frac < exact)
                of_weights = energy * 4.0 ** (room + bits - 30) * _JITTER
                rounding[bits, frac, room] = of_inputs + of_weights
    bits, frac, room = _best(rounding, noise, hoped)
    weight_frac = (options.weight_bits or 30) - 1 - room
    found = {"input_bits": bits, "input_frac": frac, "weight_frac": weight_frac}
    unset: dict[str, Any] = {name: found[name] for name in found if getattr(options, name) is None}
    return replace(options, **unset)


def unheld(
    spreads: Sequence[Spread], wanted: Sequence[Range | None], options: Options
) -> list[Range | None]:
    """The ranges that the format is too narrow for. Only those need their input scaled down."""
    assert options.input_bits is not None and options.input_frac is not None
    limit = _OFF_CENTRE * 2.0 ** (options.input_bits - 1 - options.input_frac)
    return [
        span if _covering(spread, span).reach > limit * spread.deviation else None
        for spread, span in zip(spreads, wanted, strict=True)
    ]


def _path_and_noise(inputs: Floats, targets: Floats) -> tuple[Floats, float]:
    """The weights, a column per block and target, and the least noise that any block leaves.

    One fit of all rows would take a change of the path for noise, and average its weights away.
    """
    count = min(_MOST_BLOCKS, max(1, len(inputs) // (_ROWS_PER_WEIGHT * inputs.shape[1])))
    paths, noises, energies = [], [], []
    for x, y in zip(np.array_split(inputs, count), np.array_split(targets, count), strict=True):
        weights, _, rank, _ = np.linalg.lstsq(x, y, rcond=_WEAKEST)
        paths.append(weights)
        noises.append(np.sum((y - x @ weights) ** 2, axis=0).min() / max(1, len(x) - int(rank)))
        energies.append(np.mean(x[:, 1:] ** 2))
    # The weights of a quiet block are mostly noise.
    is_loud = np.array(energies) >= np.mean(energies) / 2
    return np.hstack(list(compress(paths, is_loud))), float(min(noises))


def _best(rounding: dict[Form, float], noise: float, hoped: int) -> Form:
    """The range of the inputs comes first, up to ±2^`hoped`, and then room for the weights."""
    most = max(noise * _BEARABLE_SHARE, min(rounding.values()))
    spans = {form: min(hoped, form[0] - 1 - form[1]) for form in rounding if rounding[form] <= most}
    widest = [form for form in spans if spans[form] == max(spans.values())]
    hidden = (form for form in widest if rounding[form] <= noise * _HIDDEN_SHARE)
    return next(hidden, min(widest, key=rounding.__getitem__))


def _range_bits(spreads: Sequence[Spread]) -> int:
    """The scaled inputs' range: room for a louder signal, but not beyond a 16-bit stream's ends."""
    reaches = (
        min(_INPUT_HEADROOM * one.reach, 2**15 if one.reach < _OFF_CENTRE * 2**15 else math.inf)
        / one.deviation
        for one in spreads
    )
    return math.ceil(math.log2(max(2.0, *reaches)))


def _covering(spread: Spread, wanted: Range | None) -> Spread:
    ends = (spread.low, spread.high, *(wanted or ()))
    return replace(spread, low=min(ends), high=max(ends))


def _stream_range_bits(spreads: Sequence[Spread]) -> int:
    """The range that holds 16-bit readings, or 0 if their energy could not be measured in it."""
    full = 15 - round(math.log2(min(spread.deviation for spread in spreads)))
    # The step of |x|^2 is the square of the range, times the count of inputs, over 2^28. It must
    # not exceed an input's mean square, which is about 1.
    measurable = (28 - len(spreads).bit_length()) // 2
    return full if full <= measurable else 0


def _to_power_of_two(spread: Spread) -> Spread:
    return replace(spread, deviation=2.0 ** round(math.log2(spread.deviation or 1)))
