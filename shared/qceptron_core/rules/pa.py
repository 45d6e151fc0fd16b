"""Passive-aggressive learning (PA-I): the least step that gains the margin, capped at the rate."""

from qceptron_core.rules.energy import ratio
from qceptron_core.rules.rival import rival_of
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_ONE = const(65536)
_WORD_LIMIT = const(536870911)
_RATE = const(2)
_RATE_SHIFT = const(3)
_MARGIN = const(9)
_ROWS = const(4)
_NETS = const(12)
_ERRORS = const(13)
_TARGETS = const(22)
_INDEPENDENT = const(23)
_SCORE_FRAC = const(24)
_GAIN_FRAC = const(26)
_ENERGY = const(27)
_ENERGY_FRAC = const(28)


def find_errors(arena: "Words", head: "Words") -> None:
    nets, errors = head[_NETS], head[_ERRORS]
    if head[_INDEPENDENT]:
        for index in range(head[_ROWS]):
            sign = 1 if arena[head[_TARGETS] + index] else -1
            arena[errors + index] = sign * _share_of_rate(arena, head, sign * arena[nets + index])
        return
    for index in range(head[_ROWS]):
        arena[errors + index] = 0
    right = arena[head[_TARGETS]]
    rival = rival_of(arena, head, right)
    arena[errors + right] = _share_of_rate(arena, head, arena[nets + right] - arena[nets + rival])
    arena[errors + rival] = -arena[errors + right]


def _share_of_rate(arena: "Words", head: "Words", lead: int) -> int:
    """min(1, loss / (energy * rate)), with 16 fraction bits."""
    loss = arena[_MARGIN] - max(lead, -_WORD_LIMIT)
    if loss <= 0:
        return 0
    shift = head[_GAIN_FRAC] + head[_ENERGY_FRAC] + arena[_RATE_SHIFT] - head[_SCORE_FRAC]
    # Among several classes two rows share the step, so each takes half.
    share = ratio(loss, max(arena[head[_ENERGY]], 1), shift - 1 + head[_INDEPENDENT])
    return min((share + (arena[_RATE] >> 1)) // arena[_RATE], _ONE)
