"""Real far points are learned, codes are skipped, and a glitch never helps a gate."""

import re
import shlex

import numpy as np
import pytest
from sklearn import datasets

import qceptron
from qceptron.data.dataset import Verdict
from qceptron.data.load import load
from support.samples import blobs, plane, write_csv


def calibration(far_points=4, counts_at_span=1900, noise=2):
    ppm = np.r_[np.tile([0, 1, 2, 5, 10], 8), [500] * far_points] * 1.0
    counts = np.where(ppm > 100, counts_at_span, 400 + 3 * ppm)
    return (counts + noise * np.random.default_rng(0).normal(size=len(ppm))).round()[:, None], ppm


def coded(where, code, share, classify=False, seed=0):
    """Data with a code in that share of its rows, and which rows those are."""
    values, target = blobs(400, seed=seed) if classify else plane(400, noise=0.3, seed=seed)
    values, target = (40 + 3 * values).round(2), target.round(2) * 1.0
    rows = np.random.default_rng(seed).permutation(400) < 400 * share
    if where in ("input", "rows"):
        values[rows, : 1 if where == "input" else None] = code
    if where in ("target", "rows"):
        target[rows] = code
    return values, target, rows


@pytest.mark.parametrize("far_points", [1, 2, 4])
@pytest.mark.parametrize("noise", [0, 2])
def test_span_points_are_kept_and_scaled_for(far_points, noise):
    values, ppm = calibration(far_points, noise=noise)
    result = qceptron.train(values, ppm, task="regress")
    whole = qceptron.predict(result.model, values, ppm, max_error=5)
    assert result.plan.rows_skipped == 0 and whole.passed and whole.score.value > 0.999
    assert whole.score.rows == len(ppm) and result.model.saturated == 0


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_a_switch_explains_one_exact_far_target(share):
    values, target = plane(400)
    on = np.random.default_rng(0).random(400) < share
    result = qceptron.train(np.c_[values, on], np.where(on, 2000, target))
    assert result.plan.rows_skipped == 0 and result.score.value > 0.99


@pytest.mark.parametrize("share", [0.01, 0.1, 0.4])
@pytest.mark.parametrize("code", [-999, -200, 9999, 65535])
@pytest.mark.parametrize("where", ["input", "target", "rows"])
@pytest.mark.parametrize("classify", [False, True])
def test_a_code_is_an_empty_cell(classify, where, code, share):
    values, target, rows = coded(where, code, share, classify)
    found, clean = load((values, target)), load((values[~rows], target[~rows]))
    assert found.schema == clean.schema and found.skipped == rows.sum()
    assert np.array_equal(found.values, clean.values)
    assert np.array_equal(found.targets, clean.targets)
    assert f"Took {code} in" in found.notes[0]


@pytest.mark.parametrize("code", [85, 0])
@pytest.mark.parametrize("where", ["input", "target"])
def test_an_ordinary_number_is_set_aside_but_still_counts_against_a_gate(where, code):
    values, target, rows = coded(where, code, 0.2)
    target = target + 30 * (target != code)
    result = qceptron.train(values, target, epochs=20, min_score=0.9)
    assert result.plan.rows_skipped == rows.sum() and result.score.value > 0.98
    assert "taken for glitches" in result.failures[0]


def test_a_reading_at_its_rail_is_not_skipped_where_the_target_bears_it_out():
    with pytest.raises(qceptron.InputError, match="--missing x1=65535"):
        qceptron.train(*calibration(counts_at_span=65535, noise=0), task="regress")


def test_far_set_points_that_do_no_harm_are_kept():
    values, target = plane(200)
    chamber = np.r_[[-40] * 10, [85] * 10, np.linspace(20, 25, 180)]
    assert qceptron.train(np.c_[values, chamber], target, epochs=1).plan.rows_skipped == 0


@pytest.mark.parametrize("task", [None, "classify"])
def test_255_among_two_labels_is_a_code(task):
    values, labels = blobs(classes=2)
    labels[::5] = 255
    assert qceptron.train(values, labels, task=task, epochs=1).model.classes == ("0", "1")


def test_several_codes_in_several_columns():
    values, target, rows = coded("target", -200, 0.1)
    values[:30, 0], values[20:50, 0], values[40:70, 1], values[399, 2] = -9999, -999, 9999, 9999
    rows[:70] = rows[399] = True
    assert list(load((values, target)).file_rows) == list(np.flatnonzero(~rows) + 1)


def test_a_code_just_below_a_wide_column_and_one_that_fills_a_column():
    random = np.random.default_rng(0)
    nox = random.lognormal(5, 0.8, 2000).round()
    values = np.c_[nox + random.normal(size=2000) * 20, np.where(np.arange(2000) < 200, nox, -200)]
    nox[::6] = -200
    data = load((values, nox))
    assert data.schema.features == ("x1",) and data.skipped == 334


def test_codes_are_skipped_in_a_test_file_and_by_predict(cli):
    values, target, rows = coded("input", -999, 0.1)
    write_csv("dirty.csv", values, target)
    write_csv("clean.csv", *coded("input", -999, 0, seed=1)[:2])
    write_csv("one.csv", *coded("input", -999, 1 / 400, seed=2)[:2])
    for train, test, scored in (("dirty", "one", 399), ("clean", "dirty", 360)):
        done = cli(f"train {train}.csv --test {test}.csv --min-score 0.98 -o m.qcp --json")
        assert done.status == 0 and done.json["score"]["rows"] == scored
    done = cli("predict m.qcp dirty.csv --min-score 0.98 --json")
    assert done.status == 0 and done.json["rows"] == {"used": 360, "skipped": rows.sum()}


def test_missing_names_a_code_that_no_gap_shows(cli):
    values, target, rows = coded("input", 40, 0.1)
    values[:, 1] = np.where(np.arange(400) < 5, 40, values[:, 1] + 0.001)
    write_csv("d.csv", values + np.array([0, 0, 0.001]), target + 0.001)
    named = cli("train d.csv --missing f0=40 --epochs 9 --json").json
    assert named["rows"]["skipped"] == (values[:, 0] == 40).sum() and named["score"]["fixed"] > 0.98
    everywhere = cli("check d.csv --missing 40 --missing -1 --json").json
    assert everywhere["rows"]["skipped"] == (values[:, :2] == 40).any(axis=1).sum() > rows.sum()
    assert (
        qceptron.train("d.csv", missing={"f0": 40}, epochs=1).plan.rows_skipped
        == named["rows"]["skipped"]
    )
    assert "--missing takes a number" in cli("train d.csv --missing NA").err
    assert "no column 'f9'" in cli("train d.csv --missing f9=1").err


@pytest.mark.parametrize("far_points", [1, 4])
def test_where_the_data_cannot_tell_it_stops_and_both_options_work(cli, far_points):
    write_csv(
        "d.csv", *calibration(far_points, counts_at_span=430 if far_points > 1 else 480, noise=1)
    )
    done = cli("train d.csv --task regress --holdout 0 --max-error 5")
    assert done.status == 2
    for option, skipped, status in (("--missing", far_points, 0), ("--range", 0, 1)):
        value = re.search(rf"{option} (\S+)\.", done.err)[1]
        again = cli("train d.csv --task regress --holdout 0 --max-error 5 --json", option, value)
        assert (again.status, again.json["rows"]["skipped"]) == (status, skipped), shlex.quote(
            value
        )


@pytest.mark.parametrize("command", ["train", "train --holdout 0", "compare"])
def test_glitches_are_left_out_of_the_score_but_not_of_a_gate(cli, command):
    values, target = plane(200)
    target[[5, 77]], values[120, 0] = (4100, 7300), 65535
    write_csv("d.csv", values, target)
    done = cli(command, "d.csv --epochs 20 --json")
    score = done.json["score"]
    assert done.status == 0 and done.json["rows"]["skipped"] == 3 and score["fixed"] > 0.99
    assert score["with_glitches"]["rows"] == score["rows"] + 3
    for gate in ("--max-error 1", "--min-score 0.9"):
        gated = cli(command, "d.csv --epochs 20", gate)
        assert gated.status == 1 and "3 rows taken for glitches" in gated.out
    assert (
        cli(
            command, "d.csv --epochs 20 --max-error 1 --missing 4100 --missing 7300 --missing 65535"
        ).status
        == 0
    )


def test_a_far_value_that_marks_a_class_is_real():
    values, labels = blobs(300, classes=2)
    values[:30, 0], labels[:30] = -127, 2
    result = qceptron.train(values, labels)
    assert result.plan.rows_skipped == 0 and result.score.recall["2"] == 1


def test_darkness_is_no_code():
    random = np.random.default_rng(0)
    night, occupied = random.random(400) < 0.3, random.random(400) < 0.5
    light = np.where(night, 0, 300 + 150 * occupied + 30 * random.normal(size=400)).round()
    assert load((light, occupied & ~night)).skipped == 0


def test_keep_vouches_for_a_far_class(cli):
    write_csv("d.csv", *coded("target", 99, 0.2, classify=True)[:2])
    assert cli("train d.csv --epochs 1 --json").json["classes"] == ["0", "1", "2"]
    assert cli("train d.csv --epochs 1 --keep y --json").json["classes"] == ["0", "1", "2", "99"]


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_sound_data_loses_no_row(name):
    data = load(getattr(datasets, f"load_{name}")(return_X_y=True))
    assert data.skipped == 0 and not data.marked(Verdict.GLITCH, Verdict.DOUBT).any()


@pytest.mark.parametrize("seed", range(3))
def test_rare_classes_at_far_levels_are_told_apart(seed):
    def draw(labels):
        values = random.normal(size=(len(labels), 4))
        values[:, 0] += np.array([0, 100, 300])[labels]
        return values, labels

    random = np.random.default_rng(seed)
    train, test = draw(np.repeat([0, 1, 2], [584, 8, 8])), draw(np.arange(600) % 3)
    train[0][-1, 0] = 65535  # a glitch must not set the scale
    assert min(qceptron.train(*train, test=test).score.recall.values()) > 0.95


def test_the_estimators_skip_codes_too():
    values, target, rows = coded("input", -999, 0.2)
    fitted = qceptron.PerceptronRegressor(epochs=20).fit(values, target)
    assert fitted.score(values[~rows], target[~rows]) > 0.98


def load_cell():
    grams = np.repeat([0, 100, 200, 500, 1000, 2000], 30) * 1.0
    return (200 * (grams - 2300) + np.random.default_rng(0).normal(0, 60, 180)).round(), grams


def test_spikes_near_a_columns_range_do_not_bend_the_line():
    raw, grams = load_cell()
    spikes = [20, 27, 78, 80, 88, 101, 171]
    raw[spikes] = 5463, 5015, 5598, 5587, 5070, 5382, 5180
    result = qceptron.train(raw, grams, task="regress", epochs=40, max_error=5)
    [line] = qceptron.describe(result.model).equations
    assert (line.bias, line.weights["x1"]) == pytest.approx((2300, 0.005), rel=0.002)
    assert result.plan.rows_skipped == 7 and "7 rows taken for glitches" in result.failures[0]
    assert not load((raw, grams), ranges={"y": (0, 2000)}).marked(Verdict.GLITCH).any()


@pytest.mark.parametrize("inputs", [1, 3])
@pytest.mark.parametrize("where", ["input", "target", "curve's target"])
def test_85_within_a_thermometers_range_is_a_glitch(where, inputs):
    random = np.random.default_rng(0)
    values = random.uniform(20, 100, (300, inputs)).round(2)
    target = values.mean(axis=1) + random.normal(0, 0.2, 300)
    stuck = (random.random(300) < 0.1) & (values[:, 0] < 55) & (target < 70)
    (values[:, 0] if where == "input" else target)[stuck] = 85
    values = np.exp(-values / 40) if "curve" in where else values
    assert np.array_equal(load((values, target)).marked(Verdict.GLITCH), stuck)


@pytest.mark.parametrize(
    "curve",
    [
        np.exp,
        np.square,
        lambda x: np.minimum(x, 1.2),
        lambda x: x + 4 * np.maximum(x - 1.5, 0),
        lambda x: x + 3 * (np.arange(len(x)) > 360),  # the sensor shifts, and stays so
        lambda x: np.maximum(x - 1.6, 0) ** 3 * (np.arange(len(x)) % 3 == 0),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_ends_of_a_curve_and_a_new_state_are_no_glitches(curve, seed):
    x, other, noise = np.random.default_rng(seed).normal(size=(3, 400))
    data = load((np.c_[x, other], curve(x) * (1 + noise / 100)))
    assert not data.marked(Verdict.GLITCH).any()


@pytest.mark.parametrize(
    "response",
    [
        lambda x, noise: x + noise * (0.002 * x**2.5 + 0.005),
        lambda x, noise: np.where(x < 0.5, 20 * x, 10 - x) + 0.03 * noise,
        lambda x, noise: (36 * x + 12) % 360 + 0.03 * noise,
    ],
)
def test_growing_noise_a_fold_and_a_wrap_are_no_glitches(response):
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 300)
    assert not load((x, response(x, random.normal(size=300)))).marked(Verdict.GLITCH).any()


def test_a_target_that_sticks_for_long_is_still_a_glitch():
    heat = 60 + 40 * np.sin(np.arange(300) / 25)
    raw = 30 * heat + np.random.default_rng(0).normal(0, 5, 300)
    heat[115:135] = 85
    assert np.array_equal(load((raw, heat)).marked(Verdict.GLITCH), heat == 85)
