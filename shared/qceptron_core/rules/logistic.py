"""Logistic regression, and softmax for several classes: the error is target - probability."""

from qceptron_core.rules.exponential import decay, sigmoid_from
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_UNITY = const(16384)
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
    frac = head[_SCORE_FRAC]
    for index in range(rows):
        share = decay(abs(top - arena[nets + index]), frac)
        arena[errors + index] = share
        total += share
    if head[_INDEPENDENT]:
        for index in range(rows):
            chance = sigmoid_from(arena[errors + index], arena[nets + index])
            arena[errors + index] = arena[head[_TARGETS] + index] * _UNITY - chance
    else:
        right = errors + arena[head[_TARGETS]]
        for index in range(errors, errors + rows):
            wanted = 0 if index - right else _UNITY
            arena[index] = wanted - (arena[index] * _UNITY + (total >> 1)) // total
