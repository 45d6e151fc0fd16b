"""Logistic regression, and softmax for several classes: the error is target - probability."""

from qceptron_core.decision import best_class
from qceptron_core.exponential import decay, sigmoid
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_ONE = const(16384)
_RESTART_INTERVAL = const(1024)
# So few steps of one run cannot lift the recent miss by the 1/32 that a restart needs.
_COUNTED_IN_A_RUN = const(8)
_LONG_RUN = const(31)
_MOST_EXCUSED = const(1023)

_INTERVAL = const(0)
_RATE_SHIFT = const(3)
_HALVINGS = const(6)
_RUN = const(11)
_RESTART = const(12)
_RECENT_MISS = const(13)
_USUAL_MISS = const(14)


def each_yes_or_no(model: "Perceptron", row: "Words", target: int) -> None:
    arena, scores, errors = model._arena, model.scores, model._errors
    frac = model.settings["score_frac"]
    for index in range(len(scores)):
        arena[errors + index] = row[target + index] * _ONE - sigmoid(scores[index], frac)


def one_of_several(model: "Perceptron", row: "Words", target: int) -> None:
    arena, scores, errors = model._arena, model.scores, model._errors
    frac = model.settings["score_frac"]
    top = scores[best_class(scores, -1)]
    total = 0
    for index in range(len(scores)):
        share = arena[errors + index] = decay(top - scores[index], frac)
        total += share
    for index in range(errors, errors + len(scores)):
        arena[index] = -((arena[index] * _ONE + (total >> 1)) // total)
    arena[errors + row[target]] += _ONE


def watch_for_change(model: "Perceptron", row: "Words", target: int) -> None:
    """Run a finished schedule again, quickly, when the model starts to miss much more than usual.

    A floor low enough for the best accuracy would take far too long to follow an abrupt change.
    """
    arena = model._arena
    if not arena[_RESTART]:
        return
    miss = usual = arena[_USUAL_MISS]
    if _counts(model, row, target):
        miss = 0
        for index in range(model._errors, model._errors + len(model.scores)):
            miss = max(miss, abs(arena[index]) << 10)
    recent = arena[_RECENT_MISS]
    recent = arena[_RECENT_MISS] = recent + ((miss - recent) >> 8)
    usual += (miss - usual) >> 12
    if arena[_HALVINGS]:
        usual = recent
    elif recent > usual + (usual >> 2) + (1 << 19):
        model._end_period()
        arena[_HALVINGS] = arena[_RESTART]
        arena[_RATE_SHIFT] -= arena[_RESTART]
        arena[_INTERVAL] = min(arena[_INTERVAL], _RESTART_INTERVAL)
    arena[_USUAL_MISS] = usual


def _counts(model: "Perceptron", row: "Words", target: int) -> bool:
    """Whether this step's miss can show a changed world. Any other counts as a usual one.

    A run of one label shows only that its class is hard, so just its first steps count. A long run
    also drags the model towards its class, so each of its steps excuses one of those that follow.
    """
    label = 0
    for index in range(target, target + len(model.targets)):
        label = (label * 2 + row[index]) % 16381  # several targets fold into 14 bits
    run = model._arena[_RUN]
    excused = run >> 5 & _MOST_EXCUSED
    run = min((run & _LONG_RUN) + 1, _LONG_RUN) if run >> 15 == label else 1
    excused = min(excused + 1, _MOST_EXCUSED) if run == _LONG_RUN else max(excused - 1, 0)
    model._arena[_RUN] = label << 15 | excused << 5 | run
    return run <= _COUNTED_IN_A_RUN and not excused
