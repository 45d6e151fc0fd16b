"""Output activations for regression and their inverses, in integers.

An activation takes a net input with `frac` fraction bits, and returns an output with 14.
An inverse takes such an output and returns a net input with 12, found by bisection. The true
activation of that is within 0.0003 of the output. An output at or past an asymptote gives ±11
at most.
"""

from qceptron_core.hints import Callable
from qceptron_core.layout import UNITY
from qceptron_core.rules.exponential import FAR
from qceptron_core.rules.exponential import sigmoid as sigmoid
from qceptron_core.rules.exponential import tanh as tanh

_FRAC = 12


def inverse_sigmoid(output: int) -> int:
    """The net input, with 12 fraction bits, whose sigmoid is `output`."""
    return _inverse(sigmoid, output, UNITY)


def inverse_tanh(output: int) -> int:
    """The net input, with 12 fraction bits, whose tanh is `output`."""
    return _inverse(tanh, output, 0)


def _inverse(activate: "Callable[[int, int], int]", output: int, mirror: int) -> int:
    """The activations of a net input and of its negative add up to `mirror`."""
    if 2 * output < mirror:
        return -_inverse(activate, mirror - output, mirror)
    low, high = 0, FAR << _FRAC
    while low < high:
        middle = (low + high) >> 1
        if activate(middle, _FRAC) < output:
            low = middle + 1
        else:
            high = middle
    return low
