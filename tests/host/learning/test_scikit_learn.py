import numpy as np
import pytest
from sklearn import datasets, linear_model, svm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import qceptron
from qceptron import PerceptronClassifier, PerceptronRegressor


@parametrize_with_checks([PerceptronClassifier(epochs=12), PerceptronRegressor(epochs=12)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_fitted_estimator_gives_a_board_model():
    values, labels = datasets.load_iris(return_X_y=True, as_frame=True)
    fitted = PerceptronClassifier().fit(values, labels)
    assert fitted.score(values, labels) > 0.95 and fitted.model_.features == tuple(values.columns)
    assert [int(fitted.model_.predict_real(row)) for row in values.to_numpy()] == list(
        fitted.predict(values)
    )


@pytest.mark.parametrize("name", ["wine", "breast_cancer"])
@pytest.mark.parametrize("kind", [linear_model.LogisticRegression, svm.LinearSVC])
def test_an_imported_classifier_predicts_alike_and_goes_on_learning(name, kind):
    values, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), kind()).fit(values, labels)
    model = qceptron.from_sklearn(pipeline)
    assert [int(model.predict_real(row)) for row in values] == list(pipeline.predict(values))
    result = qceptron.compare(values, labels, model=model, epochs=1)
    assert result.passed and result.score.value > 0.95 and result.model.steps > 0


@pytest.mark.parametrize("with_mean", [True, False])
def test_an_imported_regression_keeps_its_units(with_mean):
    values, target = datasets.load_diabetes(return_X_y=True, scaled=False)
    scaler = StandardScaler(with_mean=with_mean).fit(values)
    fitted = linear_model.Ridge().fit(scaler.transform(values), target)
    model = qceptron.from_sklearn(fitted, scaler, whole=["x1"])
    ours = np.array([model.predict_real(row) for row in values])
    assert np.abs(ours - fitted.predict(scaler.transform(values))).max() < 0.3
    assert model.sample_from(values[0])[0] == values[0, 0]


def test_models_that_are_not_a_plane_per_class_are_refused():
    values, labels = datasets.load_iris(return_X_y=True)
    for estimator in (svm.SVC(kernel="linear"), svm.SVC(), linear_model.PoissonRegressor()):
        with pytest.raises(qceptron.InputError):
            qceptron.from_sklearn(make_pipeline(StandardScaler(), estimator).fit(values, labels))


def agreement(model, fitted, values):
    return np.mean(
        [model.predict_real(row) for row in values] == fitted.predict(values).astype(str)
    )


@pytest.mark.parametrize("scaler", [MinMaxScaler(), RobustScaler(), StandardScaler()], ids=repr)
@pytest.mark.parametrize("rate", [1e-6, 1, 1e5])
def test_any_scaler_and_any_size_of_weights_keeps_the_answers(scaler, rate):
    values, labels = datasets.load_wine(return_X_y=True)
    pipeline = make_pipeline(scaler, linear_model.Perceptron(eta0=rate)).fit(values, labels)
    assert agreement(qceptron.from_sklearn(pipeline), pipeline, values) >= 0.99


def test_a_robust_scaler_hides_a_rare_switch_and_a_heavy_tail():
    random = np.random.default_rng(0)
    values = np.c_[
        random.lognormal(size=500), 500 * (random.random(500) < 0.1), random.normal(size=500)
    ]
    labels = (values @ [0.5, 0.004, 1] + random.normal(size=500) > 1) * 1
    pipeline = make_pipeline(RobustScaler(), linear_model.LogisticRegression()).fit(values, labels)
    assert agreement(qceptron.from_sklearn(pipeline), pipeline, values) >= 0.99


def test_a_model_with_no_scaler_needs_rows():
    values, labels = datasets.load_iris(return_X_y=True)
    fitted = linear_model.LogisticRegression(max_iter=999).fit(values, labels)
    with pytest.raises(qceptron.InputError, match="`rows`"):
        qceptron.from_sklearn(fitted)
    assert agreement(qceptron.from_sklearn(fitted, rows=values), fitted, values) == 1
    with pytest.raises(qceptron.InputError, match="4 finite numbers"):
        qceptron.from_sklearn(fitted, rows=values[:, :3])


@pytest.mark.parametrize("with_rows", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        LinearDiscriminantAnalysis(tol=1e-9),
        linear_model.LinearRegression(),
        linear_model.Ridge(1e-9),
    ],
    ids=repr,
)
def test_a_model_that_rests_on_tiny_differences_is_refused(estimator, with_rows):
    random = np.random.default_rng(0)
    level, labels = random.uniform(0.1, 1, 300), np.arange(300) % 2
    values = np.c_[level, level + 4e-5 * labels + 1e-5 * random.normal(size=300)]
    pipeline = make_pipeline(StandardScaler(), estimator).fit(values, labels)
    with pytest.raises(qceptron.InputError, match="nearly equal"):
        qceptron.from_sklearn(pipeline, rows=values if with_rows else None)
