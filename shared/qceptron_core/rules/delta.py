"""The delta rule past a hidden layer. With no hidden layer, the kernel takes the error itself."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_ERROR_LIMIT = const(131071)
_WORD_LIMIT = const(536870911)
_SATURATED = const(5)
_ROWS = const(4)
_NETS = const(12)
_ERRORS = const(13)
_TARGETS = const(22)
_SCORE_FRAC = const(24)
_ERROR_FRAC = const(25)


def find_errors(arena: "Words", head: "Words") -> None:
    shift = head[_SCORE_FRAC] - head[_ERROR_FRAC]
    for index in range(head[_ROWS]):
        miss = arena[head[_TARGETS] + index] - arena[head[_NETS] + index]
        set_error(arena, head[_ERRORS] + index, (miss + (1 << shift >> 1)) >> shift)


def set_error(arena: "Words", place: int, error: int) -> None:
    if abs(error) > _ERROR_LIMIT:
        error = _ERROR_LIMIT if error > 0 else -_ERROR_LIMIT
        arena[_SATURATED] = min(arena[_SATURATED] + 1, _WORD_LIMIT)
    arena[place] = error
