"""Runs a finished schedule again, quickly, when the model starts to miss much more than usual.

A floor low enough for the best accuracy would take far too long to follow an abrupt change.
"""

from qceptron_core.rules.schedule import end_period
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_RESTART_INTERVAL = const(1024)
# So few steps of one run cannot lift the recent miss by the 1/32 that a restart needs.
_COUNTED_IN_A_RUN = const(8)
_LONG_RUN = const(31)
_MOST_EXCUSED = const(1023)
_LABEL_PRIME = const(16381)  # several labels fold into 14 bits

_INTERVAL = const(0)
_RATE_SHIFT = const(3)
_HALVINGS = const(6)
_RESTART = const(12)
_RECENT_MISS = const(13)
_USUAL_MISS = const(14)
_RUN = const(15)
_ROWS = const(4)
_ERRORS = const(13)
_TARGETS = const(22)
_INDEPENDENT = const(23)


def watch(arena: "Words", head: "Words") -> None:
    if not arena[_RESTART]:
        return
    miss = usual = arena[_USUAL_MISS]
    if _counts(arena, head):
        miss = 0
        for index in range(head[_ERRORS], head[_ERRORS] + head[_ROWS]):
            miss = max(miss, abs(arena[index]))
        miss <<= 10
    recent = arena[_RECENT_MISS]
    recent += (miss - recent) >> 8
    usual += (miss - usual) >> 12
    if arena[_HALVINGS]:
        usual = recent
    elif recent > usual + (usual >> 2) + (1 << 19):
        end_period(arena)
        arena[_HALVINGS] = arena[_RESTART]
        arena[_RATE_SHIFT] -= arena[_RESTART]
        arena[_INTERVAL] = min(arena[_INTERVAL], _RESTART_INTERVAL)
    arena[_RECENT_MISS] = recent
    arena[_USUAL_MISS] = usual


def _counts(arena: "Words", head: "Words") -> bool:
    """Whether this step's miss can show a changed world. Any other counts as a usual one.

    A run of one label shows only that its class is hard, so just its first steps count. A long run
    also drags the model towards its class, so each of its steps excuses one of those that follow.
    """
    label = arena[head[_TARGETS]]
    for index in range(1, head[_ROWS] * head[_INDEPENDENT]):
        label = (label * 2 + arena[head[_TARGETS] + index]) % _LABEL_PRIME
    run = arena[_RUN]
    excused = run >> 5 & _MOST_EXCUSED
    run = min((run & _LONG_RUN) + 1, _LONG_RUN) if run >> 15 == label else 1
    excused = min(excused + 1, _MOST_EXCUSED) if run == _LONG_RUN else max(excused - 1, 0)
    arena[_RUN] = label << 15 | excused << 5 | run
    return run <= _COUNTED_IN_A_RUN and excused == 0
