"""Logistic regression, and softmax for several classes: the error is target - probability."""

from qceptron_core.activations import decay, sigmoid
from qceptron_core.decision import best_class
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_ONE = const(16384)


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
