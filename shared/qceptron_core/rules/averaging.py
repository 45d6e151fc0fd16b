"""The averaged perceptron's running mean of its weights.

The mean spans about half of the steps so far, and at most 4,096, so it never overflows and
never stops following the weights.
"""

from qceptron_core.runtime import const, fastest

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from qceptron_core.hints import Call, Spans, Words

    Blend = Callable[[Words, int, int, int], None]

_PHASE = const(1)
_STEPS_LOW = const(7)
_STEPS_HIGH = const(8)
_LONGEST_AVERAGE = const(11)


def calls(kernel: str, spans: "Spans") -> "list[Call]":
    blend = fastest("state_" + kernel, "state_portable")[1].blend
    return [(average, (blend, spans["weights"]))]


def average(arena: "Words", job: "tuple[Blend, tuple[int, int]]") -> None:
    blend, (start, end) = job
    steps = arena[_STEPS_LOW] + arena[_PHASE]
    shift = _LONGEST_AVERAGE
    while shift and steps < 4 << shift and not arena[_STEPS_HIGH]:
        shift -= 1
    blend(arena, start, end - start, shift)
