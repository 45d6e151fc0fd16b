"""The perceptron rule, and the margin perceptron, which also learns from narrow wins."""

from qceptron_core.rules.rival import rival_of
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_UNITY = const(16384)
_MARGIN = const(9)
_ROWS = const(4)
_NETS = const(12)
_ERRORS = const(13)
_TARGETS = const(22)
_INDEPENDENT = const(23)


def find_errors(arena: "Words", head: "Words") -> None:
    nets, errors = head[_NETS], head[_ERRORS]
    if head[_INDEPENDENT]:
        for index in range(head[_ROWS]):
            net = arena[nets + index]
            if arena[head[_TARGETS] + index]:
                arena[errors + index] = _UNITY if net < arena[_MARGIN] else 0
            else:
                # A net input of 0 gives 1, so it is a mistake here even with no margin.
                arena[errors + index] = -_UNITY if net == 0 or -net < arena[_MARGIN] else 0
        return
    for index in range(head[_ROWS]):
        arena[errors + index] = 0
    right = arena[head[_TARGETS]]
    rival = rival_of(arena, head, right)
    lead = arena[nets + right] - arena[nets + rival]
    if lead < arena[_MARGIN] or (lead == 0 and rival < right):
        arena[errors + right] = _UNITY
        arena[errors + rival] = -_UNITY
