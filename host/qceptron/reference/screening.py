"""Checks how a lesson treats glitches and classes that have moved, as docs/design.md has it."""

from copy import deepcopy
from dataclasses import fields

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.reference.blueprint import Blueprint
from qceptron.reference.lesson import GROWN
from qceptron.reference.lesson_state import FINEST, ONE, LessonState, Snapshot, within_range
from qceptron.reference.memory import Memory
from qceptron.reference.profile import Profile, probes_of

_LONGEST_GLITCH, _RECURRING, _ON_TRIAL, _MOVED_AGE = 8, 20, 32, 23


class Screening:
    """Follows one sample, and changes the `memory` as the lesson must."""

    def __init__(self, blueprint: Blueprint, before: Snapshot, memory: Memory, row: Ints) -> None:
        self._state, self._memory = LessonState(blueprint, before, False), memory
        self._bits, self._readings = blueprint.shape["input_bits"], row[:-1]
        self._label = int(row[-1])

    def admits(self, held: Ints, core_found_it_far: bool) -> bool:
        """Updates each class's two counts of far samples. Within rounding, the core decides."""
        profile, label = self._state.profile, self._label
        surely, maybe = self._is_far() if profile.counts[label] > 1 else (False, False)
        run, tally = held[label]
        if not (surely or (maybe and core_found_it_far)):
            held[label] = 0, max(0, tally - (profile.ages[label] % 4 == 0))
        elif run < min(profile.counts[label], _LONGEST_GLITCH) and tally < _RECURRING:
            held[label] += 1
            return False
        else:
            held[label, 0] = _LONGEST_GLITCH
        is_on_trial = profile.counts[label] <= _ON_TRIAL and profile.ages[label] < GROWN
        if is_on_trial and self._take_back():
            held[label, 0] = 0
        return True

    def follow_a_move(self) -> None:
        """For a sample that was answered wrongly, while the classes lie apart."""
        profile = self._state.profile
        if profile.ages[self._label] > _MOVED_AGE:
            younger = np.maximum(profile.ages // 8, _MOVED_AGE)
            most = np.where(younger < profile.ages, younger, profile.counts)
            profile.counts = np.minimum(profile.counts, most)
            profile.ages = np.minimum(profile.ages, younger)
            self._memory.lighten()

    def ends_in(self, after: Snapshot) -> bool:
        state, due = self._state, deepcopy(self._state.profile)
        for name, slack in (("means", state.mean_slack), ("variances", state.variance_slack)):
            own, now = getattr(due, name), getattr(after.profile, name)
            setattr(due, name, np.where(np.abs(own - now) <= slack, now, own))
        return np.array_equal(state.table, after.table) and all(
            np.array_equal(getattr(due, field.name), getattr(after.profile, field.name))
            for field in fields(Profile)
        )

    def _is_far(self) -> tuple[bool, bool]:
        """Surely, and maybe. What the range clips off counts in whole sixteenths of it."""
        profile, table, label = self._state.profile, self._state.table, self._label
        gaps = np.abs(probes_of(self._readings, table, self._bits) - profile.means[label])
        low, span = table.T[:2]
        beyond = np.maximum(np.maximum(low - self._readings, self._readings - low - span), 0)
        least = np.floor(np.maximum(beyond - 2, 0) / (span / 16 + 2)).clip(0, 4096)
        most = np.floor((beyond + 2) / np.maximum(span / 16, 2))
        count = profile.counts[label]
        deviations = 16 + 3200 // count**3 if count < 32 else 8 + 256 // count
        limits = deviations * np.sqrt(profile.variances[label])
        rows = self._memory.rows_of(label)[0] // 2
        nearest = np.abs(rows - self._readings // 2).min(axis=0, initial=2**29 - 1)

        def stands_out(columns: Flags) -> bool:
            places = np.flatnonzero(columns).tolist()
            return any(self._stands_out(at, nearest[at], rows) for at in places)

        surely = gaps + 256 * least - (deviations + 1) / 4 > limits
        return stands_out(surely), stands_out(gaps + 256 * most + 1 / 4 > limits)

    def _stands_out(self, column: int, gap: int, rows: Ints) -> bool:
        """The gap and the rows are halved."""
        spreads = np.ptp(rows, axis=0) if len(rows) else 0 * self._readings
        wide = np.sum(np.delete(spreads, column) >= gap // 2)
        profile, all_rows = self._state.profile, self._memory.rows_of(self._label)[0]
        is_rival = (profile.counts > 0) & (np.arange(len(profile.counts)) != self._label)
        gaps = np.abs(profile.means[is_rival] - profile.means[self._label])
        nearest = max(gaps.max(axis=1).min(initial=ONE), 2**-16)
        least = self._state.table[column, 1] // 64 // 2 ** int(np.ceil(np.log2(ONE / nearest)))
        commonest = np.unique(all_rows[:, column], return_counts=True)[1].max(initial=0)
        if 2 * commonest > len(all_rows):  # a coarse input
            return bool(gap > max(8, least, abs(self._readings[column]) // 64) and wide < 1)
        return bool(gap > max(8, least) and wide < 4)

    def _take_back(self) -> bool:
        used, columns = self._memory.used[self._label], range(len(self._readings))
        for column in columns:
            while len(slots := self._outvoted(column)):
                for slot in slots[::-1].tolist():
                    self._memory.drop(self._label, slot)
        if self._memory.used[self._label] < used:
            profile = self._state.profile
            for column in columns:
                is_new = bool(profile.own_scaling) and self._recover(column)
                for label in range(len(profile.counts)) if is_new else [self._label]:
                    self._refill(label, column)
            weight = self._memory.rows_of(self._label)[1].sum()
            profile.counts[self._label] = min(weight, _ON_TRIAL)
            profile.ages[self._label] = 0
        return bool(self._memory.used[self._label] < used)

    def _outvoted(self, column: int) -> Ints:
        rows, weights = self._memory.rows_of(self._label)
        gaps = np.abs(rows[:, column] // 2 - self._readings[column] // 2)
        farthest = gaps.max(initial=0)
        is_far = gaps > farthest // 4
        radius = farthest // 2 ** max(4, 9 - (len(rows) + 1) // 2)
        near, far = 1 + weights[gaps <= radius].sum(), weights[is_far].sum()
        half = (1 + self._state.profile.counts[self._label]) / 2
        is_outvoted = near > max(half, min(2 * far, _LONGEST_GLITCH))
        is_outvoted &= 0 < far <= _LONGEST_GLITCH
        is_glitch = is_outvoted and self._stands_out(column, farthest, rows[~is_far] // 2)
        return np.flatnonzero(is_far & is_glitch)

    def _recover(self, column: int) -> bool:
        """Whether the column gets a new range, which holds all that the memory has."""
        state, labels = self._state, range(len(self._memory.used))
        rows = [within_range(self._readings[None]), *(self._memory.rows_of(y)[0] for y in labels)]
        readings = np.concatenate(rows)[:, column]
        half, choices = np.ptp(readings // 2), FINEST >> np.arange(28)
        multiplier = choices[state.reach(choices) // 2 > half].max(initial=1)
        if multiplier // 128 < state.multipliers[column]:
            return False
        is_it = np.arange(len(state.table)) == column
        centres = np.where(is_it, readings.min() + half, state.centres)
        state.set_table(centres, np.where(is_it, multiplier, state.multipliers))
        return True

    def _refill(self, label: int, column: int) -> None:
        state, (rows, weights) = self._state, self._memory.rows_of(label)
        probes: Floats = probes_of(rows, state.table, self._bits)[:, column]
        shares = weights / max(1, weights.sum())
        mean = state.profile.means[label, column] = shares @ probes
        state.profile.variances[label, column] = shares @ (probes - mean) ** 2
        state.mean_slack[label, column] = weights.sum() / 2**16
        state.variance_slack[label, column] = weights.sum() / 16 + np.abs(probes - mean).sum()
