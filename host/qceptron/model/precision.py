"""How far the integer arithmetic may lie from the exact result, given only its number format.

docs/design.md derives these.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from qceptron.array_types import Floats, Ints

WORD_LIMIT = 2**29 - 1
# The stated errors of the integer curves.
CURVE_ERROR = {"linear": 0.0, "sigmoid": 1.25e-4, "tanh": 2e-4}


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
        products = np.count_nonzero(inputs, axis=-1, keepdims=True)
        return np.asarray(dot(dropped, np.abs(inputs)) + products * self.step)


def dot(weights: Floats, inputs: Floats) -> Floats:
    return np.asarray(np.matmul(weights, inputs[:, :, None])[:, :, 0])


class Format:
    """A model's steps and limits as real numbers."""

    def __init__(self, shape: Mapping[str, Any], regresses: bool) -> None:
        frac, bits, inputs, hidden = (
            shape[name] for name in ("input_frac", "input_bits", "inputs", "hidden")
        )
        word_frac = shape["weight_frac"] + 30 - shape["weight_bits"]
        # The products in an output's net input. A curve has two.
        terms = (hidden or inputs * (2 if shape["curves"] else 1)) + 1
        self.input_step, self.input_limit = 2.0**-frac, 2 ** (bits - 1) - 1
        self.holds_one = 0 <= frac <= bits - 2
        self.error_step = 2.0 ** -shape["error_frac"]
        self.error_limit = (2**17 - 1) * self.error_step
        # The finest step at which |x|^2 stays below 2^28.
        surplus = max(0, 2 * (bits - 1) + math.ceil(math.log2(terms)) - 28)
        self.energy_step = 2.0 ** (surplus - 2 * frac)
        self.word_step: float = 2.0**-word_frac
        self.weight_step: float = 2.0 ** -shape["weight_frac"]
        self.weight_limit = WORD_LIMIT * self.word_step
        # A full word takes its update exactly; a short one is rounded up or down.
        self.weight_rounding = self.weight_step * (shape["weight_bits"] < 30)
        self.gain_step = self.word_step / self.input_step

        unit_bits = min(16, bits + 2) if hidden else bits
        self.first = Dot.of(word_frac, bits, frac, inputs + 1)
        self.last = Dot.of(word_frac, unit_bits, frac, terms)
        error_bits = 18 if regresses else 16
        self.back = Dot.of(word_frac, error_bits, shape["error_frac"], shape["outputs"])
        self.first_gain_limit = 2.0 ** (30 - bits) * self.gain_step
        self.last_gain_limit = 2.0 ** (30 - unit_bits) * self.gain_step
        self.unit_limit = (2 ** (unit_bits - 1) - 1) * self.input_step
        is_linear = shape["activation"] == "linear"
        self.target_step = self.last.step if is_linear else 2.0**-14
        self.target_limit = 2**28 - 1 if is_linear else 2**14

    def rate(self, mantissa: Ints | int, shift: Ints | int) -> Floats:
        return np.asarray(mantissa * 0.5**shift * self.gain_step / self.error_step)
