"""Whether g(w·x) can equal real targets: the linear system w·x = g⁻¹(target)."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import optimize, special

from qceptron.analysis import modular
from qceptron.analysis.exact import Points, Wholes, whole_column
from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset
from qceptron.data.places import Place
from qceptron.errors import InputError
from qceptron.learning.new_model import OUTPUT_RANGES

# Computed targets were rounded on their way into the file, so a miss this small still solves them:
# a share of their span, or for a curve, whose values no decimal can hold, the sixth decimal place.
LINEAR_TOLERANCE, CURVE_TOLERANCE = 1e-9, 1e-6


@dataclass(frozen=True)
class Fit:
    """The best weights for one target of values.

    Attributes:
        target, activation: what was fitted, and through which activation.
        exact: whether some weights give every value, in rational arithmetic.
        solvable: the same, but allowing for rounding in the values.
        unique, rank: whether only one set of weights fits best, and the rank of the columns.
        weights, bias: the least-squares fit, in the file's units.
        rmse, max_error: its errors, in the target's units.
    """

    target: str
    activation: str
    solvable: bool
    exact: bool
    unique: bool | None
    rank: int
    weights: tuple[float, ...]
    bias: float
    rmse: float
    max_error: float
    worst_place: Place
    # Rows and their targets, where the activation cannot reach them.
    unreached: tuple[tuple[Place, float], ...]

    @property
    def worst_row(self) -> int | None:
        """The file row with the largest error."""
        return self.worst_place.row

    @property
    def out_of_range(self) -> tuple[tuple[int | None, float], ...]:
        """The row and the value of each target that the activation cannot reach."""
        return tuple((place.row, value) for place, value in self.unreached)

    def to_json(self) -> dict[str, Any]:
        """This part of the object that `--json` prints."""
        facts: dict[str, Any] = vars(self) | {"weights": list(self.weights)}
        worst = facts.pop("worst_place").to_json()
        facts |= {f"worst_{key}": value for key, value in worst.items()}
        outside = [place.to_json() | {"target": value} for place, value in facts.pop("unreached")]
        return facts | {"out_of_range": outside}


def activate(activation: str, nets: Floats) -> Floats:
    if activation == "linear":
        return nets
    return np.asarray(special.expit(nets) if activation == "sigmoid" else np.tanh(nets))


def within_reach(activation: str, targets: Floats) -> Any:
    low, high = OUTPUT_RANGES.get(activation, (-np.inf, np.inf))
    return (low < targets) & (targets < high)


class Fitter:
    """Answers for one data set, whose rank it establishes exactly."""

    def __init__(self, data: Dataset, bias: bool) -> None:
        self._data, self._points = data, Points(data.values, bias)
        table = self._points.exact[0]
        for self._prime in modular.PRIMES:
            self._rows, self._columns = modular.independent(table, self._prime)
            others = set(range(table.shape[1])) - set(self._columns)
            if len(self._rows) == len(table) or all(self._solve(table[:, at]) for at in others):
                return
        raise InputError(f"{data.source}: cannot establish the rank of its columns; rescale one")

    def fit(self, target: int, activation: str) -> Fit:
        data, points = self._data, self._points
        assert data.targets is not None
        targets = data.targets[:, target]
        reached = within_reach(activation, targets)
        nets = _inverse(activation, targets)
        weights = self._exact_weights(nets) if reached.all() else None
        # A curve's inverse is irrational, so only rows that fit any targets at all fit it exactly.
        exact = weights is not None and (activation == "linear" or len(self._rows) == len(data))
        misses = np.zeros(len(data))
        if weights is None:
            standard = _least_squares(points.standard, targets, nets, activation)
            misses = np.abs(activate(activation, points.standard @ standard) - targets)
            weights = points.in_own_units(standard, 17)
        linear = activation == "linear"
        tolerance = LINEAR_TOLERANCE * np.ptp(targets) if linear else CURVE_TOLERANCE
        solvable = bool(reached.all() and misses.max() <= tolerance)
        outside = zip(data.places(~reached), targets[~reached].tolist(), strict=True)
        return Fit(
            target=data.schema.targets[target],
            activation=activation,
            solvable=solvable,
            exact=exact,
            unique=len(self._columns) == len(weights) if solvable else None,
            rank=len(self._columns),
            weights=tuple(map(float, weights[points.bias :])),
            bias=float(weights[0]) if points.bias else 0.0,
            rmse=float(np.sqrt(np.mean(misses**2))),
            max_error=float(misses.max()),
            worst_place=data.place(int(misses.argmax())),
            unreached=tuple(outside),
        )

    def _exact_weights(self, nets: Floats) -> list[Fraction] | None:
        wholes, scale = whole_column(nets)
        if not (found := self._solve(wholes)):
            return None
        scales = self._points.exact[1]
        weights = [Fraction(0)] * len(scales)
        for column, numerator in zip(self._columns, found[0], strict=True):
            weights[column] = Fraction(numerator * scales[column], found[1] * scale)
        return weights

    def _solve(self, right: Wholes) -> tuple[Wholes, int] | None:
        """The only mix of the independent columns that could give `right`, if it does."""
        table = self._points.exact[0][:, self._columns]
        numerators, denominator = modular.solve(table[self._rows], right[self._rows], self._prime)
        fits = all(row @ numerators == y * denominator for row, y in zip(table, right, strict=True))
        return (numerators, denominator) if fits else None


def _inverse(activation: str, targets: Floats) -> Floats:
    """Targets out of reach get a net input that comes near, for least squares to start from."""
    if activation == "linear":
        return targets
    low, high = OUTPUT_RANGES[activation]
    near = np.clip(targets, low + 0.01, high - 0.01)
    held = np.where(within_reach(activation, targets), targets, near)
    return np.asarray(special.logit(held) if activation == "sigmoid" else np.arctanh(held))


def _least_squares(table: Floats, targets: Floats, nets: Floats, activation: str) -> Floats:
    if activation == "linear":
        return np.linalg.lstsq(table, targets)[0]

    def slopes(nets: Floats) -> Floats:
        outputs = activate(activation, nets)
        return outputs * (1 - outputs) if activation == "sigmoid" else 1 - outputs**2

    start = np.linalg.lstsq(table * slopes(nets)[:, None], nets * slopes(nets))[0]
    result = optimize.least_squares(
        lambda weights: activate(activation, table @ weights) - targets,
        start,
        lambda weights: table * slopes(table @ weights)[:, None],
        max_nfev=20,
    )
    return np.asarray(result.x)
