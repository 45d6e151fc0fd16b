"""Ticks for an axis in the user's units, which may be narrow and far from zero."""

import math

import numpy as np
from matplotlib.ticker import MaxNLocator

# The characters that fit side by side under a chart.
_ROOM = 40


def ticks(low: float, high: float) -> dict[float, str]:
    """Evenly spaced round values from `low` to `high`, each with all the digits that it needs."""
    found = np.asarray(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)).tolist()
    decimals = 1 - math.floor(math.log10(found[1] - found[0]))
    labels = [(at, f"{round(at, decimals) + 0.0:.15g}") for at in found if low <= at <= high]
    every = math.ceil(sum(len(text) for _, text in labels) / _ROOM)
    return dict(labels[:: max(1, every)])
