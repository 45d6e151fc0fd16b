"""Opens up `teach` for the audit, which sees only whole calls.

A second model learns, step by step, the rows that the reference says each lesson consists of. Those
steps are audited, and the taught model must end each lesson as that one does.
"""

from array import array
from dataclasses import replace

import numpy as np

from qceptron.array_types import Flags, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.errors import InputError
from qceptron.learning.plan import Plan
from qceptron.model import inference
from qceptron.model.view import columns_of, words_of
from qceptron.reference.blueprint import Blueprint
from qceptron.reference.forward import Calls
from qceptron.reference.memory import Memory, empty_memory
from qceptron_core import Perceptron, layout, rehearsal


def prepare(plan: Plan, blueprint: Blueprint) -> None:
    """Give the model and its blueprint the memory that was asked for."""
    model, wanted = plan.model, plan.options.rehearsal
    if not model.classes:
        raise InputError("--teach needs a target of classes, and this one is a quantity")
    if len(model.targets) > 1:
        raise InputError(f"--teach needs one target, not {len(model.targets)}")
    if wanted == 0:
        raise InputError("--teach needs rows to rehearse: leave out --rehearsal 0")
    if not len(blueprint.memory) or wanted not in (None, rehearsal.capacity(model)):
        rehearsal.reserve(model, wanted)
        blueprint.memory = empty_memory(len(model.classes), len(model.features), wanted)


class Lessons:
    """Make it before the model is taught, and call `follow` after each lesson."""

    def __init__(self, model: Perceptron, blueprint: Blueprint) -> None:
        self._model, self._twin = model, Perceptron.from_bytes(model.to_bytes())
        self._twin.words[layout.RESTART] = 0  # teaching never restarts the rate
        self._restart = blueprint.header["restart"]
        self._memory = Memory(blueprint.memory, len(model.classes), len(model.features))
        self._words = words_of(self._twin, "step")
        self._states = [self._words.copy()]
        # For each step: its row, its answer, whether it opens a lesson, and the two faults.
        self._steps: list[tuple[Ints, list[int], bool, bool, bool]] = []

    def steps_in(self, plan: Plan, rows: Words) -> int:
        memory = Memory(self._memory.words, len(self._model.classes), len(self._model.features))
        return sum(len(memory.teach(row)) for batch in plan.batches(1000) for row in rows[batch])

    def follow(self, row: Words) -> None:
        for at, sample in enumerate(self._memory.teach(row.astype(np.int64))):
            self._twin.learn(array("i", sample[:-1].tolist()), int(sample[-1]))
            self._states.append(self._words.copy())
            answer = inference.listed(self._twin.latest_answer())
            self._steps.append((sample, answer, not at, False, False))
        wanted = self._words.copy()
        wanted[layout.RESTART] = self._restart
        self._steps[-1] = (
            *self._steps[-1][:3],
            not np.array_equal(words_of(self._model, "step"), wanted),
            not np.array_equal(self._model.memory, self._memory.words),
        )

    def take(self, lessons: Dataset) -> tuple[Ints, Calls, dict[str, Flags]]:
        """The steps since the last time: which lesson each is of, the calls, and their faults."""
        rows, answers, opens, *faults = map(np.array, zip(*self._steps, strict=True))
        states, self._states, self._steps = np.array(self._states), self._states[-1:], []
        of_lesson, columns = np.cumsum(opens) - 1, columns_of(self._model)
        data = lessons.take(of_lesson)
        values = np.where(opens[:, None], data.values, columns.origin + columns.unit * rows[:, :-1])
        data = replace(data, values=values, targets=rows[:, -1:] * 1.0)
        calls = Calls(data, rows, states, self._model.spans, answers)
        return of_lesson, calls, dict(zip(("rehearsal", "memory"), faults, strict=True))
