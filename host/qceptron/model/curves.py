"""A model's curves as real numbers."""

import numpy as np

from qceptron.array_types import Floats
from qceptron.model.view import columns_of, words_of
from qceptron_core import Perceptron


def knots_of(model: Perceptron) -> Floats:
    """As scaled inputs, with a row for each input."""
    knots = words_of(model, "knots").reshape(len(model.features), -1)
    return knots * 2.0 ** -int(model.settings["input_frac"])


def knot_values(model: Perceptron) -> Floats:
    """The same in the units of the training data."""
    return columns_of(model)[: len(model.features)].unscale(knots_of(model).T).T


def shares_of(scaled: Floats, knots: Floats, limit: float = np.inf) -> Floats:
    """For each row of scaled inputs, the share of every knot. Two of an input's add up to 1."""
    shares, rows = np.zeros((len(scaled), *knots.shape)), np.arange(len(scaled))
    for column, (x, own) in enumerate(zip(scaled.T, knots, strict=True)):
        low = np.searchsorted(own[1:-1], x, side="right")
        upper = np.clip((x - own[low]) / (own[low + 1] - own[low]), 1 - limit, limit)
        shares[rows, column, low], shares[rows, column, low + 1] = 1 - upper, upper
    return shares.reshape(len(scaled), knots.size)


def term_names(model: Perceptron) -> list[str]:
    """What each of an output's weights multiplies, after its bias."""
    if model.settings["curves"]:
        knots = range(1, 1 + model.settings["curves"])
        return [f"{name} knot {number}" for name in model.features for number in knots]
    return [f"unit {at + 1}" for at in range(model.settings["hidden"])] or list(model.features)
