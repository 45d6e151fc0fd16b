"""Quantiles that are values of their column."""

import numpy as np

from qceptron.array_types import Floats


def lower_quantile(values: Floats, share: float) -> float:
    """As numpy's with `method="lower"`, which takes three times as long."""
    at = int((len(values) - 1) * share)
    return float(np.partition(values, at)[at])
