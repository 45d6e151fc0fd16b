"""The default classifier's stages as one function, which saves a fifth of its native step.

Only tools/generate_viper.py reads this. Without native code, `steps.perform` runs the same stages.
"""

from qceptron_core.rules.drift import watch
from qceptron_core.rules.logistic import find_errors
from qceptron_core.rules.schedule import end_period
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.hints import Words


def whole_step(arena: "Words", calls: "tuple[Any, ...]") -> None:
    """`calls` is the head; the forward pass and the update, each with its two arguments; and the
    exponential's table, which native code reaches sooner from here than as a global."""
    head, forward, forward_arena, forward_layer, update, update_arena, update_layer, POWERS = calls  # noqa: RUF059
    forward(forward_arena, forward_layer)
    find_errors(arena, head)
    if update(update_arena, update_layer):
        end_period(arena)
    watch(arena, head)
