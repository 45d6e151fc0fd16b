"""Chooses how each column becomes whole readings, and how the board scales those."""

import math
from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Floats
from qceptron.learning.spread import Spread
from qceptron_core.layout import READING_LIMIT, WORD_LIMIT

Range = tuple[float, float]

_READINGS_PER_DEVIATION = 2048


@dataclass(frozen=True)
class ColumnScaling:
    """value = origin + unit * reading, and scaled = (reading - centre) * multiplier / 2^shift."""

    unit: float
    origin: float
    centre: int
    multiplier: int
    shift: int

    def scaled(self, values: Floats) -> Floats:
        """Neither rounded nor clipped."""
        readings = (values - self.origin) / self.unit
        return np.asarray((readings - self.centre) * self.multiplier / 2.0**self.shift)


def is_whole(column: Floats) -> bool:
    return all(np.all(part == np.rint(part)) for part in (column[:64], column))


def standardising(
    column: Floats, spread: Spread, wanted: Range | None, frac: int, bits: int
) -> ColumnScaling:
    """Scale an input so that its deviation is 1, or less if that is needed to hold `wanted`."""
    deviation = deviation_of(spread)
    if wanted:
        room = (2 ** (bits - 1) - 1) / 2**frac
        deviation = max(deviation, 1.25 * _reach(spread.centre, wanted) / room)
    unit, origin = _unit_and_origin(column, spread, deviation, wanted)
    factor = 2**frac * unit / deviation
    shift = min(30, max(30 - bits, math.ceil(-math.log2(factor))))
    multiplier = min(max(1, math.floor(factor * 2**shift)), WORD_LIMIT)
    return ColumnScaling(unit, origin, round((spread.centre - origin) / unit), multiplier, shift)


def standardising_target(
    column: Floats, spread: Spread, wanted: Range | None, frac: int
) -> ColumnScaling:
    """Scale a target to a deviation near 1, by a power of two so that the board can undo it."""
    deviation = deviation_of(spread)
    if wanted:
        deviation = max(deviation, _reach(spread.centre, wanted) / 32)
    unit, origin = _unit_and_origin(column, spread, deviation, wanted)
    multiplier, shift = _power_of_two(frac - round(math.log2(deviation / unit)))
    return ColumnScaling(unit, origin, round((spread.centre - origin) / unit), multiplier, shift)


def squeezing_target(span: Range, outputs: Range, frac: int) -> ColumnScaling:
    """Map a target's span onto the middle 80% of an activation's outputs."""
    per_output = (span[1] - span[0] or 1.0) / (0.8 * (outputs[1] - outputs[0]))
    origin = (span[0] + span[1]) / 2 - per_output * (outputs[0] + outputs[1]) / 2
    return ColumnScaling(per_output / 2**frac, origin, 0, 2, 1)


def unscaled(column: Floats, frac: int) -> ColumnScaling:
    """Leave a column's values as they are, at a binary point."""
    if is_whole(column) and np.abs(column).max() <= READING_LIMIT and abs(frac) < 28:
        return ColumnScaling(1.0, 0.0, 0, *_power_of_two(frac))
    return ColumnScaling(2.0**-frac, 0.0, 0, 2, 1)


def deviation_of(spread: Spread) -> float:
    # A constant column scales to zero whatever is chosen. This leaves it room to vary later.
    return spread.deviation or abs(spread.centre) / 16 or 1.0


def _reach(centre: float, span: Range) -> float:
    return max(abs(span[0] - centre), abs(span[1] - centre))


def _unit_and_origin(
    column: Floats, spread: Spread, deviation: float, wanted: Range | None
) -> tuple[float, float]:
    largest = max(abs(spread.low), abs(spread.high), *map(abs, wanted or ()))
    if largest < READING_LIMIT and is_whole(column):
        return 1.0, 0.0
    unit = float(f"1e{math.floor(math.log10(deviation / _READINGS_PER_DEVIATION))}")
    if (largest + 256 * deviation) / unit < READING_LIMIT:
        return unit, 0.0
    return unit, round(spread.centre / (1000 * unit)) * 1000 * unit


def _power_of_two(exponent: int) -> tuple[int, int]:
    shift = min(30, max(1, -exponent))
    return 1 << min(28, max(0, exponent + shift)), shift
