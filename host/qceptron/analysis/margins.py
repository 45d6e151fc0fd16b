"""How much room separable rows leave: the widest margin, and Novikoff's bound on mistakes."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

from qceptron.analysis.inequalities import Inequalities
from qceptron.analysis.proof import Solution, verified
from qceptron.analysis.solvers import shortest_weights

# A bias input this many times the longest row makes the bias free, to 0.005% of the margin.
_FREE_BIAS = 100


def widest(system: Inequalities, known: Solution) -> tuple[Solution, float, bool]:
    """The best weights found, their margin on standardised rows, and whether none is 1% wider."""
    if known.least_lead == 0:
        return known, 0.0, True
    points, ceiling = system.points, math.inf
    stretch = np.ones(len(points.spreads))
    if points.bias:
        stretch[0] = _FREE_BIAS * np.linalg.norm(points.standard, axis=1).max()
    candidates = [known]
    found = shortest_weights(system, points.standard * stretch, np.array(known.weights, float))
    if found and found.weights is not None:
        ceiling = found.ceiling
        if solution := verified(system, found.weights * np.tile(stretch, system.outputs)):
            candidates.insert(0, solution)
    best = max(candidates, key=lambda solution: _margin(system, solution))
    margin = _margin(system, best)
    return best, margin, margin >= 0.99 * ceiling


def mistake_bound(system: Inequalities, known: Solution, bias_input: Fraction) -> int | None:
    """(R / margin)^2 for whole-number rows, with the bias as one more input of that size.

    Any separating weights give a true bound, so the solver decides only how tight it is.
    """
    if known.least_lead == 0:
        return None
    points = system.points
    sizes = [bias_input] * points.bias + [Fraction(1)] * (len(points.spreads) - points.bias)
    table = points.values * np.array(sizes, dtype=np.float64)
    longest = Fraction(float((table**2).sum(axis=1).max()))  # far below 2^53, so exact
    sizes *= system.outputs
    candidates = [known]
    found = shortest_weights(system, table / math.sqrt(longest), np.array(known.weights, float))
    if found and found.weights is not None:
        weights = [Fraction(w) * size for w, size in zip(found.weights, sizes, strict=True)]
        if least := system.least_lead(weights):
            candidates.append(Solution(weights, least))
    length = min(
        sum((w / size) ** 2 for w, size in zip(one.weights, sizes, strict=True)) / one.least_lead**2
        for one in candidates
    )
    # Among several classes, a mistake moves two rows of weights.
    return math.floor(min(system.outputs, 2) * longest * length)


def _margin(system: Inequalities, solution: Solution) -> float:
    points = system.points
    spreads = [Fraction(spread) for spread in points.spreads.tolist()]
    spreads[: points.bias] = [Fraction(0)] * points.bias
    pairs = zip(solution.weights, spreads * system.outputs, strict=True)
    square = solution.least_lead**2 / (sum((weight * spread) ** 2 for weight, spread in pairs) or 1)
    return float((Decimal(square.numerator) / square.denominator).sqrt())
