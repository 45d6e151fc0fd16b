"""Takes many steps on the host: compiled, if that pays and can be had, or else in plain Python."""

import importlib.util
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from qceptron.array_types import Ints, Words
from qceptron.model.inference import listed
from qceptron.model.view import words_of
from qceptron_core import Perceptron
from qceptron_core.network import Network

# Roughly what plain Python takes for a step, and for each weight in it.
_STEP_SECONDS, _WEIGHT_SECONDS = 8e-6, 0.16e-6
# A run that would take less never waits for numba, to load or to compile.
_LONG_SECONDS = 1.4
_ONLY_ROW = np.zeros(1, np.int64)
_compiled_rules: set[object] = set()


class Stepping:
    """Either way gives the same bits."""

    def __init__(self, model: Perceptron, rows: Words, steps: int) -> None:
        """`steps` is how many the whole job will take on models like this one."""
        self._model, self._rows = model, np.ascontiguousarray(rows)
        self._network: Any = None
        self._words = words_of(model)
        rule = model.network.find_errors
        if rule in _compiled_rules or (_seconds(model, steps) > _LONG_SECONDS and _has_numba()):
            from qceptron.learning.compiled_steps import as_tuple, compiled_steps

            self._steps, self._network = compiled_steps(), as_tuple(model.network)
            _compiled_rules.add(rule)

    @property
    def is_compiled(self) -> bool:
        return self._network is not None

    def learn(self, order: Ints) -> None:
        """A step on each of these rows."""
        if self.is_compiled:
            self._run(order, 0)
        else:
            self._model.learn_rows(array("i", self._rows[order].tobytes()))

    def learn_watching(self, order: Ints) -> tuple[Words, Ints]:
        """Also gives the model's words before each step and after the last, and each answer."""
        return self._run(order, 1 + len(order))

    def _run(self, order: Ints, kept: int) -> tuple[Words, Ints]:
        model, words = self._model, self._words
        states = np.empty((kept, len(words)), np.int32)
        states[:1], answers = words, np.empty((len(order), len(model.targets)), np.int64)
        if self.is_compiled:
            self._steps(
                self._network, words, self._rows, order.astype(np.int64), states[1:], answers
            )
        for turn, row in enumerate(() if self.is_compiled else self._rows[order]):
            model.learn_rows(array("i", row.tobytes()))
            states[1 + turn], answers[turn] = words, listed(model.latest_answer())
        return states, answers


@contextmanager
def compiled_calls(model: Perceptron, steps: int) -> Iterator[None]:
    """Within the block, a model's `learn` and `checksum` are compiled, if that pays."""
    network = model.network
    stepping, plain = Stepping(model, np.asarray(network.row)[None], steps), vars(network).copy()

    def learn(_: Network, y: int) -> bool:
        network.wanted[0] = y
        stepping.learn(_ONLY_ROW)
        return True

    if stepping.is_compiled:
        from qceptron.learning.compiled_steps import compiled_checksum

        network.learn = learn
        network.checksum = lambda words, length: compiled_checksum()(np.asarray(words), length)
    try:
        yield
    finally:
        vars(network).update(plain)


def speed_notes(model: Perceptron, steps: int) -> tuple[str, ...]:
    if _seconds(model, steps) <= 2 * _LONG_SECONDS or _has_numba():
        return ()
    return ('Training is far quicker, with the same result, after pip install "qceptron[fast]".',)


def _seconds(model: Perceptron, steps: int) -> float:
    weights = 2 * len(model.span("touched")) if model.network.bends else len(model.span("learned"))
    return steps * (_STEP_SECONDS + _WEIGHT_SECONDS * weights + 2e-7 * len(model.features))


def _has_numba() -> bool:
    return importlib.util.find_spec("numba") is not None
