"""A table's numbers without rounding.

A value is taken as the shortest decimal that reads back as its float. That is the number in the
file, for up to 15 significant digits: (0.1, 0.2, 0.3) lie on a line there, but not in binary.
"""

import math
from collections.abc import Iterable
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qceptron.array_types import Floats

# Python's own integers, which never overflow.
Wholes = NDArray[Any]

_FLOAT_DIGITS = Context(prec=17)
_SAFE_DIGITS = 15


def decimal_of(value: float) -> Fraction:
    return Fraction(repr(float(value)))


def to_digits(value: Fraction, digits: int) -> Fraction:
    return Fraction(Context(prec=digits).divide(value.numerator, value.denominator))


def over_one_denominator(values: Iterable[Fraction]) -> tuple[Wholes, int]:
    values = list(values)
    denominator = math.lcm(*(value.denominator for value in values))
    return np.array([int(value * denominator) for value in values], dtype=object), denominator


def whole_column(column: Floats) -> tuple[Wholes, int]:
    """The column times a power of ten that makes it whole, and that power."""
    for places in range(_SAFE_DIGITS + 1):
        scaled = np.rint(column * 10.0**places)
        if np.abs(scaled).max() >= 10.0**_SAFE_DIGITS:
            break
        if np.array_equal(scaled / 10.0**places, column):
            return scaled.astype(np.int64).astype(object), 10**places
    places = max(0, _FLOAT_DIGITS.prec - math.floor(math.log10(np.abs(column[column != 0]).min())))
    wholes = [int(Decimal(repr(value)).scaleb(places, _FLOAT_DIGITS)) for value in column.tolist()]
    common = math.gcd(10**places, *wholes)
    return np.array(wholes, dtype=object) // common, 10**places // common


class Points:
    """Rows after a column of ones, if there is a bias: exactly, and standardised for solvers."""

    def __init__(self, values: Floats, bias: bool) -> None:
        self.bias = bias
        self.values = np.column_stack([np.ones(len(values))] * bias + [values])
        # Centring would move a plane that must pass through the origin.
        self.centres = np.zeros(self.values.shape[1])
        if bias:
            self.centres[1:] = np.where(np.ptp(values, axis=0) > 0, values.mean(axis=0), values[0])
        centred = self.values - self.centres
        peaks = np.abs(centred).max(axis=0)
        peaks[peaks == 0] = 1
        self.spreads = peaks * np.sqrt(np.mean((centred / peaks) ** 2, axis=0))
        self.spreads[self.spreads == 0] = 1
        self.standard: Floats = centred / self.spreads

    @cached_property
    def exact(self) -> tuple[Wholes, list[int]]:
        """Whole numbers, and what each column was multiplied by to make them."""
        columns, scales = zip(*map(whole_column, self.values.T), strict=True)
        return np.column_stack(columns), list(scales)

    def in_own_units(self, standard: Floats, digits: int) -> list[Fraction]:
        """Weights for standardised rows, as short decimals that apply to the rows themselves."""
        weights = [
            to_digits(Fraction(weight) / Fraction(spread), digits)
            for weight, spread in zip(standard.tolist(), self.spreads.tolist(), strict=True)
        ]
        if self.bias:
            shift = sum(w * decimal_of(c) for w, c in zip(weights, self.centres, strict=True))
            weights[0] = to_digits(weights[0] - shift, digits)
        return weights
