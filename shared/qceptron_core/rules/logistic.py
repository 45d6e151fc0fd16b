"""Logistic regression, and softmax for several classes: the error is target - probability."""

from qceptron_core.activations import decay, sigmoid
from qceptron_core.decision import best_class
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_ONE = const(16384)
_RESTART_INTERVAL = const(1024)

_INTERVAL = const(0)
_RATE_SHIFT = const(3)
_HALVINGS = const(6)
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
    miss = 0
    for index in range(model._errors, model._errors + len(model.scores)):
        miss = max(miss, abs(arena[index]) << 10)
    recent = arena[_RECENT_MISS] = arena[_RECENT_MISS] + ((miss - arena[_RECENT_MISS]) >> 8)
    usual = arena[_USUAL_MISS] + ((miss - arena[_USUAL_MISS]) >> 12)
    if arena[_HALVINGS]:
        usual = recent
    elif recent > usual + (usual >> 2) + (1 << 19):
        model._end_period()
        arena[_HALVINGS] = arena[_RESTART]
        arena[_RATE_SHIFT] -= arena[_RESTART]
        arena[_INTERVAL] = min(arena[_INTERVAL], _RESTART_INTERVAL)
    arena[_USUAL_MISS] = usual
