"""From net inputs to whole values in the targets' own units."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_WORD_LIMIT = const(536870911)
_MIDDLE = const(2)
_MULTIPLIER = const(3)
_SHIFT = const(4)
_SCALER_WORDS = const(5)
_NETS = const(12)
_TARGET_TABLE = const(29)
_OUTPUT = const(31)


def answer(arena: "Words", head: "Words") -> int:
    """The value of the head's current output."""
    return unscale(arena, head, arena[head[_NETS] + head[_OUTPUT]])


def unscale(arena: "Words", head: "Words", value: int) -> int:
    """Undo a target's scaling, rounding to nearest. The result stays within 2^29 of the centre."""
    entry = head[_TARGET_TABLE] + head[_OUTPUT] * _SCALER_WORDS
    shift = arena[entry + _SHIFT] + 1
    multiplier = arena[entry + _MULTIPLIER]
    limit = _WORD_LIMIT >> shift
    if abs(value) > limit:
        value = limit if value > 0 else -limit
    return ((value << shift) + (multiplier >> 1)) // multiplier + (
        arena[entry] + arena[entry + _MIDDLE]
    )
