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
from qceptron.learning.spread import Spread, standardised

_INPUT_BITS = (16, 15, 14, 13)
# With fewer fraction bits, a quiet signal's energy would be too coarse to divide by.
_FEWEST_FRAC = 8
_WIDEST_ROOM_BITS = 4
_INPUT_HEADROOM, _WEIGHT_HEADROOM = 1.5, 1.6
# An adapting weight hops between two steps. This is its mean squared error, in steps.
_JITTER = 0.6
# Rounding of this share of the noise adds 0.13 dB.
_HIDDEN_SHARE = 0.03
# The bits that an error has beyond a usual regression's. Only the first steps' errors saturate.
FINER_ERROR_BITS = 3
# Directions in which the inputs vary less than this are never learned.
_WEAKEST = 1e-3
_SIZING_ROWS = 5000
# A block is fitted by itself, so it needs several rows for each weight.
_MOST_BLOCKS, _FEWEST_BLOCKS, _ROWS_PER_WEIGHT = 16, 4, 4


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


def with_format(data: Dataset, spreads: Sequence[Spread], options: Options) -> Options:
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

    exact = max(_FEWEST_FRAC, *(round(math.log2(spread.deviation)) for spread in spreads[:count]))
    rounding = {}
    for bits in [options.input_bits] if options.input_bits else _INPUT_BITS:
        frac = max(0, min(exact, bits - 1 - math.ceil(math.log2(_reach(spreads[:count])))))
        for room in range(max(least, _WIDEST_ROOM_BITS), least - 1, -1):
            of_inputs = np.sum(weights**2, axis=0).max() * 4.0**-frac / 12 * (frac < exact)
            of_weights = energy * 4.0 ** (room + bits - 30) * _JITTER
            rounding[bits, frac, room] = of_inputs + of_weights
    hidden = (form for form in rounding if rounding[form] <= noise * _HIDDEN_SHARE)
    bits, frac, room = next(hidden, min(rounding, key=rounding.__getitem__))
    weight_frac = (options.weight_bits or 30) - 1 - room
    found = {"input_bits": bits, "input_frac": frac, "weight_frac": weight_frac}
    unset: dict[str, Any] = {name: found[name] for name in found if getattr(options, name) is None}
    return replace(options, **unset)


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


def _reach(spreads: Sequence[Spread]) -> float:
    """The scaled inputs' range: room for a louder signal, but not beyond a 16-bit stream's ends."""
    # Once such a stream is centred, its ends may lie a few counts beyond 2^15, and clip harmlessly.
    reaches = (
        min(_INPUT_HEADROOM * one.reach, 2**15 if one.reach < 1.01 * 2**15 else math.inf)
        / one.deviation
        for one in spreads
    )
    return max(2.0, *reaches)


def _to_power_of_two(spread: Spread) -> Spread:
    return replace(spread, deviation=2.0 ** round(math.log2(spread.deviation or 1)))
