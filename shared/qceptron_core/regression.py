"""From net inputs to whole values in the targets' own units."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words
    from qceptron_core.model import Perceptron

_READING_LIMIT = const(536870912)
_WORD_LIMIT = const(536870911)
_MIDDLE = const(2)
_MULTIPLIER = const(3)
_SHIFT = const(4)
_SCALER_WORDS = const(5)


def unscale(model: "Perceptron") -> "int | Words":
    answers = model._answers
    index = len(answers)
    entry = len(model._arena)  # the targets' entries end the scaler table, which ends the arena
    while index:
        index -= 1
        entry -= _SCALER_WORDS
        answers[index] = _whole(model._arena, entry, output(model, index))
    return answers if len(answers) > 1 else answers[0]


def output(model: "Perceptron", index: int) -> int:
    """g(net input), at the scaled target's binary point."""
    if model._curve:
        return model._curve(model.scores[index], model.settings["score_frac"])
    return model.scores[index]


def take_value(model: "Perceptron", y: int) -> None:
    if not -_READING_LIMIT <= y <= _READING_LIMIT:
        raise ValueError("the target %s is not within 2^29" % y)
    model._row[-1] = y


def _whole(arena: "Words", entry: int, value: int) -> int:
    """Undo a target's scaling, rounding to nearest. The result stays within 2^29 of the centre."""
    shift = arena[entry + _SHIFT] + 1
    limit = _WORD_LIMIT >> shift
    if value > limit or value < -limit:
        value = limit if value > 0 else -limit
    value = ((value << shift) + (arena[entry + _MULTIPLIER] >> 1)) // arena[entry + _MULTIPLIER]
    return arena[entry] + arena[entry + _MIDDLE] + value
