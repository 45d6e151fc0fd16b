"""Opens up `teach` for the audit, which sees only whole calls.

A second model takes each lesson in parts: first all but its steps, and then one by one the steps
that the reference says it has. Each part is audited, and the taught model must end the same.
"""

import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from qceptron.array_types import Flags, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.data.load import load
from qceptron.data.selection import Selection
from qceptron.errors import InputError
from qceptron.learning.options import Options
from qceptron.learning.plan import Plan
from qceptron.model import inference
from qceptron.model.view import columns_of, table_of, words_of
from qceptron.reference import lesson
from qceptron.reference.blueprint import Blueprint
from qceptron.reference.forward import Calls
from qceptron.reference.lesson_state import Snapshot
from qceptron.reference.memory import Memory, usual_rows
from qceptron.reference.profile import Profile
from qceptron.reference.screening import Screening
from qceptron_core import Perceptron, layout, rehearsal
from qceptron_core.teaching import calls, first_use
from qceptron_core.teaching import lesson as teach
from qceptron_core.teaching.first_use import lesson_of

_ROWS_FROM_NOTHING = 12
# A level, its class and a count: glitches first and later, a class that moves, and a far new level.
_HARD_DAY = (
    (2**28, 0, 1), (20_000, 0, 25), (65_535, 0, 8), (20_000, 0, 1), (0, 1, 1), (23_000, 1, 9),
    (22_000, 0, 12), (-90_000, 0, 12),
)  # fmt: skip
_STAGES = ("glitches", "memory", "scaling", "profile", "weights", "rehearsal")


def require_teachable(plan: Plan) -> None:
    model, wanted = plan.model, plan.options.rehearsal
    if not model.classes:
        raise InputError("--teach needs a target of classes, and this one is a quantity")
    if len(model.targets) > 1:
        raise InputError(f"--teach needs one target, not {len(model.targets)}")
    if wanted == 0:
        raise InputError("--teach needs rows to rehearse: leave out --rehearsal 0")
    if not plan.options.profile:
        raise InputError("--teach needs a profile: leave out --no-profile")


def prepare(plan: Plan, blueprint: Blueprint) -> None:
    """Give the model and its blueprint the memory that was asked for, and a profile."""
    model, wanted = plan.model, plan.options.rehearsal
    first_use.give_profile(model)
    if not len(blueprint.memory) or wanted not in (None, rehearsal.capacity(model)):
        rehearsal.reserve(model, wanted)
        classes, inputs = len(model.classes), len(model.features)
        rows = wanted or usual_rows(classes, inputs)
        blueprint.memory = np.zeros(1 + classes + classes * rows * (inputs + 1), np.int64)


def from_nothing(plan: Plan) -> Iterator[Plan]:
    """For models as a board would make them: the plan's first few rows, and then a hard day."""
    like = plan.model
    model = Perceptron(len(like.features), classes=like.classes, features=like.features)
    model.units = like.units
    firsts = next(plan.batches(_ROWS_FROM_NOTHING))[: len(plan.train)]
    yield _in_order(model, plan.train.take(firsts))
    spells = [np.tile([level, level // 50, label], (count, 1)) for level, label, count in _HARD_DAY]
    rows = np.concatenate(spells)
    rows[:, :2] += np.arange(2 * len(rows)).reshape(-1, 2) ** 2 % 83 // [1, 40]
    data = load((rows[:, :2], rows[:, 2]), Selection(keep_all=True))
    yield _in_order(Perceptron(2), data)


def _in_order(model: Perceptron, rows: Dataset) -> Plan:
    return Plan(
        model, None, None, rows, None, rows, 1, Options(shuffle=False), 0, 0, (), model.to_bytes()
    )


@dataclass
class Spell:
    """Steps in a row, between which `teach` changed neither the weights nor the rate."""

    table: Ints
    # How many times the model's own rate is doubled.
    boost: int
    # Whether `teach` moved the weights or the scaling just before.
    is_refitted: bool
    states: list[Words]
    # For each step: the lesson that it is of, its row, its answer, and whether it opens the lesson.
    steps: list[tuple[int, Ints, list[int], bool]] = field(default_factory=list)
    # The steps at which each stage is found wrong.
    faults: dict[str, list[int]] = field(default_factory=lambda: {name: [] for name in _STAGES})


class Lessons:
    """Make it before the model is taught, and call `follow` after each lesson."""

    def __init__(self, model: Perceptron, blueprint: Blueprint) -> None:
        self._model, self._twin = model, Perceptron.from_bytes(model.to_bytes())
        self._blueprint, self._restart = blueprint, blueprint.header["restart"]
        self._twin.words[layout.RESTART] = 0  # teaching never restarts the rate
        self._memory = Memory(blueprint.memory, len(model.classes), len(model.features))
        self._words = words_of(self._twin, "step")
        self._held = np.reshape(
            list(bytes(model.held).ljust(2 * len(model.classes), b"\0")), (-1, 2)
        )
        self._spells: list[Spell] = []
        self._lessons = 0

    def steps_in(self, plan: Plan, rows: Words) -> int:
        """If no sample is a glitch, and no class moves."""
        ages, has_rows = self._snapshot().profile.ages.tolist(), self._memory.used > 0
        steps = 0
        for label in (label for batch in plan.batches(1000) for label in rows[batch, -1].tolist()):
            ages[label], has_rows[label] = lesson.next_age(ages[label]), True
            steps += 1 + lesson.count_rehearsals(ages[label], len(ages)) * int(has_rows.sum() > 1)
        return steps

    def follow(self, row: Words) -> None:
        twin, memory, label, sample = self._twin, self._memory, int(row[-1]), row.astype(np.int64)
        weights, table = words_of(twin, "learned").copy(), table_of(twin).copy()
        is_admitted, is_screened = self._screen(sample)
        if not is_admitted and is_screened and self._is_level():
            self._lessons += 1
            return
        before = self._snapshot(label)
        teach.absorb(lesson_of(twin))
        after = self._snapshot()
        audit = lesson.LessonAudit(self._blueprint, before, after, sample)
        bits = self._blueprint.shape["input_bits"]
        votes = after.profile.counts * (after.profile.own_scaling > 0)
        memory.keep(sample, audit.age, after.table, bits, votes == memory.used)
        has_reach = audit.has_right_reach(label, memory.states(label))
        if audit.age % 8 == 0:
            memory.drop_strays(sample, after.profile.means, after.table, bits, votes)
        count = lesson.count_rehearsals(audit.age, len(twin.classes)) * (
            np.count_nonzero(memory.used) > 1
        )
        boost = self._boost(audit.age) if count else 0
        if after.profile.own_scaling == lesson.APART:  # the lowest rate that there is
            boost = int(self._words[layout.RATE_SHIFT] + self._words[layout.HALVINGS]) - 29
        is_refitted = not (
            np.array_equal(table, after.table)
            and np.array_equal(weights, words_of(twin, "learned"))
        )

        self._words[layout.RATE_SHIFT] -= boost
        if is_refitted or not self._spells or boost != self._spells[-1].boost:
            self._spells.append(Spell(after.table, boost, is_refitted, [self._words.copy()]))
        spell, first = self._spells[-1], len(self._spells[-1].steps)
        for at, step in enumerate([sample, *memory.rehearsals(label, int(count))]):
            twin.learn(array("i", step[:-1].tolist()), int(step[-1]))
            spell.states.append(self._words.copy())
            spell.steps.append(
                (self._lessons, step, inference.listed(twin.latest_answer()), not at)
            )
        self._words[layout.RATE_SHIFT] += boost
        twin.memory[0] = int(memory.words[0])
        twin.profile[layout.TAUGHT_STEPS] = (after.profile.taught_steps + 1 + int(count)) % 2**24
        self._lessons += 1

        faults = audit.faults | {"memory": not np.array_equal(self._model.memory, memory.words)}
        faults |= {"glitches": not is_screened, "rehearsal": not self._has_same_words()}
        faults["profile"] |= self._model.profile != twin.profile or not has_reach
        for stage in filter(faults.get, faults):
            spell.faults[stage].append(first)

    def take(self, lessons: Dataset) -> Iterator[tuple[Spell, Ints, Calls, dict[str, Flags]]]:
        """Each spell since the last time, with its steps' lessons, calls and faults."""
        spells, self._spells, self._lessons = self._spells, [], 0
        columns = columns_of(self._model)
        for spell in spells:
            of_lesson, rows, answers, opens = map(np.array, zip(*spell.steps, strict=True))
            data = lessons.take(of_lesson)
            remembered = columns.origin + columns.unit * rows[:, :-1]
            values = np.where(opens[:, None], data.values, remembered)
            data = replace(data, values=values, targets=rows[:, -1:] * 1.0)
            made = Calls(data, rows, np.array(spell.states), self._model.spans, answers)
            faults = {name: np.isin(range(len(rows)), at) for name, at in spell.faults.items()}
            yield spell, of_lesson, made, faults

    def _screen(self, sample: Ints) -> tuple[bool, bool]:
        """Whether the sample is to be learned, and whether the core has done as it should."""
        twin, label, before = self._twin, int(sample[-1]), self._snapshot()
        screening = Screening(self._blueprint, before, self._memory, sample)
        admitted = teach.screen(calls.prepared(twin, sample[:-1].tolist(), label))
        after = self._snapshot()
        is_admitted = screening.admits(self._held, bool(twin.held[2 * label]))
        is_apart = is_admitted and before.profile.own_scaling == lesson.APART
        if is_apart and inference.predict_rows(twin, sample[None].astype(np.int32))[0] != label:
            screening.follow_a_move()
        is_counted = list(twin.held) == list(self._model.held) == self._held.ravel().tolist()
        return is_admitted, admitted == is_admitted and is_counted and screening.ends_in(after)

    def _is_level(self) -> bool:
        is_same = np.array_equal(self._model.memory, self._memory.words)
        return is_same and self._model.profile == self._twin.profile and self._has_same_words()

    def _has_same_words(self) -> bool:
        wanted = self._words.copy()
        wanted[layout.RESTART] = self._restart
        return np.array_equal(words_of(self._model, "step"), wanted)

    def _boost(self, age: int) -> int:
        """As for a rate whose multiplier has all 12 bits."""
        form, shift, boost = self._blueprint.format, int(self._words[layout.RATE_SHIFT]), 0
        while boost < shift and form.rate(2048, shift - boost) < lesson.young_rate(
            self._blueprint, age
        ):
            boost += 1
        return boost

    def _snapshot(self, woken: int | None = None) -> Snapshot:
        """With `woken`, the bias of that class is as its first lesson after `forget` sets it."""
        twin, inputs, form = self._twin, len(self._twin.features), self._blueprint.format
        profile = Profile.of(np.array(twin.profile), inputs)
        if woken is not None and not profile.ages[woken] and len(twin.scores) > 1:
            biases = words_of(twin, "weights").reshape(len(twin.scores), -1)[:, 0]
            steps = form.weight_limit // form.weight_step
            if biases[woken] * form.word_step <= -steps * form.weight_step:
                steps = min(steps, math.ceil(1 / form.weight_step))
                biases[woken] = -steps * form.weight_step / form.word_step
        span = "hidden_weights" if twin.settings["hidden"] else "learned"
        weights = (
            words_of(twin, span)
            .reshape(-1, inputs * (twin.settings["curves"] or 1) + 1)
            .astype(np.int64)
        )
        return Snapshot(table_of(twin).astype(np.int64), weights, profile, twin.steps)
