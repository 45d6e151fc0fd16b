"""The delta rule where a kernel cannot take the error itself: past a curve or a hidden layer."""

from qceptron_core.regression import output
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_ONE = const(16384)
_ERROR_LIMIT = const(131071)
_WORD_LIMIT = const(536870911)
_SATURATED = const(5)


def find_errors(model: "Perceptron", row: "Words", target: int) -> None:
    settings = model.settings
    for index in range(len(model.scores)):
        value = output(model, index)
        miss = scaled_target(model, index) - value
        if model._curve:
            slope = (_ONE + value if settings["activation"] == "tanh" else value) * (_ONE - value)
            set_error(model, index, (miss * ((slope + _ONE // 2) >> 14) + _ONE // 2) >> 14)
        else:
            shift = settings["score_frac"] - settings["error_frac"]
            set_error(model, index, (miss + (1 << shift >> 1)) >> shift)


def scaled_target(model: "Perceptron", index: int) -> int:
    return model._arena[model.regions["inputs"][1] - len(model.scores) + index]


def set_error(model: "Perceptron", index: int, error: int) -> None:
    arena = model._arena
    if abs(error) > _ERROR_LIMIT:
        error = _ERROR_LIMIT if error > 0 else -_ERROR_LIMIT
        arena[_SATURATED] = min(arena[_SATURATED] + 1, _WORD_LIMIT)
    arena[model._errors + index] = error
