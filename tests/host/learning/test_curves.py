"""`--curves`: a piecewise-linear curve for each input."""

import numpy as np
import pandas as pd
import pytest

import qceptron
from qceptron.model.many_rows import predict_many
from qceptron.report.boundary import of_comparison
from qceptron_core import Perceptron
from support.samples import blobs, plane, write_csv

CELSIUS = np.arange(-20, 100.1, 0.5)


def adc_at(celsius):
    """A 10 k thermistor with a beta of 3950, below a 10 k resistor."""
    ratio = np.exp(3950 * (1 / (celsius + 273.15) - 1 / 298.15))
    return np.rint(4095 * ratio / (1 + ratio))


def rings(rows=600):
    values = np.random.default_rng(0).normal(size=(rows, 2))
    return values, np.digitize((values**2).sum(axis=1), [0.8, 2.2])


def answers(model, readings):
    return np.array([model.predict_real([one]) for one in readings])


@pytest.fixture(scope="module")
def thermistor():
    return qceptron.train(pd.DataFrame({"adc": adc_at(CELSIUS), "celsius": CELSIUS}), curves="auto")


def test_a_thermistor_is_within_a_fifth_of_a_degree(thermistor):
    assert np.abs(answers(thermistor.model, adc_at(CELSIUS)) - CELSIUS).max() <= 0.2
    assert thermistor.score.unseen and "Chose curves" in " ".join(thermistor.notes)


def test_beyond_the_range_a_curve_goes_on_straight(thermistor):
    for end, way in ((adc_at(100), -1), (adc_at(-20), 1)):
        steps = np.diff(answers(thermistor.model, end + way * np.arange(-8, 2000, 200)))
        slope = np.diff(np.interp([end - 8 * way, end], adc_at(CELSIUS)[::-1], CELSIUS[::-1])) / 8
        assert np.ptp(steps) < 0.3 and steps.mean() / 200 == pytest.approx(slope[0], rel=0.15)


def test_learning_goes_on_and_stays_stable_far_out(thermistor):
    model, random = qceptron.load_model(thermistor.model), np.random.default_rng(0)
    aged = CELSIUS + 2 * np.sin(CELSIUS / 30)
    for at in random.integers(len(CELSIUS), size=12_000):
        model.learn_real([adc_at(CELSIUS[at])], aged[at])
    assert np.abs(answers(model, adc_at(CELSIUS)) - aged).mean() < 0.2
    for _ in range(100):
        model.learn_real([9000], -200)
    assert model.predict_real([9000]) == pytest.approx(-200, abs=1)


def test_a_trim_moves_the_whole_curve(thermistor):
    model = qceptron.load_model(thermistor.model)
    model.trim_real([[adc_at(0)], [adc_at(80)]], [1, 89])
    assert np.abs(answers(model, adc_at(CELSIUS)) - (1 + 1.1 * CELSIUS)).max() < 0.3


def test_show_gives_the_points_of_the_curve(thermistor, cli):
    [equation] = qceptron.describe(thermistor.model).equations
    said = equation.bias + np.interp(adc_at(CELSIUS), *np.transpose(equation.curves["adc"]))
    assert np.abs(said - answers(thermistor.model, adc_at(CELSIUS))).max() < equation.bound < 0.3
    qceptron.save_model(thermistor.model, "m.qcp")
    assert "+ curve(adc)" in cli("show m.qcp").out


def test_the_jitter_at_a_calibrations_levels_is_not_taken_for_steps():
    levels, between = np.repeat([100, 160, 250, 400, 630, 1000, 1600, 2500], 10), [200, 500, 1300]
    jitter = np.random.default_rng(0).normal(0, 15, len(levels))
    readings = np.rint(3000 * np.log(levels) + jitter)[:, None]
    model = qceptron.train(readings, levels, task="regress", curves=17, holdout=0).model
    assert answers(model, 3000 * np.log(between)) == pytest.approx(between, rel=0.025)


def test_a_table_of_eight_points_gets_a_curve():
    model = qceptron.train(np.arange(8.0)[:, None], np.arange(8) ** 2 + 0.5, curves="auto").model
    assert model.predict_real([3.5]) == pytest.approx(12.75, abs=0.2)


@pytest.mark.parametrize("data", [plane(), blobs(300, spread=1.5)], ids=["values", "classes"])
def test_a_line_stays_where_it_is_as_good(data):
    chosen, plain = (qceptron.train(*data, curves=curves, epochs=5) for curves in ("auto", None))
    assert chosen.model.to_bytes() == plain.model.to_bytes()
    assert "Kept straight" in " ".join(chosen.notes) and not plain.score.warnings


def test_a_plain_run_says_when_curves_would_do_far_better():
    for data in (rings(), (adc_at(CELSIUS)[:, None], CELSIUS)):
        assert "try --curves auto" in qceptron.train(*data, epochs=5).score.warnings[-1]


def test_classes_can_be_taught_added_and_forgotten():
    trained = qceptron.train(*rings(), curves="auto")
    model, random = trained.model, np.random.default_rng(1)
    assert trained.score.value > 0.93
    model.add_class("far")
    for values in random.normal([5, 0], 0.2, (20, 2)):
        model.teach(model.sample_from(values), "far")
    model = Perceptron.from_bytes(model.to_bytes())
    assert [model.predict_real([x, 0]) for x in (0, -1.2, -2, 5)] == ["0", "1", "2", "far"]
    model.forget("0")
    assert model.predict_real([0, 0]) == "1"


def test_many_rows_at_once_give_the_cores_integers():
    model = qceptron.train(*rings(200), curves=6).model
    readings = np.random.default_rng(0).integers(-100_000, 100_000, (200, 2), np.int32)
    for row, nets in zip(readings.tolist(), predict_many(model, readings)[1].tolist(), strict=True):
        model.predict(row)
        assert list(model.scores) == nets


@pytest.mark.parametrize(
    ("device", "options"),
    [
        ("micropython", {"teach": True}),
        ("micropython", {"rule": "pa", "weight_bits": 20}),
        ("c", {"follow": 2}),
        ("c", {"task": "regress", "rule": "nlms"}),
    ],
)
def test_compare_passes(micropython, device, options):
    result = qceptron.compare(*rings(60), curves=5, device=device, **options)
    assert result.passed and result.updates["within_bound"] >= 45, result.failures


def test_the_report_draws_the_models_own_boundary():
    result = qceptron.compare(*rings(120), curves=5)
    drawn = of_comparison(result)
    first, last = map(np.array, drawn["frames"][0]["fixed"])
    points = np.array(drawn["points"])
    ramps = np.maximum(first[:, 0] + points[:, :2] @ first[:, 1:].T, 0)
    right = (last[:, 0] + ramps @ last[:, 1:].T).argmax(axis=1) == points[:, 2]
    rows = result.plan.train
    said = qceptron.predict(result.model, rows.values).values
    assert right.mean() == pytest.approx((said == rows.targets).mean(), abs=0.012)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--curves 1", "auto or from 2 to 65"),
        ("--curves 5 --hidden 3", "cannot go with --hidden"),
        ("--curves auto --rule averaged", "cannot go with --rule averaged"),
        ("--curves 5 --task novelty --drop y", "leave out --curves"),
        ("--curves 65", "over 2,200 knots"),
        ("--curves 5 --input-bits 5", "at least 7 bits"),
    ],
)
def test_what_cannot_be_is_refused(cli, options, cause):
    done = cli("train", write_csv("d.csv", *blobs(40, 34)), options)
    assert done.status == 2 and cause in done.err


def test_rows_beyond_a_saved_curve_are_refused(thermistor):
    hot = pd.DataFrame({"adc": adc_at(CELSIUS[-90:] + 50), "celsius": CELSIUS[-90:] + 50})
    with pytest.raises(qceptron.InputError, match="beyond the model's curve for 'adc'"):
        qceptron.train(hot, model=thermistor.model)
    again = qceptron.train(
        hot.assign(adc=adc_at(CELSIUS[:90]), celsius=CELSIUS[:90]), model=thermistor.model
    )
    assert again.score.kept > 0.999


def test_a_steep_table_gets_a_curve():
    lux = np.geomspace(1, 10_000, 13)
    readings = np.rint(4095 / (1 + 50 * lux**-0.7))[:, None]
    assert qceptron.train(readings, lux, curves="auto").score.value > 0.99
