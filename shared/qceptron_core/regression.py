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


def unscale_one(model: "Perceptron") -> int:
    # The targets' entries end the scaler table, which ends the arena.
    return _whole(model._arena, -_SCALER_WORDS, output(model, 0))


def unscale_each(model: "Perceptron") -> "Words":
    answers = model._answers
    for index in range(-len(answers), 0):
        answers[index] = _whole(model._arena, index * _SCALER_WORDS, output(model, index))
    return answers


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
