"""How well a model learns in the field. tools/field_accuracy.py tries more sets."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import field_accuracy
import qceptron
from qceptron.model.novelty import novelty_of
from qceptron_core import Perceptron
from support.samples import blobs, tones, write_csv


def readings(load):
    values, labels = load(return_X_y=True)
    shares = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    return np.rint(20_000 + 8000 * shares).astype(np.int64), labels


IRIS, WINE = readings(datasets.load_iris), readings(datasets.load_wine)


@pytest.mark.parametrize(
    ("data", "is_held", "draws"), [(IRIS, False, 4), (WINE, False, 3), (IRIS, True, 1)]
)
def test_teaching_from_nothing_keeps_up_with_logistic_regression(monkeypatch, data, is_held, draws):
    monkeypatch.setattr(field_accuracy, "_HELD_DRAWS" if is_held else "_DRAWS", draws)
    pairs = [figure.split(" / ") for _, figure in field_accuracy.teaching(*data, is_held)]
    gaps = np.diff(np.array(pairs, float))
    assert len(gaps) == 3 and gaps.mean() <= 2 and gaps.max() <= 5


@pytest.mark.parametrize("way", ["teach", "train"])
def test_a_class_added_with_20_samples_is_as_good_as_training_afresh(way):
    (values, labels), gaps = WINE, []
    for new in range(3):
        random, moved = np.random.default_rng(new), (labels + new) % 3
        known, rest = np.split(random.permutation(len(labels)), [120])
        old, added = known[moved[known] < 2], known[moved[known] == 2][:20]
        model = qceptron.train(values[old], moved[old], holdout=0, epochs=30).model
        if way == "teach":
            model.add_class("2")
            field_accuracy.teach(model, values[added], moved[added])
        else:
            model = qceptron.train(
                values[added], moved[added], model=model, holdout=0, epochs=50
            ).model
        both = np.r_[old, added]
        afresh = qceptron.train(values[both], moved[both], holdout=0, epochs=30).model
        scores = [field_accuracy.accuracy(m, values[rest], moved[rest]) for m in (model, afresh)]
        gaps.append(scores[1] - scores[0])
    assert np.mean(gaps) <= 3


@pytest.mark.parametrize("right_classes", [(0,), (0, 1, 2)])
@pytest.mark.parametrize(("start", "loss"), [("trained", 2), ("taught", 5)])
def test_wrong_labels_do_not_poison_the_memory(start, right_classes, loss):
    (values, labels), random = IRIS, np.random.default_rng(0)
    model = field_accuracy.taught(values[::2], labels[::2], 3)
    if start == "trained":
        model = qceptron.train(values, labels, holdout=0, epochs=30).model
    control = qceptron.load_model(model)
    field_accuracy.teach(model, values[:40], np.full(40, 2))
    right = random.choice(np.flatnonzero(np.isin(labels, right_classes)), 500)
    scores = [
        field_accuracy.accuracy(field_accuracy.teach(one, values[right], labels[right]), *IRIS)
        for one in (model, control)
    ]
    assert scores[0] >= scores[1] - loss
    assert field_accuracy.accuracy(model, values[:50], labels[:50]) == 100


def test_novelty_finds_a_class_that_was_left_out():
    for _, figures in field_accuracy.novelty(*IRIS):
        area, false_alarms, found = map(float, figures.replace("%", "").split(", "))
        assert area >= 0.95 and false_alarms <= 5 and found > 50


@pytest.mark.parametrize("options", [{}, {"input_bits": 16}, {"input_bits": 5}, {"hidden": 2}])
def test_predict_reports_the_cores_novelty(options):
    values, labels = blobs()
    model = qceptron.train(values, labels, epochs=2, **options).model
    rows = np.r_[values, values[:20] * 9]
    result = qceptron.predict(model, rows)
    assert result.novelty.tolist() == [model.novelty(model.sample_from(row)) for row in rows]
    assert result.novel_rows == sum(result.novelty > 100) and sum(result.novelty[-20:] > 100) > 17


def test_a_model_with_several_targets_has_novelty_too():
    values, labels = blobs()
    result = qceptron.train(values, np.c_[labels == 0, labels == 1] * 1, epochs=2)
    assert np.median(novelty_of(result.model, result.plan.test)) < 100
    assert result.model.novelty(result.model.sample_from([30, 0, 0, 0])) > 100


def test_from_healthy_rows_to_an_alarm(cli):
    values, labels = blobs(600, classes=2, spread=0.3)
    names = [f"f{n}" for n in range(4)]
    pd.DataFrame(values[labels == 0], columns=names).to_csv("healthy.csv", index=False)
    done = cli("compare healthy.csv --task novelty --json -o m.qcp")
    assert done.status == 0 and done.json["task"] == "novelty" and done.json["features"] == names
    assert done.json["score"]["fixed"] >= 0.95
    assert "false alarms" in cli("train healthy.csv --task novelty").out

    pd.DataFrame(values, columns=names).to_csv("later.csv", index=False)
    cli("predict m.qcp later.csv -o out.csv")
    found = pd.read_csv("out.csv")
    assert list(found) == ["row", "novelty"] and np.mean((found.novelty > 100) == labels) > 0.97
    named = pd.DataFrame(values, columns=names).assign(label=np.where(labels, "fault", "normal"))
    named.to_csv("named.csv", index=False)
    assert cli("predict m.qcp named.csv --json").json["score"]["recall"]["fault"] == 1
    assert cli("train named.csv --model m.qcp --epochs 5 --json").json["score"]["fixed"] == 1


def test_a_healthy_recording_gets_a_window_of_its_own():
    signal, labels = tones(2, 3000)
    model = qceptron.train(signal[labels == 0], task="novelty", window="auto").model
    alarms = [qceptron.predict(model, signal[labels == y]).novelty > 100 for y in (0, 1)]
    assert model.window.length == 64 and alarms[0].mean() <= 0.05 and alarms[1].all()


def test_every_healthy_recording_is_learned(cli):
    random = np.random.default_rng(0)
    for name, rows, level in (("idle", 40, 1000), ("busy", 400, 5000)):
        values = np.rint(random.normal(level, 50, (rows, 3)))
        pd.DataFrame(values, columns=list("abc")).assign(label="fine").to_csv(
            f"{name}.csv", index=False
        )
    done = cli("train idle.csv busy.csv --task novelty --json -o m.qcp")
    assert done.json["classes"] == ["fine"] and done.json["score"]["fixed"] >= 0.95
    assert cli("predict m.qcp idle.csv --json").json["score"]["fixed"] >= 0.95
    Path("idle.csv").write_text(Path("idle.csv").read_text().replace("fine", "good"))
    done = cli("predict m.qcp idle.csv --json")
    assert done.json["score"] is None and "not scored" in done.err
    assert "Keep only the normal rows" in cli("train idle.csv busy.csv --task novelty").err


def test_the_novelty_column_is_added_on_request(cli):
    data = write_csv("d.csv", *blobs())
    cli("train", data, "--epochs 1 -o m.qcp")
    assert cli("predict m.qcp", data).out.startswith("row,y\n")
    assert cli("predict m.qcp", data, "--novelty").out.startswith("row,y,novelty\n")
    cli("train", data, "--epochs 1 --no-profile --rehearsal 0 -o m.qcp")
    assert cli("predict m.qcp", data, "--json").json["novelty"] is None
    assert "needs a classifier with a profile" in cli("predict m.qcp", data, "--novelty").err


@pytest.mark.parametrize(
    ("command", "rows", "cause"),
    [
        ("train --target y", 99, "every classifier has novelty"),
        ("train --no-profile", 99, "leave out --no-profile"),
        ("train", 9, "it takes 10"),
        ("train --rule pa", 99, "needs the logistic rule"),
        ("check", 99, "goes with train and compare"),
        ("sweep", 99, "goes with train and compare"),
    ],
)
def test_novelty_refusals(cli, command, rows, cause):
    done = cli(command, write_csv("d.csv", *blobs(rows)), "--task novelty")
    assert done.status == 2 and cause in done.err


def test_a_new_class_comes_from_a_files_name(cli):
    signal, labels = tones(3, 600)
    for label, name in enumerate(("low", "mid", "high")):
        pd.DataFrame(signal[labels == label], columns=["x", "z"]).to_csv(f"{name}.csv", index=False)
    cli("train low.csv mid.csv --window 32 --epochs 5 -o m.qcp")
    assert "--label-from makes a new class" in cli("train high.csv --model m.qcp").err
    assert (
        cli("compare high.csv --label-from name --model m.qcp --epochs 5 -o more.qcp").status == 0
    )
    found = cli("predict more.qcp low.csv mid.csv high.csv --json").json["score"]["recall"]
    assert found == {"low": 1, "mid": 1, "high": 1}


def test_a_profile_does_not_give_a_rare_class_away():
    values, labels = blobs(classes=2)
    labels[:2] = 2
    model = qceptron.train(values, labels, holdout=0, epochs=1).model
    assert not any(model.profile[-2 * 4 :])


@pytest.mark.parametrize("options", [{}, {"activation": "tanh"}])
@pytest.mark.parametrize(("gain", "levels"), [(1, [400]), (0.7, [200, 800]), (1.3, [0, 500, 900])])
def test_a_drifted_sensor_reads_true_everywhere_after_a_trim(options, gain, levels):
    def volts(level):
        level = np.asarray(level, float)
        return 0.5 + (np.arctanh(level / 1250) if options else level / 400)

    truth = np.linspace(0, 1000, 101)
    scale = 1250 if options else 1
    model = qceptron.train(
        volts(truth)[:, None], truth / scale, holdout=0, epochs=200, **options
    ).model
    drifted = gain * volts(truth) + 0.3
    assert abs(model.predict_real([drifted[50]]) * scale - 500) > 10
    model.trim_real([[gain * volts(level) + 0.3] for level in levels], np.divide(levels, scale))
    answers = np.array([model.predict_real([value]) for value in drifted]) * scale
    assert np.abs(answers - truth).max() <= 5


def test_a_memory_of_the_usual_size_stays_within_24_kb_as_classes_are_added():
    random, model = np.random.default_rng(0), Perceptron(300, classes=["a"])
    for row in random.integers(0, 999, (16, 300)).tolist():
        model.teach(row, 0)
    for name in "bcd":
        model.add_class(name)
    assert 4 * len(model.memory) <= 24 * 1024 and model.memory[1] == 5


def test_real_values_are_still_taken_after_a_class_is_added():
    values, labels = blobs()
    model = qceptron.train(values, labels, epochs=3).model
    before = [model.predict_real(row) for row in values]
    model.add_class("new")
    assert [model.predict_real(row) for row in values] == before and len(set(before)) == 3


def test_a_class_taught_far_beyond_the_range_is_not_novel():
    """With any scaling, whose range need not end where the probe does."""
    random = np.random.default_rng(0)
    for spread in (3, 50, 777):
        values = random.normal(1000, spread, (200, 3)).round()
        model = qceptron.train(values, values[:, 0] > 1000, ranges={"x2": (0, 30_000)}).model
        label, far = model.add_class("far"), [1000, -90_000, 1000 + 4000 * spread // 50]
        assert all(model.teach(far, label) for _ in range(3))
        assert model.novelty(far) <= 100 == qceptron.predict(model, [far]).novelty[0] + 100
        assert model.novelty([1000, 400_000, 1000]) == 25_600
