"""Float solvers. They only propose: nothing that they return is trusted until it is verified.

Few rows decide a plane, so each solver works on a set that grows by the rows it gets wrong.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, sparse

from qceptron.analysis.inequalities import Inequalities
from qceptron.array_types import Floats, Ints

_TOLERANCE = 1e-10
_TIGHT = {"primal_feasibility_tolerance": _TOLERANCE, "dual_feasibility_tolerance": _TOLERANCE}
_MOST_ROUNDS = 200
_FEW_UNKNOWNS = 100


@dataclass(frozen=True)
class Proposal:
    # For standardised rows; None if no plane seems to exist.
    weights: Floats | None
    # The inequalities that hold the plane in place, or that seem to contradict each other.
    binding: Ints
    # No weights have a wider margin than this.
    ceiling: float = math.inf


def proposals(system: Inequalities, strict: NDArray[np.bool_]) -> Iterator[Proposal]:
    """With hundreds of unknowns a linear program's corners wander, so it gets the second turn."""
    many = system.unknowns > _FEW_UNKNOWNS and strict.all()
    if many and (found := shortest_weights(system, system.points.standard)):
        yield found
    yield linear_program(system, strict)


def linear_program(system: Inequalities, strict: NDArray[np.bool_]) -> Proposal:
    """Maximise the least strict lead, with weights from -1 to 1."""
    table, working = system.points.standard, _first_rows(system)
    working = np.union1d(working, np.flatnonzero(strict)[:1])
    cost = np.append(np.zeros(system.unknowns), -1)
    for _ in range(_MOST_ROUNDS):
        matrix = sparse.csr_array(np.c_[-system.matrix(table, working), strict[working]])
        result = optimize.linprog(
            cost, matrix, np.zeros(len(working)), bounds=(-1, 1), method="highs-ds", options=_TIGHT
        )
        if not result.success:
            break
        weights, lead = result.x[:-1], result.x[-1]
        binding = working[result.ineqlin.marginals < -_TOLERANCE / 100]
        if lead <= _TOLERANCE:
            return Proposal(None, binding)
        spare = system.leads(table, weights) - strict * lead / 2 + _TOLERANCE / 4
        if not len(wrong := _worst(system, spare, working)):
            return Proposal(weights, binding)
        working = np.concatenate([working, wrong])
    return Proposal(None, working)


def shortest_weights(
    system: Inequalities, table: Floats, known: Floats | None = None
) -> Proposal | None:
    """The shortest weights that give every lead at least 1.

    This is least-distance programming, whose dual is non-negative least squares. `known`
    has separating weights in the points' own units, whose closest rows make a good start.
    """
    working, goal = _first_rows(system), np.append(np.zeros(system.unknowns), 1)
    if known is not None:
        working = np.argsort(system.leads(system.points.values, known))[: _batch(system)]
    for _ in range(_MOST_ROUNDS):
        matrix = system.matrix(table, working)
        try:
            columns = np.vstack([matrix.T, np.ones(len(working))])
            amounts = optimize.nnls(columns, goal, maxiter=30 * len(working))[0]
        except RuntimeError:
            return None
        if not amounts.any():
            return None
        ceiling = float(np.linalg.norm(amounts @ matrix) / amounts.sum())
        binding = working[amounts > 0]
        if ceiling < _TOLERANCE / 100:
            return Proposal(None, working[amounts > _TOLERANCE / 100], ceiling)
        # Reading the weights off the residual would lose most digits of a thin margin.
        support = matrix[amounts > 0]
        weights = linalg.lstsq(support, np.ones(len(support)), lapack_driver="gelsy")[0]
        leads = system.leads(table, weights)
        if not len(wrong := _worst(system, leads - (1 - 1e-6), working)):
            break
        # Keeping every row makes each round slow, and keeping only the binding ones takes hundreds.
        closest = working[np.argsort(leads[working])[: _batch(system)]]
        working = np.concatenate([closest, wrong])
    return Proposal(weights, binding, ceiling)


def _batch(system: Inequalities) -> int:
    return min(len(system), 100 + 2 * system.unknowns)


def _first_rows(system: Inequalities) -> Ints:
    return np.sort(np.random.default_rng(0).choice(len(system), _batch(system), replace=False))


def _worst(system: Inequalities, spare: Floats, working: Ints) -> Ints:
    spare[working] = 0
    wrong = np.flatnonzero(spare < 0)
    return wrong[np.argsort(spare[wrong])[: _batch(system)]]
