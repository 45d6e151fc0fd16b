"""Compiled steps and predictions for many rows give the bits that the plain Python gives."""

import importlib
import subprocess
import sys
from array import array

import numpy as np
import pytest

import qceptron
from qceptron.learning import stepping
from qceptron.model.many_rows import predict_many
from qceptron_core import Perceptron, configure
from support.interpreters import ON_BOARD
from support.samples import blobs


@pytest.fixture
def streams(monkeypatch):
    monkeypatch.syspath_prepend(ON_BOARD)
    return importlib.import_module("streams")


def rows_for(model, streams, count):
    random, rows = streams.Random(count), []
    for turn in range(count):
        x, y = streams.draw(model, random, 2500 if turn % 5 else streams.LIMIT)
        rows.append([*x, *np.ravel(y)])
    return np.array(rows, np.int32)


def test_many_rows_get_the_answers_of_predict(streams):
    for shape in streams.SHAPES:
        for form in (
            {},
            {"input_bits": 16, "rate": 2**-6},
            {"input_bits": 7 if "curves" in shape else 4, "weight_bits": 11},
        ):
            model = streams.model_of(shape, 3, **form)
            rows = rows_for(model, streams, 200)
            # At first every net input ties.
            for taught in (rows[:0], rows):
                model.learn_rows(array("i", taught.tobytes()))
                if model.classes and len(taught):
                    configure.set_reject(model, 0.1)
                wanted = [
                    (np.ravel(model.predict(x)).tolist(), list(model.scores))
                    for x in rows[:, :3].tolist()
                ]
                answers, nets = predict_many(model, rows[:, :3])
                assert list(zip(answers.tolist(), nets.tolist(), strict=True)) == wanted, shape
                assert (predict_many(model, rows[:, :3], needs_nets=False)[0] == answers).all()


def test_rough_net_inputs_never_change_an_answer():
    """These rows lie along the boundary, where rounding decides."""
    model, random = Perceptron(20, 3), np.random.default_rng(0)
    for column in range(20):
        configure.set_scaling(model, column, 0, 1234, 14)
    weights = random.normal(size=20)
    configure.set_weights(model, [weights, -weights, 0 * weights], [0, 0, -9])
    points = random.normal(0, 3000, (20_000, 20))
    points = np.rint(points - np.outer(points @ weights / (weights @ weights), weights)).astype(
        np.int32
    )
    exact, rough = (predict_many(model, points, needs_nets)[0] for needs_nets in (True, False))
    assert (rough == exact).all() and 0.4 < exact.mean() < 0.6


@pytest.mark.long
@pytest.mark.parametrize("rule", ["logistic", "lms"])
def test_compiled_steps(streams, monkeypatch, rule):
    shapes = [shape for shape in streams.SHAPES if shape.get("rule", "logistic") == rule]
    for shape in (shape for shape in shapes if "activation" not in shape):
        found = []
        for steps in (0, 10**9):
            monkeypatch.setattr(stepping, "_compiled_rules", set())
            model = streams.model_of(shape, 3, rate=0.25)
            taken = stepping.Stepping(model, rows_for(model, streams, 50), steps)
            assert taken.is_compiled == bool(steps)
            taken.learn(np.arange(300) % 47)
            states, answers = taken.learn_watching(np.arange(50))
            found.append((states.tolist(), answers.tolist()))
        assert found[0] == found[1], shape


def test_a_short_run_does_not_load_numba():
    script = "import qceptron, sys\nrows = [[n % 7, n % 5] for n in range(99)]\n"
    script += "qceptron.train(rows, [row[0] > 3 for row in rows])"
    said = subprocess.check_output(
        [sys.executable, "-c", f"{script}\nprint('numba' in sys.modules)"]
    )
    assert said.strip() == b"False"


def test_a_long_run_without_numba_mentions_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    monkeypatch.setattr(stepping, "_STEP_SECONDS", 0.02)
    for epochs, is_mentioned in ((1, False), (20, True)):
        notes = qceptron.train(*blobs(20), epochs=epochs).notes
        assert any("qceptron[fast]" in note for note in notes) == is_mentioned
