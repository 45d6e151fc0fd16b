"""A regression whose output is a sigmoid or a tanh: its answers, and the delta rule's errors."""

from qceptron_core.answers.values import unscale
from qceptron_core.curves import sigmoid, tanh
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_UNITY = const(16384)
_TANH = const(2)
_ROWS = const(4)
_NETS = const(12)
_ERRORS = const(13)
_TARGETS = const(22)
_SCORE_FRAC = const(24)
_ACTIVATION = const(30)
_OUTPUT = const(31)


def answer(arena: "Words", head: "Words") -> int:
    return unscale(arena, head, _output(arena, head, head[_OUTPUT]))


def find_errors(arena: "Words", head: "Words") -> None:
    """The miss times the curve's slope. That is at most 2, so it never saturates."""
    for index in range(head[_ROWS]):
        value = _output(arena, head, index)
        slope = (_UNITY + value if head[_ACTIVATION] == _TANH else value) * (_UNITY - value)
        error = (arena[head[_TARGETS] + index] - value) * ((slope + _UNITY // 2) >> 14)
        arena[head[_ERRORS] + index] = (error + _UNITY // 2) >> 14


def _output(arena: "Words", head: "Words", index: int) -> int:
    curve = tanh if head[_ACTIVATION] == _TANH else sigmoid
    return curve(arena[head[_NETS] + index], head[_SCORE_FRAC])
