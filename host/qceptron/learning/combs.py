"""Picks the combs of a window's shape that say most about the target."""

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset

POOL = 1000
# So strong a ridge keeps chance from choosing, where there are few recordings.
_RIDGE = 2.0


def best_combs(samples: Dataset, count: int) -> Ints:
    """The last features are the pool's combs. Each pick adds most to a ridge regression."""
    assert samples.targets is not None
    wanted: Floats = samples.targets
    if len(samples.schema.classes) == 1:
        wanted = (wanted == np.unique(wanted)) * 1.0
    values, given = _standardised(samples.values), samples.values.shape[1] - POOL
    links = values.T @ _standardised(wanted) / len(values)
    left = np.mean(values**2, axis=0) + _RIDGE
    # Rows of the Cholesky factor, for the features so far.
    factor, picks = np.zeros((given + count, values.shape[1])), list(range(given))
    for turn in range(given + count):
        if turn >= given:
            gains = np.sum(links**2, axis=1) / np.maximum(left, _RIDGE)
            gains[picks] = -1
            picks.append(int(gains.argmax()))
        pick = picks[turn]
        row = values[:, pick] @ values / len(values) - factor[:turn, pick] @ factor[:turn]
        factor[turn] = row / np.sqrt(left[pick])
        links -= np.outer(factor[turn], links[pick] / np.sqrt(left[pick]))
        left -= factor[turn] ** 2
    return np.array([pick - given for pick in sorted(picks[given:])])


def _standardised(values: Floats) -> Floats:
    deviations = values.std(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(deviations, deviations, np.inf))
