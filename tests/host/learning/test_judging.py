"""Alarms, the input to blame, confidence, and the ranking of inputs."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import qceptron
from qceptron_core import Perceptron, configure
from support.samples import blobs, tones, write_csv

NAMES = ["shake", "current", "heat"]


def healthy(rows, seed=0, lasting=0.0):
    """With a standard deviation of 100. `lasting` is the correlation between neighbours."""
    noise = np.random.default_rng(seed).normal(0, 100 * np.sqrt(1 - lasting**2), (rows, 3))
    for at in range(1, rows if lasting else 0):
        noise[at] += lasting * noise[at - 1]
    return pd.DataFrame(np.rint(2000 + noise), columns=NAMES)


def watcher(**options):
    return qceptron.train(healthy(2000), task="novelty", **options).model


def test_a_glitch_is_no_alarm_but_a_fault_is_and_has_a_culprit():
    rows = healthy(3000, 1)
    rows.loc[500:502, "heat"] = 60_000
    rows.loc[2000:2099, "current"] += 600
    found = qceptron.predict(model := watcher(), rows)
    [alarm] = found.alarms
    assert found.novel_rows > 120 and model.settings["persistence"] <= 8
    assert alarm["blame"] == "current" and 2004 < alarm["row"] < 2012 and 95 < alarm["rows"] < 105


def test_the_persistence_follows_how_long_healthy_spells_last():
    model = qceptron.train(healthy(4000, 0, 0.9), task="novelty").model
    later = healthy(4000, 1, 0.9) + 100
    assert model.settings["persistence"] > 15 and not qceptron.predict(model, later).alarms
    model = qceptron.train(healthy(4000, 0, 0.9), task="novelty", persistence=2).model
    assert len(qceptron.predict(model, later).alarms) > 5


def test_false_alarms_are_counted_by_the_hour(cli):
    rows = healthy(2400).assign(time=pd.date_range("2026-01-01", periods=2400, freq="12s"))
    rows.loc[[*range(1900, 1920), *range(2200, 2220), *range(2300, 2320)], "shake"] += 700
    rows.to_csv("pump.csv", index=False)
    score = cli("train pump.csv --task novelty --json").json["score"]
    assert (score["alarms"], score["hours"], score["alarms_per_hour"]) == (3, 2, 1.5)
    assert "3 false alarms in 2 hours: 1.5 an hour" in cli("train pump.csv --task novelty").out


def test_following_bears_a_slow_drift_and_still_catches_a_slow_fault():
    rows = healthy(12_000, 1)
    drifted, worn = (
        rows.assign(heat=rows.heat + np.linspace(0, end, len(rows))) for end in (300, 900)
    )
    plain, following = watcher(), watcher(follow=3)
    assert (
        qceptron.predict(plain, drifted).alarms and not qceptron.predict(following, drifted).alarms
    )
    last = qceptron.predict(following, worn).alarms[-1]
    assert last["blame"] == "heat" and last["row"] < 9500 < 11_990 < last["row"] + last["rows"]


def test_a_followed_drift_is_saved_and_the_tally_is_not():
    model, before = watcher(follow=3), watcher(follow=3).to_bytes()
    assert [model.alarm([9000] * 3) for _ in range(9)][-1] and model.to_bytes() == before
    for x in (healthy(900, 1) + np.array([0, 0, 150])).astype(int).to_numpy().tolist():
        model.alarm(x)
    drift = list(Perceptron.from_bytes(model.to_bytes()).span("drift"))
    assert np.array(drift) / 2**24 == pytest.approx([0, 0, 1.5], abs=0.2)


@pytest.mark.parametrize(
    "options", [{}, {"rule": "perceptron"}, {"curves": 4, "follow": 2}, {"hidden": 3}]
)
@pytest.mark.parametrize("classes", [2, 4])
def test_predict_gives_what_the_core_does(cli, classes, options):
    values, labels = blobs(200, classes=classes, spread=1.5)
    model = qceptron.train(values, labels, epochs=3, output="m.qcp", **options).model
    values[50:70] *= 3
    values[90, 2] = 1e6
    write_csv("d.csv", values, labels)
    pd.read_csv("d.csv").set_axis([*model.features, "y"], axis=1).to_csv("d.csv", index=False)
    for _ in range(2):  # it may replace its own answers
        assert cli("predict m.qcp d.csv --confidence --alarm -o out.csv").status == 0
    rows, still = pd.read_csv("out.csv").fillna(""), qceptron.load_model(model)
    for x, row in zip(map(model.sample_from, values), rows.itertuples(), strict=True):
        still.predict(x)
        culprit = model.features[model.blame(x)] * (model.novelty(x) > 100)
        assert (row.confidence, row.blame, row.alarm) == (
            still.confidence(),
            culprit,
            model.alarm(x),
        )
    assert rows.alarm.any() and rows.confidence[90] == 0


@pytest.mark.parametrize(
    ("classes", "spread", "rule"),
    [(2, 2, None), (4, 1.5, None), (3, 0.6, None), (3, 2, "averaged")],
)
def test_confidence_is_logistic_regressions_probability(classes, spread, rule):
    values, labels = blobs(1200, 5, classes, spread)
    model = qceptron.train(values[:800], labels[:800], holdout=0, rule=rule).model
    peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(values[:800], labels[:800])
    found = qceptron.predict(model, values[800:])
    gaps = found.confidence - 100 * peer.predict_proba(values[800:]).max(axis=1)
    assert np.abs(gaps[found.novelty <= 100]).mean() < (4 if rule else 2)


def test_rows_from_another_site_are_not_confident():
    values, labels = blobs(300)
    found = qceptron.predict(
        qceptron.train(values, labels, epochs=9).model, np.add(values, [0, 9, 0, -7])
    )
    assert found.novel_rows == 300 and found.confidence.max() < 50


def test_a_regression_has_no_confidence(cli):
    cli(
        "train",
        data := write_csv("d.csv", blobs()[0], blobs()[0][:, 0] * 2.5),
        "--epochs 1 -o m.qcp",
    )
    assert "go with classes" in cli("predict m.qcp", data, "--confidence").err
    assert "does not have" in cli("train", data, "--follow 2").err
    with pytest.raises(ValueError, match="regression"):
        qceptron.load_model("m.qcp").confidence()


def test_the_ranking_is_what_training_without_each_input_loses(cli):
    values = np.random.default_rng(0).normal(size=(800, 5))
    values[:, 4] = values[:, 3] + 0.05 * values[:, 4]
    target = values @ [1, 3, 0, 1, 1] + np.random.default_rng(1).normal(size=800)
    known, later = slice(600), slice(600, None)

    def score(*without):
        rest = np.delete(values, without, axis=1)
        return LinearRegression().fit(rest[known], target[known]).score(rest[later], target[later])

    tested = values[later], target[later]
    ranking = qceptron.train(values[known], target[known], test=tested, output="m.qcp").to_json()[
        "ranking"
    ]
    wanted = {
        f"x{at + 1}": LinearRegression().fit(values[known], target[known]).score(*tested)
        - score(at)
        for at in range(5)
    }
    assert ranking == pytest.approx(wanted, abs=0.005) and list(ranking)[:2] == ["x2", "x1"]
    assert cli("show m.qcp --json").json["ranking"] == ranking
    assert "R2 lost without each: x2 0." in cli("show m.qcp").out


def test_a_window_ranks_its_axes():
    readings, labels = tones(axes=3)
    readings[:, ::2] = np.random.default_rng(1).normal(0, 600, (len(labels), 2)).round()
    ranking = qceptron.train(readings, labels, window=32, features="bands").to_json()["ranking"]
    assert next(iter(ranking)) == "x2" and ranking["x2"] > 0.5 > 0.05 > max(
        ranking["x1"], ranking["x3"]
    )


def weeks_of_dust(random, gain):
    """A sensor beside a reference, by the day. Both its level and its error wander."""
    level, error = (pd.Series(random.normal(size=400)).ewm(alpha=0.3).mean() for _ in range(2))
    truth = 900 * np.exp(level.to_numpy())
    return np.rint(gain * truth + 150 * error + random.normal(0, 100, 400)).astype(int), truth


@pytest.mark.parametrize(("gain", "mean", "worst"), [(1, 1.05, 1.6), (0.5, 0.7, 1.05)])
def test_a_noisy_week_does_not_make_a_sensor_worse(gain, mean, worst):
    """The limits are on the ratio of the errors after and before."""
    random, ratios, plain_ratios = np.random.default_rng(0), [], []
    for _ in range(40):
        model, (readings, truth) = (
            Perceptron(1, rule="lms", input_bits=14),
            weeks_of_dust(random, gain),
        )
        configure.set_weights(model, [[1]])
        model.trim([[x] for x in readings[50:57]], np.rint(truth[50:57]).astype(int).tolist())
        after = np.array([model.predict([x]) for x in readings])
        plain = np.polyval(np.polyfit(readings[50:57], truth[50:57], 1), readings)
        for found, answers in ((ratios, after), (plain_ratios, plain)):
            found.append(np.linalg.norm(answers - truth) / np.linalg.norm(readings - truth))
    assert np.mean(ratios) < mean and max(ratios) < worst
    assert gain != 1 or np.mean(plain_ratios) > 1.2
