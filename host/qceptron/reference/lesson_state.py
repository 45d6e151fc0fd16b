"""What a lesson changes before its steps, in floats, with how far the integers may lie from it."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.model.precision import WORD_LIMIT
from qceptron.reference.blueprint import Blueprint
from qceptron.reference.profile import Profile

READING_LIMIT, FINEST = 2**29, 2**27
# In steps of a probe: 1 as the weights see it, and the largest mean.
ONE, _MEAN_LIMIT = 256, 2048
_MOST_COUNTED = 4096


@dataclass(frozen=True)
class Snapshot:
    table: Ints
    # The words of the weights that see the inputs, a row per unit, bias first.
    weights: Ints
    profile: Profile
    steps: int


class LessonState:
    """The profile follows every change of scaling, and so do the weights if they are settled."""

    def __init__(self, blueprint: Blueprint, start: Snapshot, is_settled: bool) -> None:
        self._shape, self._is_settled = blueprint.shape, is_settled
        self.table, self.profile = start.table, deepcopy(start.profile)
        self.weights = start.weights.astype(np.float64)
        self.mean_slack, self.variance_slack = np.zeros((2, *start.profile.means.shape))
        self.weight_slack = np.zeros_like(self.weights)
        self._weight_step = 2 ** (30 - self._shape["weight_bits"])

    @property
    def centres(self) -> Ints:
        return centres_in(self.table)

    @property
    def multipliers(self) -> Ints:
        return self.table[:, 3]

    def reach(self, multipliers: Ints) -> Ints:
        bits = self._shape["input_bits"]
        limit = (2 ** (bits - 1) - 1) << (31 - bits)
        return np.where(multipliers > 1, limit // multipliers, WORD_LIMIT)

    def outside(self, readings: Ints) -> Flags:
        return (readings < self.table[:, 0]) | (readings > self.table[:, 0] + self.table[:, 1])

    def set_table(self, centres: Ints, multipliers: Ints) -> None:
        reach, shift = self.reach(multipliers), 30 - self._shape["input_bits"]
        low, high = within_range(centres - reach), within_range(centres + reach)
        self.table = np.column_stack([low, high - low, centres - low, multipliers, 0 * low + shift])

    def zoom_to(self, multipliers: Ints) -> None:
        """A column that reaches the widest range is centred on 0."""
        profile, zoom = self.profile, multipliers / self.multipliers
        if (zoom == 1).all():
            return
        self.set_table(self.centres, multipliers)
        profile.means = np.clip(profile.means * zoom, -_MEAN_LIMIT, _MEAN_LIMIT)
        profile.variances = np.minimum(profile.variances * zoom**2, 4 * _MEAN_LIMIT**2)
        self.mean_slack = self.mean_slack * zoom + 2**-16
        self.variance_slack = self.variance_slack * zoom**2 + 2**-4
        if self._is_settled:
            self.weights[:, 1:] = saturated(self.weights[:, 1:] / zoom)
            self.weight_slack[:, 1:] = self.weight_slack[:, 1:] / zoom + self._weight_step
        is_widest = (multipliers == 1) & (zoom < 1)
        self.centre_on(self.centres - is_widest * self.centres.clip(-WORD_LIMIT, WORD_LIMIT))

    def centre_on(self, centres: Ints) -> None:
        profile, moves = self.profile, (centres - self.centres) * self.multipliers / 2**19
        if not moves.any():
            return
        self.set_table(centres, self.multipliers)
        moved = profile.means - moves * (profile.counts > 0)[:, None]
        profile.means = np.clip(moved, -_MEAN_LIMIT, _MEAN_LIMIT)
        self.mean_slack += 2**-16
        if self._is_settled:
            step = 2.0 ** (self._shape["input_bits"] - 12 - self._shape["input_frac"])
            weights, terms = self.weights[:, 1:], self.weights[:, 1:] * moves * step
            # A move counts in whole steps, and a weight without its low 12 bits.
            slack = np.abs(weights) + (2**12 + self.weight_slack[:, 1:]) * (np.abs(moves) + 1)
            self.weight_slack[:, 0] += (slack * step + self._weight_step) @ (moves != 0)
            may_saturate = np.abs(self.weights[:, 0]) + np.abs(terms).sum(axis=1) >= WORD_LIMIT / 2
            self.weight_slack[may_saturate, 0] = np.inf
            self.weights[:, 0] += terms.sum(axis=1)

    def distance(self, probe: Floats, label: int) -> Floats:
        """The least and the most that the integers may give."""
        ends = [
            replace(self.profile, variances=self.profile.variances + slack).distance(probe, label)
            for slack in (self.variance_slack, -self.variance_slack)
        ]
        return np.array([ends[0][0] * 0.999, ends[1][1] * 1.001])

    def take_in(self, probe: Floats, label: int) -> None:
        means, variances = self.profile.means[label], self.profile.variances[label]
        count = self.profile.counts[label] = min(self.profile.counts[label] + 1, _MOST_COUNTED)
        gap = probe - means
        means += gap / count
        variances += (gap * (probe - means) - variances) / count
        # Each gap is rounded to a quarter step before the two are multiplied.
        error = 0.125 + 2 * self.mean_slack[label] + 2**-16
        self.variance_slack[label] += 2**-4 + (2 * np.abs(gap) + error) * error / count
        self.mean_slack[label] += 2**-16


def centres_in(table: Ints) -> Ints:
    return table[:, 0] + table[:, 2]


def within_range(readings: Ints) -> Ints:
    return np.clip(readings, -READING_LIMIT, READING_LIMIT)


def saturated(words: Floats) -> Floats:
    return np.clip(words, -WORD_LIMIT, WORD_LIMIT)
