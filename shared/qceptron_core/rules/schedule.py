"""Runs the stages of a step, and keeps the count of steps and the rate's schedule."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Call, Words

_WORD_LIMIT = const(536870911)
_PHASE = const(1)
_RATE_SHIFT = const(3)
_HALVINGS = const(6)
_STEPS_LOW = const(7)
_STEPS_HIGH = const(8)


def perform(arena: "Words", calls: "tuple[Call, ...]") -> None:
    """A stage returns true if it has taken the last step of the schedule's period."""
    for stage, argument in calls:
        if stage(arena, argument):
            end_period(arena)


def end_period(arena: "Words") -> None:
    low = arena[_STEPS_LOW] + arena[_PHASE]
    arena[_PHASE] = 0
    arena[_STEPS_LOW] = low & 0xFFFFFF
    arena[_STEPS_HIGH] = min(arena[_STEPS_HIGH] + (low >> 24), _WORD_LIMIT)
    if arena[_HALVINGS]:
        arena[_HALVINGS] -= 1
        arena[_RATE_SHIFT] += 1
