"""From net inputs to classes."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_UNSURE = const(-1)
_REJECT = const(10)


def best_class(scores: "Words", excluded: int) -> int:
    """The highest scorer but for `excluded`. A tie goes to the first."""
    best = int(excluded == 0)
    for index in range(best + 1, len(scores)):
        if scores[index] > scores[best] and index != excluded:
            best = index
    return best


def one_of_several(model: "Perceptron") -> int:
    scores = model.scores
    best = best_class(scores, -1)
    band = model._arena[_REJECT]
    if band and scores[best] - scores[best_class(scores, best)] < band:
        return _UNSURE
    return best


def each_yes_or_no(model: "Perceptron") -> "int | Words":
    answers, index = model._answers, 0
    for net in model.scores:
        answers[index] = _UNSURE if abs(net) < model._arena[_REJECT] else net >= 0
        index += 1  # enumerate would allocate
    return answers if index > 1 else answers[0]


def take_class(model: "Perceptron", y: int) -> None:
    if not 0 <= y < len(model.classes):
        raise ValueError("the model has no class %s" % y)
    model._row[-1] = y
