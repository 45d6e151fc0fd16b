"""What the rules that play the right class against one other have in common."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_ROWS = const(4)
_NETS = const(12)


def rival_of(arena: "Words", head: "Words", right: int) -> int:
    """The highest scorer but for `right`. A tie goes to the first."""
    nets, best = head[_NETS], 0 if right else 1
    for index in range(best + 1, head[_ROWS]):
        if arena[nets + index] > arena[nets + best] and index != right:
            best = index
    return best
