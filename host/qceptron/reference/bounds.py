"""How far the integer arithmetic may lie from the exact result, given only its number format.

docs/arithmetic.md derives these.
"""

import math
from dataclasses import dataclass

import numpy as np

from qceptron.data.dataset import Floats
from qceptron.reference.rules import Rule

# The stated errors of the integer curves, and those carried through each rule's formula.
CURVE_ERROR = {"linear": 0.0, "sigmoid": 1.25e-4, "tanh": 2e-4}
_SHARE_ERROR = 2.5e-4
_CURVED_ERROR = {"sigmoid": 3.5e-4, "tanh": 1.2e-3}
_RATIO_ERROR = 1 / 4000
# The steepest that (target - g) * g' gets, as a function of the net input.
_CURVED_SLOPE = {"linear": 1.0, "sigmoid": 0.26, "tanh": 2.54}


@dataclass(frozen=True)
class Dot:
    """A dot product's format: the step of the weight bits that enter it, and of its result."""

    weight_step: float
    step: float

    @classmethod
    def of(cls, word_frac: int, bits: int, frac: int, terms: int) -> "Dot":
        weight_step = 2.0 ** (bits - 1 - word_frac)
        return cls(weight_step, weight_step * 2.0 ** (math.ceil(math.log2(terms)) - frac))

    def bound(self, weights: Floats, inputs: Floats) -> Floats:
        """Each weight loses its low bits, and each product less than one step."""
        dropped = weights - np.floor(weights / self.weight_step) * self.weight_step
        return np.asarray(dot(dropped, np.abs(inputs)) + weights.shape[-1] * self.step)


def dot(weights: Floats, inputs: Floats) -> Floats:
    return np.asarray(np.matmul(weights, inputs[:, :, None])[:, :, 0])


class Format:
    """A model's steps and limits as real numbers."""

    def __init__(self, settings: dict[str, int]) -> None:
        word_frac, frac, bits = (
            settings["word_frac"],
            settings["input_frac"],
            settings["input_bits"],
        )
        inputs, hidden = settings["inputs"], settings["hidden"]
        self.input_step = 2.0**-frac
        self.error_step = 2.0 ** -settings["error_frac"]
        self.error_limit = (2**17 - 1) * self.error_step
        self.target_step = 2.0 ** -settings["target_frac"]
        self.energy_step = 2.0 ** -settings.get("energy_frac", 0)
        self.word_step = 2.0**-word_frac
        self.weight_limit = (2**29 - 1) * self.word_step
        # A full word takes its update exactly; a short one is rounded up or down.
        self.weight_rounding = 2.0 ** -settings["weight_frac"] * (settings["weight_bits"] < 30)
        self.gain_step = self.word_step / self.input_step

        unit_bits = min(16, bits + 2) if hidden else bits
        self.first = Dot.of(word_frac, bits, frac, inputs + 1)
        self.last = Dot.of(word_frac, unit_bits, frac, (hidden or inputs) + 1)
        error_bits = 18 if settings["regress"] else 16
        self.back = Dot.of(word_frac, error_bits, settings["error_frac"], settings["outputs"])
        self.first_gain_limit = 2.0 ** (30 - bits) * self.gain_step
        self.last_gain_limit = 2.0 ** (30 - unit_bits) * self.gain_step
        self.unit_limit = (2 ** (unit_bits - 1) - 1) * self.input_step


def error_rounding(rule: Rule, errors: Floats, step: float) -> Floats:
    """How far a rule's integer errors may lie from its float ones, on the same net inputs."""
    if rule.name == "logistic":
        size = CURVE_ERROR["sigmoid"] if rule.independent else _SHARE_ERROR * errors.shape[1] + step
    elif rule.name in ("pa", "nlms"):
        return np.asarray(_RATIO_ERROR * np.abs(errors) + step * (errors != 0))
    elif rule.name == "lms":
        size = _CURVED_ERROR.get(rule.activation, step / 2)
    else:
        size = 0.0
    return np.full_like(errors, size)


def error_drift(
    rule: Rule, errors: Floats, net: Floats, energy: Floats, energy_drift: Floats, rate: Floats
) -> Floats:
    """How far a rule's errors move, on one branch, if nets and energy move by this much."""
    widest = net if rule.independent else net.max(axis=1, keepdims=True) * np.ones_like(net)
    if rule.name == "logistic":
        return widest * (0.25 if rule.independent else 0.5)
    if rule.name == "lms":
        return net * _CURVED_SLOPE[rule.activation]
    least = np.maximum(energy - energy_drift, 0)
    if rule.name == "nlms":
        return (net + np.abs(errors) * energy_drift) / (rule.damping + least)
    if rule.name == "pa":
        drift = (widest / rate + np.abs(errors) * energy_drift) / np.maximum(least, 1e-100)
        return np.minimum(1, drift)
    return np.zeros_like(errors)
