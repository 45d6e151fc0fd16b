"""The learning rules as equations. Arrays have a row per step.

A rule is a class here, with its errors and with how far integers may lie from them.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qceptron.array_types import Floats
from qceptron.errors import InputError
from qceptron.model.precision import CURVE_ERROR

# The curves' errors, carried through the rule's formula.
_CURVED_ERROR = {"linear": 0.0, "sigmoid": 3.5e-4, "tanh": 1.2e-3}
# exp is within this share of its value, plus about half of its last bit.
_EXP_SHARE, _EXP_BIT = 2.6e-4, 1.7e-5
_RATIO_ERROR = 1 / 4000
# The steepest that (target - g) * g' gets, as a function of the net input.
_CURVED_SLOPE = {"linear": 1.0, "sigmoid": 0.26, "tanh": 2.54}


def sigmoid(net: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * net))


@dataclass(frozen=True)
class Step:
    """What a rule is given. `wanted` has a column per output: 0 or 1 for classes."""

    net: Floats
    wanted: Floats
    # |x|^2 as a column, and so is the rate unless it is one number.
    energy: Floats
    rate: Floats | float


@dataclass(frozen=True)
class Rule(ABC):
    """An update is rate * error * input. The class's own values are the rule's defaults."""

    regresses = mistake_driven = averages = restarts = divides_by_energy = False
    error_frac, default_margin = 14, 0

    activation: str
    independent: bool
    margin: float
    # A lead equal to the margin still learns.
    strict: bool
    damping: float

    @abstractmethod
    def errors(self, step: Step) -> Floats: ...

    @property
    def is_plain(self) -> bool:
        """Whether the error is just the target less the net input."""
        return False

    def rounding(self, errors: Floats, wanted: Floats, last_bit: float) -> Floats:
        """How far the integer errors may lie from these, on the same net inputs."""
        return np.zeros_like(errors)

    def drift(self, step: Step, errors: Floats, net: Floats, energy: Floats) -> Floats:
        """How far the errors move, on one branch, if the nets and the energy move by this much."""
        return np.zeros_like(errors)

    def branch(self, step: Step) -> Floats:
        """What the rule decides by comparing. Its errors are smooth while this stays the same."""
        return np.zeros_like(step.net)

    def path(self, step: Step) -> Floats:
        """What two runs must agree on not to have forked."""
        return self.branch(step)

    def output(self, net: Floats) -> Floats:
        if self.activation == "linear":
            return net
        return sigmoid(net) if self.activation == "sigmoid" else np.tanh(net)

    def decide(self, net: Floats, reject: float | None = None) -> Floats:
        """Class indices, a column per target; -1 where the lead is within the reject band."""
        if self.independent:
            answer, lead = (net >= 0) * 1.0, np.abs(net)
        else:
            answer = net.argmax(axis=1, keepdims=True) * 1.0
            rivals = np.c_[net, np.full(len(net), -np.inf)]  # a lone class is never unsure
            lead = np.diff(np.sort(rivals, axis=1)[:, -2:], axis=1)
        return answer if reject is None else np.where(lead <= reject, -1.0, answer)

    def _widest(self, net: Floats) -> Floats:
        return net if self.independent else net.max(axis=1, keepdims=True) * np.ones_like(net)

    def _contest(self, step: Step) -> tuple[Floats, Floats, NDArray[Any]]:
        """Which way a step moves each output, the right answer's lead, and whether a tie loses."""
        net, wanted = step.net, step.wanted
        if self.independent:
            direction = 2 * wanted - 1
            return direction, direction * net, wanted == 0
        rival = np.where(wanted == 1, -np.inf, net).argmax(axis=1, keepdims=True)
        direction = wanted - (np.arange(net.shape[1]) == rival)
        lead = (direction * net).sum(axis=1, keepdims=True)
        return direction, lead, rival < wanted.argmax(axis=1, keepdims=True)


class Perceptron(Rule):
    mistake_driven = True

    def errors(self, step: Step) -> Floats:
        direction, lead, loses_ties = self._contest(step)
        short = lead <= self.margin if self.strict else lead < self.margin
        return np.asarray(direction * (short | ((lead == 0) & loses_ties)))

    branch = errors


class Margin(Perceptron):
    default_margin = 1


class Averaged(Perceptron):
    averages = True


class PassiveAggressive(Rule):
    divides_by_energy, error_frac, default_margin = True, 16, 1

    def errors(self, step: Step) -> Floats:
        direction, lead, _ = self._contest(step)
        needed = np.maximum(0, self.margin - lead) / ((1 if self.independent else 2) * step.rate)
        return np.asarray(direction * np.minimum(1, needed / np.maximum(step.energy, 1e-100)))

    def rounding(self, errors: Floats, wanted: Floats, last_bit: float) -> Floats:
        return _ratio_rounding(errors, last_bit)

    def drift(self, step: Step, errors: Floats, net: Floats, energy: Floats) -> Floats:
        least = np.maximum(step.energy - energy, 1e-100)
        return np.minimum(1, (self._widest(net) / step.rate + np.abs(errors) * energy) / least)

    def branch(self, step: Step) -> Floats:
        return self._contest(step)[0]


class Logistic(Rule):
    restarts = True

    def errors(self, step: Step) -> Floats:
        if self.independent:
            return step.wanted - sigmoid(step.net)
        shares = np.exp(step.net - step.net.max(axis=1, keepdims=True))
        return np.asarray(step.wanted - shares / shares.sum(axis=1, keepdims=True))

    def rounding(self, errors: Floats, wanted: Floats, last_bit: float) -> Floats:
        if self.independent:
            return np.full_like(errors, CURVE_ERROR["sigmoid"])
        shares = wanted - errors
        of_exp = 2 * _EXP_SHARE * shares * (1 - shares) + _EXP_BIT * (1 + errors.shape[1] * shares)
        return np.asarray(of_exp + last_bit / 2)

    def drift(self, step: Step, errors: Floats, net: Floats, energy: Floats) -> Floats:
        return self._widest(net) * (0.25 if self.independent else 0.5)

    def path(self, step: Step) -> Floats:
        return self.decide(step.net)


class LeastMeanSquares(Rule):
    regresses = True

    @property
    def is_plain(self) -> bool:
        return self.activation == "linear"

    def errors(self, step: Step) -> Floats:
        output = self.output(step.net)
        if self.activation == "linear":
            return step.wanted - output
        slope = output * (1 - output) if self.activation == "sigmoid" else 1 - output**2
        return (step.wanted - output) * slope

    def rounding(self, errors: Floats, wanted: Floats, last_bit: float) -> Floats:
        return np.full_like(errors, _CURVED_ERROR[self.activation] or last_bit / 2)

    def drift(self, step: Step, errors: Floats, net: Floats, energy: Floats) -> Floats:
        return net * _CURVED_SLOPE[self.activation]


class NormalisedLeastMeanSquares(Rule):
    regresses = divides_by_energy = True

    def errors(self, step: Step) -> Floats:
        return (step.wanted - step.net) / (self.damping + step.energy)

    def rounding(self, errors: Floats, wanted: Floats, last_bit: float) -> Floats:
        return _ratio_rounding(errors, last_bit)

    def drift(self, step: Step, errors: Floats, net: Floats, energy: Floats) -> Floats:
        least = np.maximum(step.energy - energy, 0)
        return (net + np.abs(errors) * energy) / (self.damping + least)


def _ratio_rounding(errors: Floats, last_bit: float) -> Floats:
    return np.asarray(_RATIO_ERROR * np.abs(errors) + last_bit * (errors != 0))


RULES: dict[str, type[Rule]] = {
    "perceptron": Perceptron,
    "lms": LeastMeanSquares,
    "margin": Margin,
    "averaged": Averaged,
    "pa": PassiveAggressive,
    "logistic": Logistic,
    "nlms": NormalisedLeastMeanSquares,
}


def rule_named(name: str) -> type[Rule]:
    if name not in RULES:
        raise InputError(f"the float reference has no equations for the {name} rule")
    return RULES[name]
