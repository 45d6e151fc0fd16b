"""Logistic regression, and softmax for several classes: the error is target - probability."""

from qceptron_core.exponential import decay, sigmoid
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_ONE = const(16384)
_ROWS = const(4)
_NETS = const(12)
_ERRORS = const(13)
_TARGETS = const(22)
_INDEPENDENT = const(23)
_SCORE_FRAC = const(24)


def find_errors(arena: "Words", head: "Words") -> None:
    rows, nets, errors = head[_ROWS], head[_NETS], head[_ERRORS]
    frac = head[_SCORE_FRAC]
    if head[_INDEPENDENT]:
        for index in range(rows):
            share = sigmoid(arena[nets + index], frac)
            arena[errors + index] = arena[head[_TARGETS] + index] * _ONE - share
        return
    top = arena[nets]
    for index in range(1, rows):
        top = max(top, arena[nets + index])
    total = 0
    for index in range(rows):
        share = decay(top - arena[nets + index], frac)
        arena[errors + index] = share
        total += share
    right = arena[head[_TARGETS]]
    for index in range(rows):
        share = (arena[errors + index] * _ONE + (total >> 1)) // total
        arena[errors + index] = (_ONE if index == right else 0) - share
