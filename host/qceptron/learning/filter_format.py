"""The scaling and number format of an adaptive filter, whose errors may be far below its signal."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qceptron.array_types import Floats
from qceptron.learning.spread import Spread

_BITS = 16
# With fewer fraction bits, a quiet signal's energy would be too coarse to divide by.
_FEWEST_FRAC = 8
# The bits that an error has beyond a usual regression's. Only the first steps' errors saturate.
FINER_ERROR_BITS = 3
_WIDEST_ROOM = 16
_SIZING_ROWS = 5000


def shared_spreads(spreads: Sequence[Spread], lags: int, inputs: int) -> tuple[Spread, ...]:
    """All lags of an axis scale alike, and by a power of two, which loses no bit of a reading."""
    axes = [
        replace(
            spreads[axis],
            deviation=2.0 ** round(math.log2(spreads[axis].deviation or 1)),
            low=min(spread.low for spread in spreads[axis : inputs : inputs // lags]),
            high=max(spread.high for spread in spreads[axis : inputs : inputs // lags]),
        )
        for axis in range(inputs // lags)
    ]
    return (*axes * lags, *spreads[inputs:])


def input_format(spreads: Sequence[Spread], bits: int | None) -> tuple[int, int]:
    """Bits and fraction bits: as many as keep whole readings exact, if the peaks then still fit."""
    bits = bits or _BITS
    exact = max(_FEWEST_FRAC, *(round(math.log2(spread.deviation)) for spread in spreads))
    # The ends of a 16-bit stream may lie a few counts beyond, once it is centred.
    peak = max(spread.reach / spread.deviation for spread in spreads) * 0.99
    fitting = bits - 1 - math.ceil(math.log2(max(2, peak)))
    # Readings that are rounded anyway keep a bit in hand for a louder signal.
    return bits, max(0, exact if exact <= fitting else fitting - (exact > fitting + 1))


def weight_room(inputs: Floats, targets: Floats, input_bits: int, usual: float) -> float:
    """As much room as leaves the weights' rounding 12 dB below the error of least squares.

    A net input uses only the top 31 - `input_bits` bits of a weight. `usual` is four times the
    largest weight.
    """
    every = max(1, len(inputs) // _SIZING_ROWS)
    inputs, targets = inputs[::every], targets[::every]
    misses = targets - inputs @ np.linalg.lstsq(inputs, targets)[0]
    noise, energy = np.sqrt(np.mean(misses**2, axis=0).min()), np.mean(np.sum(inputs**2, axis=1))
    step = noise / 4 * math.sqrt(12 / (energy or 1))
    affordable = 2.0 ** math.floor(math.log2(step * 2 ** (30 - input_bits) or 2.0**-30))
    return max(min(affordable, max(usual, _WIDEST_ROOM)), 0.3 * usual)
