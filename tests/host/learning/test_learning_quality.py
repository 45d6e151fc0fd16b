import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import datasets, linear_model
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import qceptron
from qceptron.demonstration.on_device import compare_table
from qceptron.learning import stepping
from qceptron.model.view import deciding_weights
from qceptron_core import Perceptron, layout
from qceptron_core.rules.table import errors_of
from support.samples import blobs, plane


@pytest.fixture(autouse=True)
def _compiled_sooner(monkeypatch):
    """The many short runs of the default classifier add up to a long one."""
    monkeypatch.setattr(stepping, "_compiled_rules", {errors_of("logistic")})


def score(train, test, **options):
    return qceptron.train(*train, test=test, **options).score.value


def halves(values, target, seed=0):
    a, b, a_target, b_target = train_test_split(values, target, test_size=0.5, random_state=seed)
    return (a, a_target), (b, b_target)


@pytest.mark.parametrize("digit", range(10))
def test_digits_equal_scikit_learns_perceptron_after_every_sample(micropython, digit):
    values, labels = datasets.load_digits(return_X_y=True)
    labels, ours = (labels == digit) * 1, []
    result = compare_table(
        values,
        labels,
        {"device": "micropython", "timeout": 8, "notify": None},
        lambda _, audit: ours.extend(audit.layers["weights"].weights[:, 0]),
        rule="perceptron",
        zero_is_mistake=True,
        rate=1,
        scale=False,
        shuffle=False,
        epochs=1,
    )
    assert result.passed and result.kernel == "viper"
    theirs = linear_model.Perceptron(shuffle=False)
    # scikit-learn is slow to call, so it gets the rows between two of our updates at once.
    ours = np.array(ours)
    updates = np.flatnonzero(np.diff(ours, axis=0, prepend=0).any(axis=1))
    for rows in filter(len, np.split(np.arange(len(ours)), np.unique([updates, updates + 1]))):
        theirs.partial_fit(values[rows], labels[rows], classes=[0, 1])
        assert (ours[rows] == np.r_[theirs.intercept_, theirs.coef_[0]]).all()
    assert len(ours) == len(values)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes"])
def test_the_defaults_match_scikit_learn(name):
    values, target = getattr(datasets, f"load_{name}")(return_X_y=True)
    regress = name == "diabetes"
    baseline = linear_model.LinearRegression() if regress else linear_model.LogisticRegression()
    gaps = []
    for seed in range(3):
        train, test = halves(values, target, seed)
        theirs = make_pipeline(StandardScaler(), baseline).fit(*train).score(*test)
        gaps.append(score(train, test) - theirs)
    assert np.mean(gaps) > (-0.01 if regress else -0.02)


def test_large_overlapping_classes_reach_logistic_regression():
    random, gaps = np.random.default_rng(0), []
    for _ in range(3):
        # As on a wrist: still activities lie close together, within the spread of lively ones.
        labels = np.arange(9000) % 6
        spreads = np.array([0.05, 0.05, 0.1, 1, 1, 2])[labels, None]
        values = 0.3 * random.normal(size=(6, 3))[labels] + spreads * random.normal(size=(9000, 3))
        train, test = halves(values, labels)
        theirs = make_pipeline(StandardScaler(), linear_model.LogisticRegression()).fit(*train)
        ours = [score(train, test), score(train, test, halvings=4, epochs=3)]
        gaps.append(np.subtract(ours, theirs.score(*test)))
    default, high_floor = np.mean(gaps, axis=0)
    assert default > -0.01 > high_floor


AWKWARD = {
    "24-bit counts": lambda v: np.round(v * 6e5 + 8e6),
    "tiny spread on a large offset": lambda v: 1e9 + v * 1e-3,
    "whole, past 2^29": lambda v: np.round(4e12 + v * 300),
    "near 1e-9": lambda v: v * 1e-9,
    "huge": lambda v: v * 1e30,
    "constant columns": lambda v: np.column_stack([v, 0 * v[:, 0], 0 * v[:, 0] + 3.3]),
    "a sparse column": lambda v: np.column_stack([v, np.arange(len(v)) % 50 == 0]),
}


@pytest.mark.parametrize("form", AWKWARD)
@pytest.mark.parametrize("data", [blobs(1600), plane(1600)], ids=["classes", "values"])
def test_awkward_columns_train_like_plain_ones(form, data):
    values, target = data
    result = qceptron.compare(AWKWARD[form](values), target, epochs=2)
    plain = qceptron.train(values, target, epochs=2).score.value
    assert result.passed and result.score.value >= plain - 0.015 and plain > 0.9


@pytest.mark.parametrize("form", list(AWKWARD)[:5])
def test_awkward_targets_come_back_in_their_own_units(form):
    values, target = plane(noise=0)
    target = AWKWARD[form](target - 20)
    result = qceptron.train(values, target, epochs=20)
    assert result.score.max_error < 0.005 * target.std()
    assert result.model.predict_real(values[0]) == pytest.approx(
        target[0], abs=0.005 * target.std()
    )


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes"])
@pytest.mark.parametrize("step", [0, 1000], ids=["one value", "any value"])
def test_one_glitch_per_column_costs_at_most_two_points(name, step):
    values, target = getattr(datasets, f"load_{name}")(return_X_y=True)
    costs = []
    for seed in range(3):
        (clean, labels), test = halves(values, target, seed)
        glitched, random = clean.copy(), np.random.default_rng(seed)
        columns = np.arange(clean.shape[1])
        glitched[random.integers(len(clean), size=len(columns)), columns] = 65535 + step * columns
        costs.append(score((clean, labels), test) - score((glitched, labels), test))
    assert np.mean(costs) <= 0.02


def test_a_glitch_does_not_bend_a_line():
    values = np.linspace(0.1, 5, 30)[:, None]
    glitched, target = values.copy(), 2 * values[:, 0] + 1
    glitched[2] = 65535
    assert score((glitched, target), (values, target)) > 0.9999
    # Nor do failed reads that fill whole rows.
    values, target = plane(400)
    rows = np.column_stack([values, target])
    rows[::50] = 65535
    assert score((rows[:, :-1], rows[:, -1]), (values, target)) > 0.99


def rare_events(kind):
    random = np.random.default_rng(0)
    noise, state = random.normal(size=2000), random.choice(3, 2000, p=[0.92, 0.04, 0.04])
    return {
        "a heater that is seldom on": (
            np.column_stack([noise, state == 1]),
            noise + 100 * (state == 1),
        ),
        "bursts": ((burst := noise + 150 * state)[:, None], 2 * burst),
        "two alarm levels": ((400 + 5 * noise + 600 * state)[:, None], state),
        "a heavy tail": (tail := random.lognormal(0, 2, (2000, 5)), tail @ [1, -2, 1, 3, -1]),
    }[kind]


@pytest.mark.parametrize(
    "kind", ["a heater that is seldom on", "bursts", "two alarm levels", "a heavy tail"]
)
def test_rare_real_events_are_not_taken_for_glitches(kind):
    assert score(*halves(*rare_events(kind))) > 0.99


@pytest.mark.parametrize("classify", [False, True])
def test_the_difference_of_two_like_sensors_is_learned(classify):
    common, first, second = np.random.default_rng(0).normal(size=(3, 3000))
    values = np.column_stack([common + 0.05 * first, common + 0.05 * second])
    assert score(*halves(values, first > second if classify else first - second)) > 0.98


def test_a_sparse_column_that_decides_the_class_is_not_clipped_away():
    flag = np.arange(400) % 100 == 0
    values = np.column_stack([np.random.default_rng(0).normal(size=400), flag])
    result = qceptron.train(values, flag * 1, holdout=0)
    assert result.score.value == 1 and result.model.clipped == 0


def test_scaling_comes_from_the_training_rows_alone():
    train, (values, target) = halves(*plane())
    models = [qceptron.train(*train, test=(values * k, target), epochs=1).model for k in (1, 1000)]
    models[1].ranking = models[0].ranking  # which comes from the scored rows
    assert models[0].to_bytes() == models[1].to_bytes()


@pytest.mark.parametrize(
    ("label", "classes", "index"), [(1, "0 1", 1), (0, "0 1", 0), (-1, "-1 1", 0)]
)
def test_a_lone_label_keeps_its_meaning(label, classes, index):
    model = qceptron.train([[1.5], [2.5]], [label] * 2, epochs=20).model
    assert (
        model.classes == tuple(classes.split()) and model.predict(model.sample_from([2])) == index
    )


@pytest.mark.long
def test_eight_hidden_units_learn_xor():
    rows, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    solved = [
        qceptron.train(rows, labels, hidden=8, seed=seed).score.value == 1 for seed in range(20)
    ]
    assert sum(solved) >= 19 and qceptron.train(rows, labels).score.value < 1


def test_a_hidden_layer_separates_rings_and_a_single_layer_cannot():
    train, test = halves(*datasets.make_circles(800, noise=0.08, factor=0.5, random_state=0))
    assert score(train, test, hidden=8) >= 0.97 and score(train, test) < 0.7


@pytest.mark.parametrize("options", [{"bias": False}, {}, {"bias": False, "input_bits": 12}])
def test_lms_identifies_eight_taps_to_65_db(options):
    random = np.random.default_rng(0)
    values = random.uniform(-0.25, 0.25, (60_000, 8))
    wanted = values @ random.uniform(-0.5, 0.5, 8)
    textbook = {"rate": 1 / 32, "scale": False, "shuffle": False, "epochs": 1, "holdout": 0}
    assert qceptron.compare(values[:4000], wanted[:4000], **textbook, **options).passed
    model = qceptron.train(values[:55_000], wanted[:55_000], **textbook, **options).model
    errors = []
    for x, y in zip(values[55_000:].tolist(), wanted[55_000:].tolist(), strict=True):
        errors.append(model.predict_real(x) - y)
        model.learn_real(x, y)
    assert 10 * np.log10(np.mean(wanted[55_000:] ** 2) / np.mean(np.square(errors))) >= 65


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_a_curved_output_recovers_its_weights(activation):
    values = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    net = values @ [1.5, -0.75] + 0.25
    target = np.tanh(net) if activation == "tanh" else 1 / (1 + np.exp(-net))
    model = qceptron.train(values, target, activation=activation, scale=False).model
    assert deciding_weights(model)[0] == pytest.approx([0.25, 1.5, -0.75], abs=0.005)


@given(seed=st.integers(0, 10**6), inputs=st.integers(1, 6))
@settings(max_examples=40)
def test_the_perceptron_converges_within_novikoffs_bound(seed, inputs):
    random = np.random.default_rng(seed)
    readings = random.integers(-500, 500, (60, inputs))
    rows = np.column_stack([readings / 256, np.ones(60)])
    normal = random.normal(size=inputs + 1)
    distance = rows @ normal / np.linalg.norm(normal)
    kept = np.abs(distance) > 0.1
    assume(kept.any())
    bound = (np.linalg.norm(rows[kept], axis=1).max() / np.abs(distance[kept]).min()) ** 2
    model, mistakes, clean = Perceptron(inputs, rule="perceptron", rate=0.125), 0, False
    while not clean:
        before = mistakes
        for x, y in zip(readings[kept].tolist(), (distance[kept] > 0).tolist(), strict=True):
            mistakes += model.predict(x) != y
            model.learn(x, y)
        assert mistakes <= bound
        clean = mistakes == before


@pytest.mark.parametrize(("inputs", "classes"), [(2, 2), (16, 2), (8, 3)])
def test_the_default_model_recovers_from_an_abrupt_change(inputs, classes):
    random = np.random.default_rng(1)
    old, new = random.normal(size=(2, inputs, classes))

    def draw(rows, boundary):
        values = random.normal(size=(rows, inputs))
        return values, (values @ boundary).argmax(axis=1)

    earlier = qceptron.train(*draw(40_000, old), test=draw(3000, old), epochs=1)
    after = draw(3000, new)
    recovered = score(draw(5000, new), after, model=earlier.model, epochs=1)
    frozen = qceptron.predict(earlier.model, *after).score.value
    assert recovered >= earlier.score.value - 0.02 > frozen


@pytest.mark.parametrize(("idle", "event"), [(5000, 300), (0, 300), (500, 100)])
@pytest.mark.parametrize("flicker", [False, True])
def test_labels_in_runs_do_not_restart_the_rate(idle, event, flicker):
    random = np.random.default_rng(0)
    centres = random.normal(size=(4, 6))

    def draw(labels):
        return centres[labels] + random.normal(size=(len(labels), 6)), labels

    trained = qceptron.train(*draw(np.arange(2000) % 4)).model
    labels = np.repeat([0, 1, 0, 2, 0, 3], [idle, event] * 3)
    stream = draw(labels * (np.arange(len(labels)) % 10 >= flicker))
    ends = []
    for restart in (trained.words[layout.RESTART], 0):
        trained.words[layout.RESTART] = restart
        ends.append(
            qceptron.train(*stream, model=trained, shuffle=False, epochs=1, holdout=0).model
        )
    assert ends[0].words[layout.RESTART] > 0
    assert np.array_equal(*map(deciding_weights, ends))


def test_a_finished_regression_follows_a_drifting_sensor():
    values, target = plane(6000)
    model = qceptron.train(values, target).model
    drifted = target + np.linspace(0, 2, 6000)
    latest = values[-200:], drifted[-200:]
    followed = qceptron.train(values, drifted, model=model, shuffle=False, epochs=1, test=latest)
    assert followed.score.rmse < 0.3 < 1.5 < qceptron.predict(model, *latest).score.rmse


@pytest.fixture(scope="module")
def digits():
    train, test = halves(*datasets.load_digits(return_X_y=True))
    return train, test, qceptron.train(*train, test=test)


@pytest.mark.parametrize("taught", [1, 8])
@pytest.mark.parametrize("blur", [0, 0.4], ids=["familiar", "unfamiliar"])
def test_teaching_one_class_does_not_erase_the_others(digits, taught, blur):
    (values, labels), test, trained = digits
    random = np.random.default_rng(0)
    rows = random.choice(values[labels == taught], 1000) * (1 - blur) + blur * random.choice(
        values, 1000
    )
    after = {}
    for method in ("teach", "learn"):
        model = qceptron.load_model(trained.model)
        # The rate stays low through a run of one label, so `learn` takes longer to forget.
        for row in rows if method == "teach" else np.tile(rows, (4 if blur else 0, 1)):
            getattr(model, method)(model.sample_from(row), taught)
        after[method] = qceptron.predict(model, *test).score.value
    assert after["teach"] >= trained.score.value - 0.05
    if blur:
        assert after["learn"] < trained.score.value - 0.05
