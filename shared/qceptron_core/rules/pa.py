"""Passive-aggressive learning (PA-I): the least step that gains the margin, capped at the rate."""

from qceptron_core.decision import best_class
from qceptron_core.rules.energy import measure, ratio
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_ONE = const(65536)
_WORD_LIMIT = const(536870911)
_RATE = const(2)
_RATE_SHIFT = const(3)
_MARGIN = const(9)


def each_yes_or_no(model: "Perceptron", row: "Words", target: int) -> None:
    arena, scores, errors = model._arena, model.scores, model._errors
    energy = max(measure(model), 1)
    for index in range(len(scores)):
        sign = 1 if row[target + index] else -1
        arena[errors + index] = sign * _share_of_rate(model, energy, sign * scores[index])


def one_of_several(model: "Perceptron", row: "Words", target: int) -> None:
    arena, scores, errors = model._arena, model.scores, model._errors
    energy = max(measure(model), 1)
    for index in range(len(scores)):
        arena[errors + index] = 0
    right = row[target]
    rival = best_class(scores, right)
    arena[errors + right] = _share_of_rate(model, energy, scores[right] - scores[rival])
    arena[errors + rival] = -arena[errors + right]


def _share_of_rate(model: "Perceptron", energy: int, lead: int) -> int:
    """min(1, loss / (energy * rate)), with 16 fraction bits."""
    arena, settings = model._arena, model.settings
    loss = arena[_MARGIN] - max(lead, -_WORD_LIMIT)
    if loss <= 0:
        return 0
    shift = settings["word_frac"] - settings["input_frac"] + settings["energy_frac"]
    # Among several classes two rows share the step, so each takes half.
    shift += arena[_RATE_SHIFT] - settings["score_frac"] - 1 + settings["independent"]
    return min((ratio(loss, energy, shift) + (arena[_RATE] >> 1)) // arena[_RATE], _ONE)
