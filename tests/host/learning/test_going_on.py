"""`train --model` keeps what a model knew, and no model file gives a training row away."""

import numpy as np
import pytest
from sklearn import datasets

import qceptron
from qceptron_core import Perceptron, rehearsal
from support.samples import blobs, plane

IRIS = datasets.load_iris(return_X_y=True)


def accuracy(model):
    return qceptron.predict(model, *IRIS).score.value


@pytest.mark.parametrize("rows", [np.r_[50:100], np.r_[0:100], np.r_[0, 50:100, 100]])
def test_classes_with_few_rows_or_none_are_kept(rows):
    model = qceptron.train(*IRIS).model
    result = qceptron.train(IRIS[0][rows], IRIS[1][rows], model=model)
    assert accuracy(result.model) >= accuracy(model) - 0.03 and result.score.kept > 0.95


def test_a_class_that_cannot_be_kept_stops_the_run():
    model = qceptron.train(*IRIS, rehearsal=0, epochs=5).model
    with pytest.raises(qceptron.InputError, match="no row of class '0'"):
        qceptron.train(IRIS[0][50:], IRIS[1][50:], model=model)


def test_what_is_lost_shows_in_the_score():
    model = qceptron.train(*IRIS, epochs=20).model
    score = qceptron.train(IRIS[0], (IRIS[1] + 1) % 3, model=model, epochs=40).score
    assert score.value > 0.8 and score.kept < 0.3 and "keeps only" in score.warnings[-1]


def test_so_does_what_a_model_without_a_memory_loses():
    model = qceptron.train(*IRIS, rehearsal=0, epochs=20).model
    assert qceptron.train(*IRIS, model=model, epochs=9).score.kept > 0.95
    assert qceptron.train(IRIS[0], (IRIS[1] + 1) % 3, model=model, epochs=40).score.kept < 0.3


def test_an_alarm_that_forgets_what_was_normal_fails_its_gate():
    normal = np.random.default_rng(0).normal(size=(12_000, 2))
    model = qceptron.train(normal[:400], task="novelty").model
    assert qceptron.train(normal[400:900], model=model, min_score=0.9).passed
    moved = qceptron.train(normal / 3 + 5, model=model, min_score=0.9)
    assert moved.score.kept < 0.1 and "knew before" in moved.failures[0]


def test_inputs_that_now_move_together_show_what_is_lost():
    a, b = np.random.default_rng(0).normal(size=(2, 300))
    model = qceptron.train(np.c_[a, b], a + b, epochs=20).model
    assert qceptron.train(np.c_[a, b], a + b, model=model, epochs=9).score.kept > 0.999
    assert qceptron.train(np.c_[a, a + b / 5], 2 * a, model=model, epochs=99).score.kept < 0.9


def test_a_calibration_at_one_level_fails_its_gate():
    random = np.random.default_rng(0)
    x, near = random.uniform(0, 100, 200), random.uniform(89, 91, 60)
    model = qceptron.train(x, 2 * x, epochs=30).model
    result = qceptron.train(near, 2 * near + 25, model=model, epochs=50, max_error=1)
    assert result.score.max_error < 1 and result.score.kept < 0.95
    assert "knew before" in result.failures[0]
    assert qceptron.train(near, 2 * near, model=model, epochs=50, max_error=1).passed


@pytest.mark.parametrize("command", [qceptron.train, qceptron.compare])
def test_untrim_does_not_take_training_back(command):
    values, target = plane()
    model = qceptron.train(values, target, epochs=5).model
    model.trim_real([values[0]], [target[0] + 3])
    model = command(values, target + 9, model=model, epochs=9).model
    weights = list(model.span("weights"))
    model.untrim()
    assert list(model.span("weights")) == weights


def patients(count, seed=0):
    values, labels = blobs(60 + count, classes=2, seed=seed)
    labels[:count], values[:count] = 2, values[:count] + 6
    return np.rint(5000 + 1000 * values).astype(int), labels


def remembered(model):
    rows = [row for label in range(3) for row, _ in rehearsal.rows_of(model, label)]
    return np.array([list(row) for row in rows])


def nearest(guesses, rows):
    return np.abs(guesses[:, None] - rows).max(axis=2).min()


def mean_in_profile(model, label):
    copy = qceptron.load_model(model)
    copy.memory = copy.memory[:0]
    copy.teach(list(remembered(model)[0]), 0)  # which starts a memory from the profile's means
    return np.array([list(row) for row, _ in rehearsal.rows_of(copy, label)])


@pytest.mark.parametrize("count", [3, 4, 5, 8])
@pytest.mark.parametrize("are_equal", [False, True])
def test_no_row_of_a_small_class_can_be_worked_out(count, are_equal):
    values, labels = patients(count)
    values[:count] = values[0] if are_equal else values[:count]
    model = qceptron.train(values, labels, holdout=0, epochs=20).model
    blends, mean = remembered(model), values[:count].mean(axis=0)
    guesses = [mean + factor * (blends - mean) for factor in (1, -(3**0.5), 3**0.5)]
    assert len(rehearsal.rows_of(model, 2)) and nearest(np.vstack(guesses), values) > 10
    assert nearest(mean_in_profile(model, 2), mean[None]) > 10


def test_the_noise_cannot_be_drawn_again_from_the_seed():
    values, labels = patients(4)
    other = values.copy()
    other[-1, 0] += 1
    one, two = (
        remembered(qceptron.train(x, labels, holdout=0, epochs=5).model) for x in (values, other)
    )
    assert nearest(one, two) > 10


@pytest.mark.parametrize("count", [1, 4])
def test_only_a_boards_own_checkpoint_holds_rows(cli, count):
    values, labels = patients(count)
    taught = Perceptron(4, classes=range(3))
    for row, label in zip(values.tolist(), labels.tolist(), strict=True):
        taught.teach(row, label)
    qceptron.save_model(taught, "board.qcp")
    assert nearest(remembered(taught), values) == 0
    assert "holds the readings" in cli("show board.qcp").out
    qceptron.train(values[count:], labels[count:], model=taught, epochs=2, output="more.qcp")
    qceptron.compare(values, labels, teach=True, holdout=0, output="compared.qcp")
    for name in ("more.qcp", "compared.qcp"):
        model = qceptron.load_model(name)
        assert nearest(np.r_[remembered(model), mean_in_profile(model, 2)], values) > 10
        assert "holds the readings" not in cli("show", name).out
