"""A log is scored on time that training did not see."""

import numpy as np
import pandas as pd
import pytest

import qceptron
from qceptron.learning.options import sort_keywords
from qceptron.learning.plan import make_plan
from support.samples import blobs, plane

ROWS = np.arange(400)
CLOCKS = {
    "none": {},
    "unix": {"timestamp": 1_700_000_000 + 10 * ROWS},
    "millis": {"millis": 500 * ROWS},
    "text": {"when": pd.date_range("2024-05-01", periods=400, freq="min").astype(str)},
}


def plan_of(source, **options):
    return make_plan(source, *sort_keywords(options | {"epochs": 1}))


def walks(seed, clock="none"):
    steps = np.random.default_rng(seed).normal(size=(400, 7))
    return pd.DataFrame(steps.cumsum(axis=0), columns=[*"abcdef", "y"]).assign(**CLOCKS[clock])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("clock", CLOCKS)
def test_unrelated_drifts_are_no_better_than_the_baseline(clock, seed):
    result = qceptron.train(walks(seed, clock), target="y", epochs=10)
    assert result.plan.test.file_rows.tolist() == list(range(301, 401))
    assert result.score.value < 0 and "no better" in result.score.warnings[0]


@pytest.mark.parametrize("order", [ROWS[::-1], np.random.default_rng(0).permutation(400)])
@pytest.mark.parametrize("clock", ["unix", "millis", "text"])
def test_the_clock_says_which_rows_are_the_latest(clock, order):
    plan = plan_of(walks(0, clock).iloc[order], target="y")
    assert sorted(order[plan.test.file_rows - 1]) == list(range(300, 400))


def test_a_monitors_stamps_are_a_clock_even_past_midnight(tmp_path):
    values, target = plane(400, 1)
    times = pd.date_range("2024-05-01 23:59", periods=400, freq="500ms").strftime("%H:%M:%S.%f")
    lines = (
        f"{t[:-3]} -> {x:.3f},{y:.3f}\n" for t, (x,), y in zip(times, values, target, strict=True)
    )
    (tmp_path / "log.txt").write_text("".join(lines))
    plan = plan_of(tmp_path / "log.txt")
    assert plan.test.file_rows.min() == 301 and plan.model.sample_rate == 2


def test_tables_are_still_shuffled_even_if_sorted_by_class():
    values, labels = blobs(300)
    for source in (plane(), (values[np.argsort(labels)], np.sort(labels))):
        assert "at random" in " ".join(plan_of(source).notes)


@pytest.mark.parametrize(("spells", "held"), [(1, 0.25), (3, 1 / 3)])
def test_classes_that_take_turns_are_each_trained_and_scored(spells, held):
    labels = np.r_[np.tile(np.repeat([0, 1], 120 // spells), spells), [2] * 160]
    frame = pd.DataFrame(CLOCKS["unix"] | {"x": blobs(400)[0][:, 0], "label": labels})
    plan = plan_of(frame)
    assert np.bincount(plan.test.targets[:, 0].astype(int)).tolist() == [120 * held] * 2 + [40]
    for label in range(3):
        train, test = (part.times[part.targets[:, 0] == label] for part in (plan.train, plan.test))
        assert train.max() < test.min()


@pytest.mark.parametrize("clock", ["none", "unix"])
@pytest.mark.parametrize(
    "levels",
    [
        np.linspace(-20, 100, 400),
        np.linspace(100, -20, 400) + np.random.default_rng(0).normal(0, 0.5, 400),
        np.repeat([0, 500, 100, 20, 200, 50, 1000, 3000], 50) + 0.5,
        np.interp(ROWS, [0, 150, 399], [20, 80, -30]),
    ],
)
def test_a_sweep_is_trained_on_over_its_whole_range(levels, clock):
    raw = 3 * levels + np.random.default_rng(1).normal(0, 1, 400)
    frame = pd.DataFrame(CLOCKS[clock] | {"raw": raw, "level": levels})
    result = qceptron.train(frame, epochs=20)
    assert np.ptp(result.plan.train.targets) == np.ptp(levels) and not result.score.warnings
    assert np.ptp(result.plan.test.targets) > 0.8 * np.ptp(levels) and result.score.value > 0.999
    assert np.count_nonzero(np.diff(result.plan.test.file_rows) > 1) < 8


def test_a_function_sampled_in_order_is_a_sweep_of_its_input():
    x = np.linspace(0, 9, 200)
    assert np.ptp(plan_of((x, np.sin(x))).train.values) == 9


@pytest.mark.parametrize("seed", range(4))
def test_the_extreme_recordings_of_a_calibration_are_never_held_out(seed):
    ppm = np.repeat([10.5, 50, 200, 900], 10)
    frame = pd.DataFrame({"recording": np.arange(40) // 10, "x": ppm + ROWS[:40] % 3, "ppm": ppm})
    plan = plan_of(frame, seed=seed)
    assert len(plan.test) == 20 and set(plan.test.targets[:, 0]) == {50, 200}


def pump(casing, rows=600):
    noise = np.random.default_rng(0).normal(size=(rows, 3)) * [0.03, 0.2, 0.01]
    frame = pd.DataFrame(noise + np.array([24, 2, 0.2]), columns=["casing", "current", "shake"])
    return frame.assign(casing=frame.casing + casing(np.arange(rows) / rows))


@pytest.mark.parametrize("casing", [lambda t: 2 * t, lambda t: np.exp(-t), lambda t: t / 5])
def test_an_input_that_still_drifts_is_named_and_fails_an_alarms_gate(casing):
    result = qceptron.train(pump(casing), task="novelty", min_score=0.8)
    assert result.score.drifting == ("casing",) and "'casing'" in result.score.warnings[-1]
    assert not result.passed and result.score.to_json()["false_alarm_interval"][1] > 0.5


@pytest.mark.parametrize(
    "casing", [lambda t: 0, lambda t: np.exp(-30 * t), lambda t: np.sin(30 * t)]
)
def test_an_input_that_has_settled_is_not(casing):
    result = qceptron.train(pump(casing), task="novelty", min_score=0.8)
    assert result.passed and not result.score.drifting and result.plan.test.file_rows[0] == 451


def test_many_short_healthy_recordings_get_a_window_and_a_score():
    noise = np.random.default_rng(0).normal(0, 100, 25_600)
    frame = pd.DataFrame({"recording": np.arange(25_600) // 256, "x": noise})
    score = qceptron.train(frame, task="novelty", window="auto").score
    assert score.unseen and score.recordings == 25


def pieces(folder, frame, name, count=12):
    for at, rows in enumerate(np.array_split(np.arange(len(frame)), count)):
        frame.iloc[rows].to_csv(folder / name.format(at + 1), index=False)
    return folder


@pytest.mark.parametrize("name", ["2024-03-{:02}.csv", "log{}.csv"])
def test_a_log_in_several_files_is_scored_on_the_last_ones(tmp_path, name):
    plan = plan_of(pieces(tmp_path, walks(0), name), target="y")
    assert set(plan.test.file_numbers) == {9, 10, 11}


def test_a_drift_is_followed_from_one_file_into_the_next(tmp_path):
    folder = pieces(tmp_path, pump(lambda t: t / 2, 1200), "{}.csv")
    result = qceptron.train(folder, task="novelty", min_score=0.8)
    assert result.score.drifting == ("casing",) and not result.passed


def test_recordings_of_other_states_are_no_drift(tmp_path):
    folder = pieces(tmp_path, pump(lambda t: np.floor(12 * t), 1200), "{}.csv")
    assert not qceptron.train(folder, task="novelty").score.drifting


def test_what_may_be_a_sweep_or_an_ageing_sensor_has_its_drift_named():
    noise = np.random.default_rng(0).normal(0, 0.1, (2, 400))
    columns = {"casing": ROWS / 100 + noise[0], "ppm": np.sqrt(ROWS) + noise[1]}
    assert qceptron.train(pd.DataFrame(CLOCKS["unix"] | columns), epochs=9).score.drifting
