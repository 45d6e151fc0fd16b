"""The simplex method in whole numbers, for what floats cannot settle: ties and hair-thin gaps.

It seeks amounts y >= 0 of the leads that cancel, with the strict ones adding up to 1. If there are
none, the prices at which it stops are weights that satisfy every inequality (Motzkin's theorem).
"""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from qceptron.analysis.exact import Wholes
from qceptron.analysis.inequalities import Inequalities
from qceptron.array_types import Ints

# In products of machine words: about half a minute.
_MOST_WORK = 1e10
_ARTIFICIAL = -1


def exact_search(
    system: Inequalities, strict: NDArray[np.bool_], likely: Ints
) -> list[Fraction] | tuple[Ints, Wholes] | None:
    """Weights in the points' units, or inequalities and amounts that cancel; None if too costly."""
    (table, scales), size = system.points.exact, system.unknowns + 1
    # The basis's inverse times its determinant. Its last column holds the basic amounts.
    inverse, determinant = np.eye(size, dtype=np.int64).astype(object), 1
    basis, needs = np.full(size, _ARTIFICIAL), strict.astype(np.int64).astype(object)
    working, work = likely, 0
    while work < _MOST_WORK:
        prices = inverse[basis == _ARTIFICIAL].sum(axis=0)
        if prices[-1] == 0:
            used = (basis != _ARTIFICIAL) & (inverse[:, -1] > 0)
            return basis[used], inverse[used, -1]
        words = determinant.bit_length() // 30 + 8
        work += 3 * (size * words) ** 2 + 10 * len(working) * size * words
        columns = np.c_[system.matrix(table, working), needs[working]] if len(working) else None
        if columns is None or (gains := columns @ prices).max() <= 0:
            gains = system.leads(table, prices[:-1]) + needs * prices[-1]
            work += 10 * table.size * system.outputs * words
            if gains.max() <= 0:
                weights = -prices[:-1] * np.array(scales * system.outputs, dtype=object)
                return [Fraction(weight, np.abs(weights).max() or 1) for weight in weights]
            working = np.union1d(working, np.argsort(-gains)[: 2 * size])
            continue
        entering = int(gains.argmax())
        direction = inverse @ columns[entering]
        leaving = _leaving(inverse, direction)
        kept = inverse[leaving]
        inverse = (inverse * direction[leaving] - np.outer(direction, kept)) // determinant
        inverse[leaving], determinant = kept, direction[leaving]
        basis[leaving] = working[entering]
    return None


def _leaving(inverse: Wholes, direction: Wholes) -> int:
    """The lexicographic ratio test, which cannot cycle although nearly every ratio is 0."""
    rows = np.flatnonzero(direction > 0).tolist()
    for column in range(-1, len(direction) - 1):
        ratios = [Fraction(inverse[row, column], direction[row]) for row in rows]
        least = min(ratios)
        rows = [row for row, ratio in zip(rows, ratios, strict=True) if ratio == least]
        if len(rows) == 1:
            break
    return int(rows[0])
