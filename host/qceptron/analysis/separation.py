"""Whether planes can tell the classes apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from qceptron.analysis import margins
from qceptron.analysis.exact import Points
from qceptron.analysis.inequalities import Inequalities
from qceptron.analysis.proof import Contradiction, Solution, prove, refute
from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.data.places import Place
from qceptron.model.view import columns_of, rows_of
from qceptron_core import Perceptron

# Python refuses to print much longer integers.
_PRINTABLE_BITS = 10_000


@dataclass(frozen=True)
class Witness:
    """One of a set of rows that no plane can split.

    Attributes:
        label, rival: its class, and the class that it cannot be parted from.
        share: its weight in the mean of its side. The two sides have the same mean.
    """

    place: Place
    label: str
    rival: str
    share: Fraction

    @property
    def row(self) -> int | None:
        """Its row in the file."""
        return self.place.row


@dataclass(frozen=True)
class Separation:
    """Whether a plane parts one target's classes.

    Attributes:
        name: the target, or the class that is set against the rest.
        separable: the verdict, or None if the problem was too large to decide.
        weights: exact weights that get every row right, for each output with its bias first.
        margin: the geometric margin, on standardised features.
        margin_is_widest: whether no plane has a margin that is over 1% wider.
        separable_rounded: the verdict on the integers that `train` would learn from.
        mistake_bound: the most mistakes that the perceptron rule can make.
        witnesses, rounded_witnesses: each Witness against, before and after rounding.
    """

    name: str
    separable: bool | None
    weights: tuple[tuple[Fraction, ...], ...] = ()
    margin: float | None = None
    margin_is_widest: bool = False
    separable_rounded: bool | None = None
    mistake_bound: int | None = None
    witnesses: tuple[Witness, ...] = ()
    rounded_witnesses: tuple[Witness, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """This part of the object that `--json` prints."""
        return {
            "name": self.name,
            "separable": self.separable,
            "margin": self.margin,
            "margin_is_widest": self.margin_is_widest,
            "weights": [[float(weight) for weight in row[1:]] for row in self.weights],
            "biases": [float(row[0]) for row in self.weights],
            "exact_weights": [[_exact_text(weight) for weight in row] for row in self.weights],
            "separable_rounded": self.separable_rounded,
            "mistake_bound": self.mistake_bound,
            "witnesses": _as_json(self.witnesses),
            "rounded_witnesses": _as_json(self.rounded_witnesses),
        }


def rounded_inputs(model: Perceptron, data: Dataset) -> Floats:
    """The whole numbers that the model's weights see."""
    count = len(model.features)
    scaled = columns_of(model)[:count].scale(rows_of(model, data, labelled=False)[:, :count])
    return np.asarray(np.floor(scaled * 2.0 ** int(model.settings["input_frac"]) + 0.5))


class Separator:
    """Answers for one data set. `model` gives the input format; without one, nothing is rounded."""

    def __init__(self, data: Dataset, bias: bool, model: Perceptron | None) -> None:
        assert data.targets is not None
        self._data, self._model = data, model
        self._labels = data.targets.astype(np.int64)
        self._points = Points(data.values, bias)

    def two_classes(self, target: int) -> Separation:
        negative, positive = self._data.schema.classes[target]
        name = self._data.schema.targets[target]
        return self._sides(name, self._labels[:, target] == 1, (positive, negative))

    def against_the_rest(self, label: int) -> Separation:
        name = self._data.schema.classes[0][label]
        return self._sides(name, self._labels[:, 0] == label, (name, "the rest"))

    def jointly(self, against_the_rest: Sequence[Separation]) -> Separation:
        """With an output per class, of which the highest wins."""
        name, classes = self._data.schema.targets[0], self._data.schema.classes[0]
        labels = self._labels[:, 0]
        # Two classes that overlap settle it with far fewer rows than all of them together.
        doubtful = [label for label, one in enumerate(against_the_rest) if not one.separable]
        for pair in combinations(doubtful, 2):
            first, second = (np.flatnonzero(labels == label) for label in pair)
            system = Inequalities.two_sides(self._points, first, second)
            if found := refute(system):
                names = [classes[label] for label in pair]
                return Separation(name, False, witnesses=self._witnesses(system, found, names))
        return self._answer(
            name, classes, lambda at: Inequalities.best_of(at, labels, len(classes))
        )

    def _sides(self, name: str, positive: Any, names: Sequence[str]) -> Separation:
        sides = np.flatnonzero(positive), np.flatnonzero(~positive)
        found = self._answer(name, names, lambda points: Inequalities.two_sides(points, *sides))
        unbounded = self._points.bias and not all(map(len, sides))
        return replace(found, margin=None, margin_is_widest=False) if unbounded else found

    def _answer(
        self, name: str, names: Sequence[str], pose: Callable[[Points], Inequalities]
    ) -> Separation:
        system = pose(self._points)
        found = prove(system)
        if found is None:
            return Separation(name, None)
        if isinstance(found, Contradiction):
            return Separation(name, False, witnesses=self._witnesses(system, found, names))
        best, margin, is_widest = margins.widest(system, found)
        rows = np.array(best.weights, dtype=object).reshape(system.outputs, -1)
        no_bias = () if self._points.bias else (Fraction(0),)
        answer = Separation(name, True, tuple((*no_bias, *row) for row in rows), margin, is_widest)
        if self._model is None:
            return answer
        system = pose(self._rounded)
        found = prove(system)
        if isinstance(found, Solution):
            one = Fraction(2) ** int(self._model.settings["input_frac"])
            # Rows that must lie on the plane have no bound, even if rounding nudges them off it.
            bound = margins.mistake_bound(system, found, one) if best.least_lead else None
            return replace(answer, separable_rounded=True, mistake_bound=bound)
        if found:
            witnesses = self._witnesses(system, found, names)
            return replace(answer, separable_rounded=False, rounded_witnesses=witnesses)
        return answer

    @cached_property
    def _rounded(self) -> Points:
        assert self._model is not None
        return Points(rounded_inputs(self._model, self._data), self._points.bias)

    def _witnesses(
        self, system: Inequalities, found: Contradiction, names: Sequence[str]
    ) -> tuple[Witness, ...]:
        rows: Ints = system.rows[found.chosen]
        sides = zip(system.winners[found.chosen], system.losers[found.chosen], strict=True)
        total = found.amounts.sum()
        witnesses = [
            Witness(self._data.place(row), names[winner], names[loser], Fraction(2 * amount, total))
            for row, (winner, loser), amount in zip(rows, sides, found.amounts, strict=True)
        ]
        return tuple(witnesses[at] for at in np.argsort(self._data.beats[rows], kind="stable"))


def _exact_text(value: Fraction) -> str | None:
    bits = max(value.numerator.bit_length(), value.denominator.bit_length())
    return str(value) if bits < _PRINTABLE_BITS else None


def _as_json(witnesses: Sequence[Witness]) -> list[dict[str, Any]]:
    return [
        {**one.place.to_json(), "class": one.label, "rival": one.rival, "share": float(one.share)}
        for one in witnesses
    ]
