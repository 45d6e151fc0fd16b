"""How long default training must run. Columns that move together make it slow."""

import math
from collections.abc import Sequence

import numpy as np

from qceptron import schedule
from qceptron.data.dataset import Dataset, Floats
from qceptron.options import Options
from qceptron.spread import Spread

_ONE_EPOCH_ROWS = 100_000
_SIZING_ROWS = 10_000
# Training may be this many times its usual length, while steps times weights stay in budget.
_MOST_STRETCH, _WORK_BUDGET = 32, 3e7
# The share of the target's variance that may be left unlearned.
_TOLERANCE = 0.002
# About the slope of a sigmoid over the rows near a boundary, which do the teaching.
_LOGISTIC_SLOPE = 0.15


def default_epochs(
    data: Dataset, spreads: Sequence[Spread] | None, options: Options
) -> tuple[int, bool]:
    """The epochs, and whether they are expected to be enough. Ten of four rows teach nothing."""
    regress = data.schema.task == "regress"
    steps, enough = 24_000 if regress else 18_000 if options.hidden else 12_000, True
    defaults = options.scale and options.rate is None and options.rule in (None, "lms", "logistic")
    if spreads and defaults and not options.hidden:
        steps, enough = _stretched(steps, data, spreads, options)
    return max(math.ceil(steps / len(data)), 2 if len(data) < _ONE_EPOCH_ROWS else 1), enough


def _stretched(
    steps: int, data: Dataset, spreads: Sequence[Spread], options: Options
) -> tuple[int, bool]:
    """Along an eigenvector, what is left to learn decays as exp(-eigenvalue * sum of rates)."""
    assert data.targets is not None
    every, count = max(1, len(data) // _SIZING_ROWS), len(data.schema.features)
    inputs, targets = standardised(data.values[::every], spreads[:count]), data.targets[::every]
    regress = not data.schema.classes
    if regress:
        targets = standardised(targets, spreads[count:])
    elif targets.shape[1] == 1:
        targets = (targets == np.unique(targets)) * 1.0
    if options.trains_bias:
        inputs, targets = inputs - inputs.mean(axis=0), targets - targets.mean(axis=0)

    _, sizes, directions = np.linalg.svd(inputs / math.sqrt(len(inputs)), full_matrices=False)
    kept = sizes > 1e-4
    eigenvalues = sizes[kept] ** 2
    explained = np.sum((directions[kept] @ inputs.T @ targets / len(inputs)) ** 2, axis=1)
    total = float(np.mean(np.sum(targets**2, axis=1))) or 1.0
    explained /= eigenvalues * total
    # Every direction explains this much by chance.
    explained = np.maximum(0, explained - 2 * (1 - explained.sum()) / len(inputs))
    # With few rows an input, the weakest directions hold more noise than a classifier should learn.
    curvature = eigenvalues * (1 if regress else _LOGISTIC_SLOPE)
    penalty = max(0.1, 20 * count / len(data)) / len(data)
    wanted = 1 if regress else curvature / (curvature + penalty)

    energy = np.sum(inputs**2, axis=1) + options.trains_bias
    rule, weights = "lms" if regress else "logistic", (count + 1) * targets.shape[1]
    rates = schedule.choose(rule, count + options.trains_bias, energy, 0, options)
    most = steps * _MOST_STRETCH
    while True:
        reached = 1 - np.exp(-curvature * rates.mean_rate * steps)
        if explained @ np.maximum(0, wanted - reached) ** 2 <= _TOLERANCE:
            return steps, True
        if 2 * steps > min(most, _WORK_BUDGET / weights):
            return steps, False
        steps *= 2


def standardised(values: Floats, spreads: Sequence[Spread]) -> Floats:
    """Roughly the columns as a scaling model will see them."""
    return np.column_stack(
        [
            (np.clip(column, spread.low, spread.high) - spread.centre) / (spread.deviation or 1.0)
            for column, spread in zip(values.T, spreads, strict=True)
        ]
    )
