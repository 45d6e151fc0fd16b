"""Settles a system of inequalities, with evidence that holds in exact arithmetic."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from qceptron.analysis import modular
from qceptron.analysis.exact import Wholes
from qceptron.analysis.inequalities import Inequalities
from qceptron.analysis.simplex import exact_search
from qceptron.analysis.solvers import proposals
from qceptron.array_types import Floats, Ints

MOST_UNKNOWNS = 2100


@dataclass(frozen=True)
class Solution:
    """Weights in the points' own units that get every row right."""

    weights: list[Fraction]
    least_lead: Fraction


@dataclass(frozen=True)
class Contradiction:
    """Positive amounts of leads that add up to 0 for any weights, so not all can be above 0."""

    chosen: Ints
    amounts: Wholes


def prove(system: Inequalities) -> Solution | Contradiction | None:
    """None if the problem is too large to settle. A least lead is 0 only if it has to be."""
    if system.unknowns > MOST_UNKNOWNS:
        return None
    found = _twins(system) or _settle(system, np.ones(len(system), dtype=bool))
    if isinstance(found, Contradiction) and not system.strict[found.chosen].any():
        return _settle(system, system.strict)
    return found


def refute(system: Inequalities) -> Contradiction | None:
    """A contradiction if floats can find one. Quicker than `prove`, but None proves nothing."""
    proposal = next(proposals(system, np.ones(len(system), dtype=bool)))
    if proposal.weights is not None:
        return None
    found = _twins(system) or _cancelling(system, proposal.binding)
    return found if found and system.strict[found.chosen].any() else None


def verified(system: Inequalities, standard: Floats) -> Solution | None:
    """A solver's weights in as few digits as keep their lead, if they do get every row right."""
    lead = float(system.leads(system.points.standard, standard).min())
    if lead <= 0:
        return None
    for digits in (4, 6, 9, 12, 15, 40):
        weights = system.in_own_units(standard, digits)
        estimate = system.leads(system.points.values, np.array(weights, dtype=np.float64)).min()
        worth_trying = estimate >= 0.9995 * lead or digits >= 15
        if worth_trying and (least := system.least_lead(weights)):
            return Solution(weights, least)
    return None


def _settle(system: Inequalities, strict: NDArray[np.bool_]) -> Solution | Contradiction | None:
    for proposal in proposals(system, strict):
        if proposal.weights is not None:
            if solution := verified(system, proposal.weights):
                return solution
        elif (found := _cancelling(system, proposal.binding)) and strict[found.chosen].any():
            return found
    exact = exact_search(system, strict, proposal.binding)
    if isinstance(exact, tuple):
        holds = system.cancel(*exact) and strict[exact[0]].any()
        return Contradiction(*exact) if holds else None
    least = None if exact is None else system.least_lead(exact)
    return None if exact is None or least is None else Solution(exact, least)


def _twins(system: Inequalities) -> Contradiction | None:
    """Equal rows on opposite sides: the shortest evidence there is, and the easiest to mend."""
    if system.outputs > 1:
        return None
    seen: dict[bytes, int] = {}
    sides = system.winners.tolist()
    for at, row in enumerate(system.points.values[system.rows] + 0.0):  # adding 0 turns -0 into 0
        first = seen.setdefault(row.tobytes(), at)
        if sides[first] != sides[at]:
            return Contradiction(np.array([first, at]), np.ones(2, dtype=object))
    return None


def _cancelling(system: Inequalities, chosen: Ints) -> Contradiction | None:
    """Exact amounts for the inequalities that a solver found to cancel within its tolerance."""
    if not 0 < len(chosen) <= system.unknowns + 1:
        return None
    matrix, prime = system.matrix(system.points.exact[0], chosen).T, modular.PRIMES[0]
    rows, columns = modular.independent(matrix, prime)
    for spare in sorted(set(range(len(chosen))) - set(columns))[:3]:
        amounts = np.zeros(len(chosen), dtype=object)
        amounts[columns], amounts[spare] = modular.solve(
            matrix[np.ix_(rows, columns)], -matrix[rows, spare], prime
        )
        used = amounts != 0
        if system.cancel(chosen[used], amounts[used]):
            return Contradiction(chosen[used], amounts[used])
    return None
