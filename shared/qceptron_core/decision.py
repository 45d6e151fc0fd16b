"""From net inputs to classes."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_UNSURE = const(-1)
_REJECT = const(10)
_ROWS = const(4)
_NETS = const(12)
_INDEPENDENT = const(23)
_OUTPUT = const(31)


def answer(arena: "Words", head: "Words") -> int:
    """The best class, or for independent outputs the yes or no of the head's current one."""
    nets = head[_NETS]
    if head[_INDEPENDENT]:
        net = arena[nets + head[_OUTPUT]]
        if abs(net) < arena[_REJECT]:
            return _UNSURE
        return 1 if net >= 0 else 0
    best = best_class(arena, head, -1)
    if arena[_REJECT]:
        rival = best_class(arena, head, best)
        if arena[nets + best] - arena[nets + rival] < arena[_REJECT]:
            return _UNSURE
    return best


def best_class(arena: "Words", head: "Words", excluded: int) -> int:
    """The highest scorer but for `excluded`. A tie goes to the first."""
    nets = head[_NETS]
    best = 0 if excluded else 1
    top = arena[nets + best]
    for index in range(best + 1, head[_ROWS]):
        net = arena[nets + index]
        if net > top and index != excluded:
            best = index
            top = net
    return best
