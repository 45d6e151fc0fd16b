"""From net inputs to classes."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_UNSURE = const(-1)
_LOWEST_NET = const(-536870912)
_REJECT = const(10)
_ROWS = const(4)
_NETS = const(12)
_INDEPENDENT = const(23)
_OUTPUT = const(31)


def answer(arena: "Words", head: "Words") -> int:
    """The best class, or for independent outputs the yes or no of the head's current one."""
    nets = head[_NETS] + head[_OUTPUT]
    top = arena[nets]
    best = 0
    if head[_INDEPENDENT]:
        lead = abs(top)
        if top >= 0:
            best = 1
    else:
        second = _LOWEST_NET
        for index in range(1, head[_ROWS]):
            net = arena[nets + index]
            if net > top:  # a tie goes to the first
                second = top
                top = net
                best = index
            elif net > second:
                second = net
        lead = top - second
    if lead < arena[_REJECT]:
        return _UNSURE
    return best
