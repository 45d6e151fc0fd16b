"""Finds the values that a gap sets apart from the rest of their column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.quantiles import lower_quantile

# A tail thins out step by step. A far value is this many times as far out as all that is nearer.
_GAP = 4
# A value that repeats exactly needs less: this many of the finer steps at its end of the column.
_STEPS_APART, _STEPS_AT_AN_END = 20, 12
# A pattern is believed if chance would give it this seldom.
_CHANCE = 1e-3


@dataclass(frozen=True)
class FarValues:
    """Either one value that repeats, or the values between two gaps on one side of a column."""

    rows: Ints
    low: float
    high: float
    # People choose -1, -200, 9999 or 65535 for "no reading", and hardly ever 500.
    looks_like_code: bool = False

    @property
    def repeats(self) -> bool:
        return self.low == self.high and len(self.rows) > 1


def far_values(column: Floats) -> list[FarValues]:
    column = np.ascontiguousarray(column)
    values, counts = np.unique(column, return_counts=True)
    if len(values) < 3:  # a switch
        return []
    gaps = dict(_alone(values, counts))
    gaps |= {-value: gap for value, gap in _alone(-values[::-1], counts[::-1])}
    if not gaps:
        return _beyond_gaps(column, np.arange(len(column)))
    least, most = np.quantile(column[~np.isin(column, list(gaps))], [0.01, 0.99])
    quarter = -(-(len(values) - 1) // 4)
    middle_half = values[-1 - quarter] - values[quarter]
    found = []
    for value, gap in gaps.items():
        conventional = _is_conventional(value, least, most)
        # Real readings pile up at the end of a sensor's range too, just past the others.
        if gap >= middle_half * (0.25 if conventional else 1.5):
            found.append(FarValues(np.flatnonzero(column == value), value, value, conventional))
    others = np.flatnonzero(~np.isin(column, [far.low for far in found]))
    return found + _beyond_gaps(column, others)


def separation(rows: Floats, others: Floats) -> tuple[float, float]:
    """The most deviations between the two means in any column: beyond chance, and in all."""
    from scipy.special import stdtrit

    deviation = np.maximum(others.std(axis=0, ddof=1), 1e-9 * np.abs(rows).max(axis=0) + 1e-300)
    shift = (np.abs(rows.mean(axis=0) - others.mean(axis=0)) / deviation).max()
    error = np.sqrt(1 / len(rows) + 1 / len(others))
    return float(shift + stdtrit(len(others) - 1, _CHANCE / 2 / rows.shape[1]) * error), shift


def _alone(values: Floats, counts: Ints) -> Iterator[tuple[float, float]]:
    """The repeated values that open an ordered list and have no close neighbour, with their gap."""
    steps = np.diff(values[: _STEPS_AT_AN_END + 1])
    needed = _STEPS_APART * lower_quantile(steps, 0.25)
    for at in range(-(-len(steps) // 4)):
        gap = float(steps[max(0, at - 1) : at + 1].min())
        if counts[at] > 1 and gap >= needed:
            yield float(values[at]), gap


def _beyond_gaps(column: Floats, rows: Ints) -> list[FarValues]:
    offsets = column[rows] - lower_quantile(column[rows], 0.5)
    outer = np.sort(np.abs(offsets))[len(rows) // 2 :]
    edges = outer[:-1][(outer[1:] > _GAP * outer[:-1]) & (outer[:-1] > 0)]
    if not len(edges):
        return []
    bands = np.searchsorted(edges, np.abs(offsets)) * np.sign(offsets)
    groups = (rows[bands == band] for band in np.unique(bands[bands != 0]))
    return [FarValues(at, float(column[at].min()), float(column[at].max())) for at in groups]


def _is_conventional(value: float, least: float, most: float) -> bool:
    size = abs(value)
    all_nines = size >= 99 and re.fullmatch(r"9+\.(9+|0)", repr(size))
    end_of_word = any(size in (2**bits - 1, 2**bits) for bits in (15, 16, 31, 32))
    wrong_sign = (value == -1 and least >= 0) or (value <= -99 and least > value / 3)
    return bool(all_nines or end_of_word or wrong_sign or (value == 255 and most < 64))
