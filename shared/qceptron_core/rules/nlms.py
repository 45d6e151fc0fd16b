"""Normalised LMS: the error is (target - output) / (damping + |x|^2)."""

from qceptron_core.rules.delta import scaled_target, set_error
from qceptron_core.rules.energy import measure, ratio
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_DAMPING = const(11)


def find_errors(model: "Perceptron", row: "Words", target: int) -> None:
    settings = model.settings
    energy = measure(model) + model._arena[_DAMPING]
    shift = settings["energy_frac"] - settings["score_frac"] + settings["error_frac"]
    for index in range(len(model.scores)):
        miss = scaled_target(model, index) - model.scores[index]
        size = miss and ratio(abs(miss), energy, shift)
        set_error(model, index, size if miss > 0 else -size)
