"""Normalised LMS: the error is (target - output) / (damping + |x|^2)."""

from qceptron_core.rules.delta import set_error
from qceptron_core.rules.energy import ratio
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_DAMPING = const(11)
_ROWS = const(4)
_NETS = const(12)
_ERRORS = const(13)
_TARGETS = const(22)
_SCORE_FRAC = const(24)
_ERROR_FRAC = const(25)
_ENERGY = const(27)
_ENERGY_FRAC = const(28)


def find_errors(arena: "Words", head: "Words") -> None:
    energy = arena[head[_ENERGY]] + arena[_DAMPING]
    shift = head[_ENERGY_FRAC] - head[_SCORE_FRAC] + head[_ERROR_FRAC]
    for index in range(head[_ROWS]):
        miss = arena[head[_TARGETS] + index] - arena[head[_NETS] + index]
        size = miss and ratio(abs(miss), energy, shift)
        set_error(arena, head[_ERRORS] + index, size if miss > 0 else -size)
