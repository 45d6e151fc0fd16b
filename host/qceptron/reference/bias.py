"""Tests, over a whole run, that rounding at random is fair. No single step can show that."""

import math

import numpy as np

from qceptron.array_types import Floats

_CHANCE = 1e-12
# The generator is no coin: once a model has settled, a rounding can decide which way the next one
# leans. So a fair count may be this many times its expectation, or that fraction of it.
_LEEWAY = 2.5


class Roundings:
    """Counts the roundings that went to the farther neighbour, upward and downward apart.

    A value a tenth of the way to its next step must go there a tenth of the time. Rounding to
    nearest never does, and neither does rounding always up or always down, on one of the sides.
    """

    def __init__(self) -> None:
        self._seen, self._expected = np.zeros((2, 2))

    def add(self, exact: Floats, rounded: Floats) -> None:
        nearest = np.rint(exact)
        is_up = exact > nearest
        self._expected += np.bincount(is_up, np.abs(exact - nearest), 2)
        self._seen += np.bincount(is_up, rounded != nearest, 2)

    def unfairness(self) -> str | None:
        """What is wrong, if a fair rounding would practically never give these counts."""
        for way, seen, expected in zip(("down", "up"), self._seen, self._expected, strict=True):
            mean = min(max(seen, expected / _LEEWAY), expected * _LEEWAY + 1)
            # Chernoff's bound on the chance of a count so far from the nearest mean allowed.
            surprise = mean - seen + (seen and seen * math.log(seen / mean)) if seen != mean else 0
            if surprise > -math.log(_CHANCE):
                fair = f"where a fair rounding gives about {expected:,.0f}"
                return f"were rounded {way} to the farther value {seen:,.0f} times, {fair}"
        return None
