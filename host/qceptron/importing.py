"""Turns a fitted scikit-learn linear model into one that goes on learning on a board."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from qceptron import scaling, schedule
from qceptron.data.dataset import Floats
from qceptron.design import apply_scaling
from qceptron.errors import InputError
from qceptron.options import Options
from qceptron.spread import Spread
from qceptron.view import columns_of
from qceptron_core import Perceptron, configure

_INPUT_BITS, _INPUT_FRAC = 15, 9
# Stands for a column whose values are not known, and so cannot be taken to be whole.
_UNKNOWN = np.array([0.5])


def from_sklearn(
    estimator: Any,
    scaler: Any = None,
    *,
    features: Sequence[str] | None = None,
    whole: Sequence[str] = (),
) -> Perceptron:
    """`estimator` is a linear model fitted on `scaler`'s output, or a pipeline of the two.

    The features named in `whole` are read by the board as they are, like ADC counts. The others
    get a unit, and go through `sample_from` or `predict_real`.
    """
    if hasattr(estimator, "steps"):
        *before, estimator = (step for _, step in estimator.steps)
        if len(before) != 1:
            raise InputError("the pipeline must be a StandardScaler and then a linear model")
        scaler = before[0]
    weights, biases = _raw_plane(estimator, scaler)
    count = weights.shape[1]
    features = features or getattr(scaler, "feature_names_in_", [f"x{n + 1}" for n in range(count)])
    if len(features) != count or not set(whole) <= set(features):
        raise InputError(f"`features` must name all {count} inputs, and `whole` only those")
    spreads = [_spread(*pair) for pair in zip(scaler.mean_, np.sqrt(scaler.var_), strict=True)]
    classes = [str(name) for name in getattr(estimator, "classes_", ())]
    try:
        return _build(weights, biases, spreads, list(features), whole, classes)
    except ValueError as error:
        raise InputError(f"cannot import this model: {error}") from error


def _raw_plane(estimator: Any, scaler: Any) -> tuple[Floats, Floats]:
    """Weights and biases that apply to unscaled values."""
    if getattr(scaler, "var_", None) is None:
        raise InputError(
            "pass the fitted StandardScaler (with_std=True) that the model was fitted on"
        )
    if not hasattr(estimator, "coef_") or hasattr(estimator, "_base_loss"):
        raise InputError(f"{type(estimator).__name__} is not a fitted model of the form w.x + b")
    weights = np.atleast_2d(np.asarray(estimator.coef_, dtype=np.float64))
    classes = len(getattr(estimator, "classes_", ()))
    one_against_one = hasattr(estimator, "support_") and classes > 2
    if one_against_one or (classes and len(weights) != (classes if classes > 2 else 1)):
        raise InputError("only a classifier with one row of weights per class can be imported")
    if weights.shape[1] != len(scaler.scale_):
        raise InputError("the scaler and the model have different numbers of features")
    weights = weights / scaler.scale_
    return weights, estimator.intercept_ - weights @ (scaler.mean_ * scaler.with_mean)


def _spread(mean: float, deviation: float) -> Spread:
    return Spread(float(mean), float(deviation), mean - 8 * deviation, mean + 8 * deviation, 0)


def _build(
    weights: Floats,
    biases: Floats,
    spreads: list[Spread],
    features: list[str],
    whole: Sequence[str],
    classes: list[str],
) -> Perceptron:
    columns = [
        scaling.standardising(
            _UNKNOWN * (name not in whole), spread, None, _INPUT_FRAC, _INPUT_BITS
        )
        for name, spread in zip(features, spreads, strict=True)
    ]
    centres = np.array([column.origin + column.unit * column.centre for column in columns])
    per_scaled = np.array([c.unit * 2.0 ** (c.shift + _INPUT_FRAC) / c.multiplier for c in columns])
    weights, biases = weights * per_scaled, biases + weights @ centres

    rule = "logistic" if classes else "lms"
    rates = schedule.choose(rule, len(features) + 1, np.array([len(features) + 1.0]), 0, Options())
    # A regression's outputs are scaled to a deviation of about 1, so its weights stay small.
    largest = max(np.abs(weights).max(), np.abs(biases).max()) if classes else 0
    room = max(32 if classes else 16, 2 * float(largest))
    model = Perceptron(
        len(features),
        len(weights),
        rule,
        input_bits=_INPUT_BITS,
        input_frac=_INPUT_FRAC,
        weight_frac=29 - math.ceil(math.log2(room)),
        rate=rates.rate / 2**rates.halvings,  # the floor: the model is trained already
        features=features,
        classes=classes,
    )
    if not classes:
        for row, bias in zip(weights, biases, strict=True):
            spread = _spread(bias, float(np.linalg.norm(row)))
            frac = model.settings["target_frac"]
            columns.append(scaling.standardising_target(_UNKNOWN, spread, None, frac))
    apply_scaling(model, columns)
    if not classes:
        targets = columns_of(model)[len(features) :]
        gain = targets.factor / targets.unit
        weights, biases = weights * gain[:, None], (biases - targets.unscale(0 * biases)) * gain
    configure.set_weights(model, weights.tolist(), biases.tolist())
    return model
