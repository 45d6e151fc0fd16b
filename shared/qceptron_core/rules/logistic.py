"""Logistic regression, and softmax for several classes: the error is target - probability."""

from qceptron_core.exponential import decay, sigmoid_from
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
    rows = head[_ROWS]
    nets = head[_NETS]
    errors = head[_ERRORS]
    top = 0  # a yes or no is a contest with a net input of 0
    if not head[_INDEPENDENT]:
        top = arena[nets]
        for index in range(1, rows):
            top = max(top, arena[nets + index])
    total = 0
    for index in range(rows):
        share = decay(abs(top - arena[nets + index]), head[_SCORE_FRAC])
        arena[errors + index] = share
        total += share
    for index in range(rows):
        share = arena[errors + index]
        if head[_INDEPENDENT]:
            error = arena[head[_TARGETS] + index] * _ONE - sigmoid_from(share, arena[nets + index])
        else:
            error = -((share * _ONE + (total >> 1)) // total)
            if index == arena[head[_TARGETS]]:
                error += _ONE
        arena[errors + index] = error
