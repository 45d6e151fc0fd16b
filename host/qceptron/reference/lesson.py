"""Checks what `teach` does to a model before a lesson's steps, as docs/design.md describes it.

Each stage is worked out in floats from the integers before it, and compared within its rounding.
"""

import math
from itertools import combinations

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.reference.blueprint import Blueprint
from qceptron.reference.lesson_state import (
    FINEST,
    ONE,
    READING_LIMIT,
    LessonState,
    Snapshot,
    centres_in,
    saturated,
    within_range,
)
from qceptron.reference.profile import probes_of
from qceptron.reference.rules import rule_named

GROWN, APART = 2048, 2
_FIRST_LESSONS = _SURVEY_EVERY = 8
_MOST_OTHER_STEPS = 64


def next_age(age: int) -> int:
    return age + 1 if age + 1 < GROWN + _SURVEY_EVERY else GROWN


def count_rehearsals(age: int, classes: int) -> int:
    """If another class has rows to rehearse."""
    return min(32, max(GROWN // age, min(classes - 1, 4)))


def young_rate(blueprint: Blueprint, age: int) -> float:
    """A lesson doubles the model's rate until it is at least this; 0 leaves it as it is."""
    shape = blueprint.shape
    if age >= GROWN or not rule_named(shape["rule"]).restarts:
        return 0.0
    halvings = (_bits_of_terms(blueprint) - 1) // 2 + 2 * bool(shape["hidden"])
    return 2.0 ** -(2 + halvings + sum(age >= limit for limit in (16, 128, 1024)))


def _bits_of_terms(blueprint: Blueprint) -> int:
    return math.ceil(math.log2(blueprint.shape["inputs"] + 1))


class LessonAudit:
    """`faults` says, for each stage, whether `after` is wrong for this row and this `before`."""

    def __init__(self, blueprint: Blueprint, before: Snapshot, after: Snapshot, row: Ints) -> None:
        self._blueprint, self._after = blueprint, after
        was, label, readings = before.profile, int(row[-1]), within_range(row[:-1])
        self.age = next_age(int(was.ages[label]))
        state = self._state = LessonState(blueprint, before, self.age > _FIRST_LESSONS)
        learned = (before.steps - was.taught_steps) % 2**24
        is_own = was.own_scaling
        state.profile.ages[label] = self.age

        is_due = self.age <= _FIRST_LESSONS or self.age % _SURVEY_EVERY == 0
        if is_own and not was.counts.any():
            state.set_table(readings, np.full(len(readings), FINEST))
        if is_own and state.outside(readings).any():
            self._widen(readings)
            is_due, learned, state.profile.taught_steps = True, 0, before.steps % 2**24
        if is_due:
            state.profile.own_scaling = min(is_own, 1)
        is_own *= learned <= _MOST_OTHER_STEPS
        probe = probes_of(readings, state.table, blueprint.shape["input_bits"])
        is_usual = self._follow_what_is_usual(probe, label)
        state.take_in(probe, label)
        is_standard = self._standardise() if is_own and is_due else True
        if is_own and is_due and self._takes_means():
            state.profile.own_scaling = APART if self._are_apart() else 1
            self._approach_means()
        self._is_surveyed = is_due
        self.faults = {
            "scaling": not (is_standard and np.array_equal(state.table, after.table)),
            "profile": not (is_usual and self._has_right_profile(is_due)),
            "weights": bool((np.abs(after.weights - state.weights) > state.weight_slack).any()),
        }

    def has_right_reach(self, label: int, states: Ints) -> bool:
        """`states` are the class's heavy rows, once the memory has kept the sample."""
        now, ends = self._after.profile, self._state.profile.reach[[label, label]]
        if self._is_surveyed:
            probes = probes_of(states, self._after.table, self._blueprint.shape["input_bits"])
            ends = now.distance(probes, label).max(axis=1, initial=0)
            ends += np.minimum(ends, 2)
        others = np.delete(now.reach == self._state.profile.reach, label)
        return _is_between(now.reach[label], ends) and bool(others.all())

    def _widen(self, readings: Ints) -> None:
        state, multipliers = self._state, self._state.multipliers.copy()
        halves = np.abs((readings >> 1) - (state.centres >> 1))
        is_short = state.outside(readings) & (multipliers > 1)
        while is_short.any():
            multipliers[is_short] >>= 1
            is_short &= (halves >= state.reach(multipliers) >> 1) & (multipliers > 1)
        state.zoom_to(multipliers)

    def _follow_what_is_usual(self, probe: Floats, label: int) -> bool:
        """Takes the class's usual distance and scatter from the core, and judges them."""
        due, now = self._state.profile, self._after.profile
        if not (count := due.counts[label]):
            return True
        share, usual, scatter = min(3, count) / count, due.usual[label], due.scatter[label]
        highest = 4 + 1024 // len(probe) / 256
        gaps = np.minimum(self._state.distance(probe, label), highest) - usual
        sizes = np.array([max(gaps[0], -gaps[1], 0), np.abs(gaps).max()])
        due.usual[label], due.scatter[label] = now.usual[label], now.scatter[label]
        return _is_between(now.usual[label], usual + share * gaps) and _is_between(
            now.scatter[label], scatter + share * (sizes - scatter)
        )

    def _standardise(self) -> bool:
        """Takes the scaling that the core chose, and says if it is as the manual has it."""
        state, multipliers, centres = (
            self._state,
            self._after.table[:, 3],
            centres_in(self._after.table),
        )
        if not np.isin(multipliers, FINEST >> np.arange(28)).all():
            return False
        (mean, variance), zoom = state.profile.pooled(), multipliers / state.multipliers
        slack = self._pooling_slack(variance) + state.variance_slack.max(axis=0)
        low, high = ((variance + sign * slack) * zoom**2 / ONE**2 for sign in (-1, 1))
        is_right = (low < 2) | ((multipliers == 1) & (zoom <= 1))
        is_right &= (high >= 0.5) | (multipliers == FINEST)

        count = state.multipliers / 2**19  # in steps
        is_centred = np.abs(mean / count - (centres - state.centres)) <= 0.5 + 2**-8 / count
        is_centred |= np.abs(centres) == READING_LIMIT
        is_off, is_near = np.abs(mean) > ONE / 4 - 2**-8, np.abs(mean) < ONE / 4 + 2**-8
        may_stay = (zoom <= 1) & (is_near | (state.multipliers == 1)) & (centres == state.centres)
        is_widest = (multipliers == 1) & (zoom < 1)
        is_right &= is_widest | may_stay | (is_centred & ((zoom > 1) | is_off))
        state.centre_on(np.where(is_widest, state.centres, centres))
        state.zoom_to(multipliers)
        if is_widest.any():  # the core may have centred it on the way there, which does not show
            state.centre_on(np.where(is_widest, centres.clip(-1, 1), state.centres))
            state.mean_slack += 2**-12
            state.weight_slack[:, 0] = np.inf if self.age > _FIRST_LESSONS else 0
        return bool(is_right.all())

    def _pooling_slack(self, variance: Floats) -> Floats:
        """Gaps from the pooled mean are in quarter steps, and each class's share is rounded."""
        return np.asarray(0.6 * np.sqrt(variance) + (len(self._after.profile.counts) + 2) / 2**4)

    def _takes_means(self) -> bool:
        shape = self._blueprint.shape
        is_plain = rule_named(shape["rule"]).restarts and self._blueprint.mask is None
        is_usual = shape["weight_bits"] == 30 and shape["input_bits"] - shape["input_frac"] == 4
        is_usual &= 12 <= shape["weight_frac"] <= 30
        return is_plain and is_usual and not shape["hidden"]

    def _are_apart(self) -> bool:
        """Within rounding of the limit, the core decides."""
        now = self._after.profile
        pairs = combinations(np.flatnonzero(now.counts).tolist(), 2)
        least, most = np.min([now.separation(*pair) for pair in pairs] or [(0, 0)], axis=0)
        return bool(least > 0 or (most > 0 and now.own_scaling == APART))

    def _approach_means(self) -> None:
        state, now, bits = self._state, self._after.profile, _bits_of_terms(self._blueprint)
        age, gentleness = self.age, max(0, (bits - 2) // 2, bits - 5)
        if state.profile.own_scaling == APART:
            size = now.means.shape[1] * (len(now.counts) - 1)
            steeper = (by for by in (3, 2, 1) if size * 2.0 ** (by - gentleness) // 1 <= 56)
            age, gentleness = 1, gentleness - next(steeper, 0)
        if age >= GROWN or len(now.counts) == 1:
            return
        mean, is_taught = now.pooled()[0] / ONE, now.counts > 0
        gaps = (now.means / ONE - mean) * is_taught[:, None]
        weights = gaps / np.maximum(16 * now.floors / ONE**2, 0.25)
        # Two classes share a row, whose weights are held to 32 like any other's.
        heaviest = 32 / (3 - min(2, len(state.weights)))
        weights = (weights / 2.0**gentleness).clip(-heaviest, heaviest)
        halfway = mean + gaps / 2
        biases = -(weights * halfway).sum(axis=1)
        biases[~is_taught] = min(0, biases[is_taught].min()) - 1
        # A weight has 12 fraction bits and a divisor of 11 bits or more. A half way point has 16.
        slack = 2**-10 + np.abs(weights) / 2**10
        bias_slack = (slack * (np.abs(halfway) + 2**-7) + np.abs(weights) / 2**13 + 2**-11).sum(1)
        bias_slack[~is_taught] = bias_slack.max()
        target, slack = np.c_[biases, weights], np.c_[bias_slack, slack]
        if len(state.weights) == 1:
            target, slack = np.diff(target, axis=0), slack.sum(axis=0) + 2**-11
        step = self._blueprint.format.word_step
        state.weights += (saturated(target / step) - state.weights) / age
        state.weight_slack += slack / step / age + 2

    def _has_right_profile(self, is_surveyed: bool) -> bool:
        state, due, now = self._state, self._state.profile, self._after.profile
        floors, slack = due.floors, np.zeros_like(due.floors)
        if is_surveyed and now.counts.any():
            variance, (*_, multipliers, shifts) = now.pooled()[1], self._after.table.T
            half = multipliers * 2.0 ** (10 - shifts - self._blueprint.shape["input_bits"])
            half = np.floor(4 * np.minimum(half, 1024)) / 4
            floors = np.maximum(np.maximum(variance / 16, half**2), 1)
            slack = self._pooling_slack(variance) / 16 + 2**-4
        exact = ("own_scaling", "taught_steps", "counts", "ages", "usual", "scatter")
        return bool(
            all(np.array_equal(getattr(due, name), getattr(now, name)) for name in exact)
            and (np.abs(now.means - due.means) <= state.mean_slack).all()
            and (np.abs(now.variances - due.variances) <= state.variance_slack).all()
            and (np.abs(now.floors - floors) <= slack).all()
        )


def _is_between(value: float, ends: Floats) -> bool:
    """A figure with 16 fraction bits, rounded down."""
    return bool(ends[0] - 2**-16 <= value <= ends[1] + 2**-16)
