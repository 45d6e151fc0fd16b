"""Output activations for regression and their inverses, in integers.

An activation takes a net input with `frac` fraction bits, and returns an output with 14.
An inverse takes such an output and returns a net input with 12, found by bisection. The true
activation of that is within 0.0003 of the output. An output at or past an asymptote gives ±11
at most.
"""

from qceptron_core.rules.exponential import decay
from qceptron_core.rules.exponential import sigmoid as sigmoid
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

_UNITY = const(16384)
_FRAC = const(12)
_FAR = const(11)


def tanh(net: int, frac: int) -> int:
    """tanh of `net`, which has `frac` fraction bits. The result has 14, and is within 0.0002."""
    small = decay(abs(net), frac - 1) if frac else decay(min(abs(net), _FAR) << 1, 0)
    whole = 2 * _UNITY + small
    size = (((2 * _UNITY - small) << 14) + (whole >> 1)) // whole
    return size if net >= 0 else -size


def inverse_sigmoid(output: int) -> int:
    """The net input, with 12 fraction bits, whose sigmoid is `output`."""
    if output < _UNITY // 2:
        return -_least_reaching(sigmoid, _UNITY - output)
    return _least_reaching(sigmoid, output)


def inverse_tanh(output: int) -> int:
    """The net input, with 12 fraction bits, whose tanh is `output`."""
    size = _least_reaching(tanh, abs(output))
    return size if output >= 0 else -size


def _least_reaching(activate: "Callable[[int, int], int]", output: int) -> int:
    low, high = 0, _FAR << _FRAC
    while low < high:
        middle = (low + high) >> 1
        if activate(middle, _FRAC) < output:
            low = middle + 1
        else:
            high = middle
    return low
