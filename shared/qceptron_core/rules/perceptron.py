"""The perceptron rule, and the margin perceptron, which also learns from narrow wins."""

from qceptron_core.decision import best_class
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_ONE = const(16384)
_MARGIN = const(9)


def each_yes_or_no(model: "Perceptron", row: "Words", target: int) -> None:
    arena, scores, errors = model._arena, model.scores, model._errors
    for index in range(len(scores)):
        net = scores[index]
        if row[target + index]:
            arena[errors + index] = _ONE if net < arena[_MARGIN] else 0
        else:
            # A net input of 0 gives 1, so it is a mistake here even with no margin.
            arena[errors + index] = -_ONE if net == 0 or -net < arena[_MARGIN] else 0


def one_of_several(model: "Perceptron", row: "Words", target: int) -> None:
    arena, scores, errors = model._arena, model.scores, model._errors
    for index in range(len(scores)):
        arena[errors + index] = 0
    right = row[target]
    rival = best_class(scores, right)
    lead = scores[right] - scores[rival]
    if lead < arena[_MARGIN] or (lead == 0 and rival < right):
        arena[errors + right] = _ONE
        arena[errors + rival] = -_ONE
