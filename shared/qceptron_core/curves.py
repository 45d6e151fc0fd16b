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
    if output < UNITY // 2:
        return -_least_reaching(sigmoid, UNITY - output)
    return _least_reaching(sigmoid, output)


def inverse_tanh(output: int) -> int:
    """The net input, with 12 fraction bits, whose tanh is `output`."""
    size = _least_reaching(tanh, abs(output))
    return size if output >= 0 else -size


def _least_reaching(activate: "Callable[[int, int], int]", output: int) -> int:
    low, high = 0, FAR << _FRAC
    while low < high:
        middle = (low + high) >> 1
        if activate(middle, _FRAC) < output:
            low = middle + 1
        else:
            high = middle
    return low
