"""What a classifier must achieve, as inequalities: each row's lead over each rival class.

A lead must be above 0, or may be 0 where the model gives a tie to the right class.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from qceptron.analysis.exact import Points, Wholes, over_one_denominator
from qceptron.array_types import Ints

Array = NDArray[Any]

# Above the smallest float times any value or weight that `check` accepts.
_UNDERFLOW = 1e-150


@dataclass(frozen=True)
class Inequalities:
    """An entry per inequality. Weights are flat, each output's in turn."""

    points: Points
    outputs: int
    rows: Ints
    # The output that must win, and the one that it must beat. `outputs` stands for a constant 0.
    winners: Ints
    losers: Ints

    @classmethod
    def two_sides(cls, points: Points, positive: Ints, negative: Ints) -> Self:
        winners = np.repeat([0, 1], [len(positive), len(negative)])
        return cls(points, 1, np.concatenate([positive, negative]), winners, 1 - winners)

    @classmethod
    def best_of(cls, points: Points, labels: Ints, classes: int) -> Self:
        rows, losers = np.nonzero(labels[:, None] != np.arange(classes))
        return cls(points, classes, rows, labels[rows], losers)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def unknowns(self) -> int:
        return self.outputs * int(self.points.values.shape[1])

    @property
    def strict(self) -> NDArray[np.bool_]:
        """A tie goes to the first output. A bias can always be nudged to avoid one."""
        return (self.losers < self.winners) | self.points.bias

    def matrix(self, table: Array, chosen: Ints) -> Array:
        """The chosen inequalities' coefficients. `table` is some form of the points."""
        blocks = np.zeros((len(chosen), self.outputs + 1, table.shape[1]), dtype=table.dtype)
        each, rows = np.arange(len(chosen)), table[self.rows[chosen]]
        blocks[each, self.winners[chosen]] = rows
        blocks[each, self.losers[chosen]] = -rows
        return blocks[:, :-1].reshape(len(chosen), -1)

    def leads(self, table: Array, weights: Array) -> Array:
        nets = np.zeros((len(table), self.outputs + 1), dtype=table.dtype)
        nets[:, :-1] = table @ weights.reshape(self.outputs, -1).T
        leads: Array = nets[self.rows, self.winners] - nets[self.rows, self.losers]
        return leads

    def least_lead(self, weights: list[Fraction]) -> Fraction | None:
        """Exactly, for weights in the points' own units. None if they get any row wrong."""
        table, scales = self.points.exact
        wholes, denominator = over_one_denominator(
            weight / scale for weight, scale in zip(weights, scales * self.outputs, strict=True)
        )
        close = self._maybe_least(np.array(weights, dtype=np.float64))
        rows, positions = np.unique(self.rows[close], return_inverse=True)
        few = replace(self, rows=positions, winners=self.winners[close], losers=self.losers[close])
        leads = few.leads(table[rows], wholes)
        return None if (leads < few.strict).any() else Fraction(leads.min(), denominator)

    def cancel(self, chosen: Ints, amounts: Wholes) -> bool:
        """Whether these amounts of these leads add up to exactly 0, whatever the weights are."""
        total = amounts @ self.matrix(self.points.exact[0], chosen)
        return bool(len(chosen) and (amounts > 0).all() and (total == 0).all())

    def in_own_units(self, standard: Array, digits: int) -> list[Fraction]:
        rows = standard.reshape(self.outputs, -1)
        return [weight for row in rows for weight in self.points.in_own_units(row, digits)]

    def _maybe_least(self, weights: Array) -> NDArray[np.bool_]:
        """All but the leads that a bound on float rounding proves to be above the least one."""
        values = self.points.values
        leads = self.leads(values, weights)
        # Each factor, product and sum is off by at most 2^-53 of its size, or by an underflow.
        sizes = np.abs(values) @ np.abs(weights).reshape(self.outputs, -1).sum(axis=0)
        errors = (values.shape[1] + 8) * 2.0**-52 * sizes[self.rows] + _UNDERFLOW
        return np.asarray(~(leads - errors > (leads + errors).min()))
