"""The learning rules as equations. Arrays have a row per step."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qceptron.data.dataset import Floats


def sigmoid(net: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * net))


@dataclass(frozen=True)
class Rule:
    """An update is rate * error * input. `wanted` has a column per output: 0 or 1 for classes."""

    name: str
    activation: str
    independent: bool
    margin: float
    # A lead equal to the margin still learns.
    strict: bool
    damping: float

    @property
    def regresses(self) -> bool:
        return self.name in ("lms", "nlms")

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
            lead = np.diff(np.sort(net, axis=1)[:, -2:], axis=1)
        return answer if reject is None else np.where(lead <= reject, -1.0, answer)

    def errors(self, net: Floats, wanted: Floats, energy: Floats, rate: Floats | float) -> Floats:
        """`energy` is |x|^2 as a column, and so is `rate` unless it is one number."""
        if self.regresses:
            output = self.output(net)
            if self.name == "nlms":
                return (wanted - output) / (self.damping + energy)
            if self.activation == "linear":
                return wanted - output
            slope = output * (1 - output) if self.activation == "sigmoid" else 1 - output**2
            return (wanted - output) * slope
        if self.name == "logistic":
            if self.independent:
                return wanted - sigmoid(net)
            shares = np.exp(net - net.max(axis=1, keepdims=True))
            probability: Floats = shares / shares.sum(axis=1, keepdims=True)
            return wanted - probability
        direction, lead, loses_ties = self._contest(net, wanted)
        if self.name == "pa":
            needed = np.maximum(0, self.margin - lead) / (self.rows_per_step * rate)
            return np.asarray(direction * np.minimum(1, needed / np.maximum(energy, 1e-100)))
        short = lead <= self.margin if self.strict else lead < self.margin
        return np.asarray(direction * (short | ((lead == 0) & loses_ties)))

    def branch(self, net: Floats, wanted: Floats) -> Floats:
        """What the rule decides by comparing. Its errors are smooth while this stays the same."""
        if self.regresses or self.name == "logistic":
            return np.zeros_like(net)
        if self.name == "pa":
            return self._contest(net, wanted)[0]
        return self.errors(net, wanted, net, 1.0)

    @property
    def rows_per_step(self) -> int:
        return 1 if self.independent else 2

    def _contest(self, net: Floats, wanted: Floats) -> tuple[Floats, Floats, NDArray[Any]]:
        """Which way a step moves each output, the right answer's lead, and whether a tie loses."""
        if self.independent:
            direction = 2 * wanted - 1
            return direction, direction * net, wanted == 0
        rival = np.where(wanted == 1, -np.inf, net).argmax(axis=1, keepdims=True)
        direction = wanted - (np.arange(net.shape[1]) == rival)
        lead = (direction * net).sum(axis=1, keepdims=True)
        return direction, lead, rival < wanted.argmax(axis=1, keepdims=True)
