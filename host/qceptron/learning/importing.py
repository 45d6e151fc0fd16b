"""Turns a fitted scikit-learn linear model into one that goes on learning on a board."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset
from qceptron.errors import InputError, refused_as
from qceptron.learning import scaling, schedule
from qceptron.learning.fitted import Fitted, centres_and_deviations, made_up_rows, spread_about
from qceptron.learning.new_model import apply_scaling
from qceptron.learning.options import Options
from qceptron.learning.spread import Spread, spread_of
from qceptron.model import inference
from qceptron.model.view import columns_of, schema_of
from qceptron_core import Perceptron, configure
from qceptron_core.rules.table import RULES, default_rule

_INPUT_BITS, _INPUT_FRAC = 16, 10
# Stands for a column whose values are not known, and so cannot be taken to be whole.
_UNKNOWN = np.array([0.5])
# A value agrees if it is within this share of the answers' deviation, as in `compare`.
_LEAST_AGREEMENT, _CLOSE = 0.99, 0.01
# A classifier's answers do not change with the size of its weights, so it is brought into these.
_WEIGHT_SIZES = (0.5, 64)
_MOST_ROWS = 5000
_CANCELLING = (
    "its weights are large and cancel out, as on columns that are nearly equal, so it rests on "
    f"differences that {_INPUT_BITS}-bit inputs lose. Fit it on such columns' difference"
)


def from_sklearn(
    estimator: Any,
    scaler: Any = None,
    *,
    rows: Any = None,
    features: Sequence[str] | None = None,
    whole: Sequence[str] = (),
) -> Perceptron:
    """Convert a fitted linear model of scikit-learn's to fixed point.

    Args:
        estimator: the model, or a pipeline of a scaler and the model.
        scaler: the scaler whose output it was fitted on, if that is not in a pipeline.
        rows: unscaled samples. They set the inputs' ranges, and the result is checked on them.
        features: names for the inputs.
        whole: the features that a board reads as whole numbers, such as ADC counts.
            The others go through `predict_real` or `sample_from`.

    Returns:
        A Perceptron that gives the estimator's answers, and can go on learning.

    Raises:
        InputError: the model is not linear, or fixed point would change its answers.
    """
    if scaler is not None and not hasattr(scaler, "transform"):
        scaler, rows = None, scaler
    fitted = Fitted(estimator, scaler)
    names = list(fitted.features if features is None else features)
    if len(names) != len(fitted.features) or not set(whole) <= set(names):
        raise InputError(
            f"`features` must name all {len(fitted.features)} inputs, and `whole` only those"
        )
    values = None if rows is None else fitted.table(rows)
    spreads = fitted.spreads() if values is None else [spread_of(column) for column in values.T]
    plane = fitted.plane(spreads)
    with refused_as(InputError, "cannot import this model: "):
        model = _build(fitted, plane, spreads, values, [str(name) for name in names], whole)
    if values is None and fitted.may_cancel(plane[1:], 2.0**-_INPUT_FRAC):
        raise InputError(
            f"this model may convert badly, as {_CANCELLING}, or pass `rows` to check it on"
        )
    agreement = _agreement(fitted, model, made_up_rows(spreads) if values is None else values)
    if agreement < _LEAST_AGREEMENT:
        raise InputError(
            f"in integers this model agrees on only {agreement:.0%} of rows: {_CANCELLING}"
        )
    return model


def _agreement(fitted: Fitted, model: Perceptron, rows: Floats) -> float:
    rows = rows[:: math.ceil(len(rows) / _MOST_ROWS)]
    beats = np.arange(len(rows))
    data = Dataset("rows", schema_of(model), rows, None, beats + 1, beats)
    ours, theirs = inference.predict_data(model, data)[0], fitted.answers(rows)
    if model.classes:
        return float(np.mean(ours == theirs))
    sizes = np.where(np.ptp(theirs, axis=0), theirs.std(axis=0), np.abs(theirs[0]) + 1e-9)
    return float(np.mean(np.abs(ours - theirs) <= _CLOSE * sizes))


def _build(
    fitted: Fitted,
    plane: Floats,
    spreads: list[Spread],
    rows: Floats | None,
    features: list[str],
    whole: Sequence[str],
) -> Perceptron:
    columns = []
    for name, spread in zip(features, spreads, strict=True):
        values, span = _UNKNOWN * (name not in whole), (spread.low, spread.high)
        columns.append(scaling.standardising(values, spread, span, _INPUT_FRAC, _INPUT_BITS))
    centres, deviations = centres_and_deviations(spreads)
    slopes = plane[1:].T / deviations
    moved = np.array([column.origin + column.unit * column.centre for column in columns]) - centres
    per_scaled = np.array([c.unit * 2.0 ** (c.shift + _INPUT_FRAC) / c.multiplier for c in columns])
    weights = np.c_[plane[0] + slopes @ moved, slopes * per_scaled]

    if fitted.classes:
        largest = float(np.abs(weights).max()) or 1.0
        weights *= np.clip(largest, *_WEIGHT_SIZES) / largest
    else:
        # Outputs are scaled to a deviation of about 1, unless the weights would then be too large.
        sizes = np.linalg.norm(weights[:, 1:], axis=1)
        if rows is not None:
            sizes = np.maximum(sizes / 8, fitted.answers(rows).std(axis=0))
        outputs = [spread_about(*pair) for pair in zip(weights[:, 0], sizes, strict=True)]
    rule, ones = default_rule(not fitted.classes), np.ones((1, len(features) + 1))
    halvings = schedule.FEWEST_HALVINGS["classify" if fitted.classes else "regress"]
    room = max(8, 2 * np.abs(weights).max()) if fitted.classes else 8
    model = Perceptron(
        len(features),
        len(weights),
        rule,
        input_bits=_INPUT_BITS,
        input_frac=_INPUT_FRAC,
        weight_frac=29 - math.ceil(math.log2(room)),
        # The floor, as the model is trained already.
        rate=schedule.default_rate(RULES[rule], ones, ones, Options()) / 2**halvings,
        features=features,
        classes=fitted.classes,
    )
    if fitted.classes:
        apply_scaling(model, columns)
    else:
        frac = model.settings["target_frac"]
        columns += [scaling.standardising_target(_UNKNOWN, each, None, frac) for each in outputs]
        apply_scaling(model, columns)
        targets = columns_of(model)[len(features) :]
        weights[:, 0] -= targets.unscale(np.zeros(len(weights)))
        weights *= (targets.factor / targets.unit)[:, None]
    # A net input uses only a weight's top bits, so half of their step makes that a rounding.
    weights += 2.0 ** (_INPUT_BITS - 2 - model.settings["weight_frac"]) * (weights != 0)
    configure.set_weights(model, weights[:, 1:].tolist(), weights[:, 0].tolist())
    return model
