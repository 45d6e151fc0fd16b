"""Output activations for regression and their inverses, in integers.

An activation takes a net input with `frac` fraction bits, and returns an output with 14.
An inverse takes such an output and returns a net input with 12, found by bisection. The true
activation of that is within 0.0003 of the output. An output at or past an asymptote gives ±11
at most.
"""

from qceptron_core.layout import UNITY
from qceptron_core.network import SIGMOID, TANH
from qceptron_core.rules.exponential import FAR
from qceptron_core.rules.exponential import sigmoid as sigmoid
from qceptron_core.rules.exponential import tanh as tanh

NET_FRAC = 12


def inverse_sigmoid(output: int) -> int:
    """The net input, with 12 fraction bits, whose sigmoid is `output`."""
    return inverse(output, SIGMOID)


def inverse_tanh(output: int) -> int:
    """The net input, with 12 fraction bits, whose tanh is `output`."""
    return inverse(output, TANH)


def inverse(output: int, activation: int) -> int:
    """The activations of a net input and of its negative add up to 0, or to 1 for a sigmoid."""
    mirrored = (0 if activation == TANH else UNITY) - output
    low, high = 0, FAR << NET_FRAC
    while low < high:
        middle = (low + high) >> 1
        found = tanh(middle, NET_FRAC) if activation == TANH else sigmoid(middle, NET_FRAC)
        if found < max(output, mirrored):
            low = middle + 1
        else:
            high = middle
    return -low if output < mirrored else low
