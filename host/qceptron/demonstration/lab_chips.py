"""The models that the lab runs: one for each lesson and word length, as `compare` would make it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from qceptron.demonstration.by_hand import work_out
from qceptron.demonstration.lab_lessons import LabLesson
from qceptron.errors import InputError
from qceptron.learning.options import flag
from qceptron_core import Perceptron, configure

_BITS = (16, 8, 6, 4)
# A weight has room for this many of the largest updates, or with a hidden layer for this size.
_UPDATES, _HIDDEN_ROOM = 12, 3
# More than this, and the weights would be seen to differ from those on paper.
_MOST_RESCALED = 0.005
_AS_GIVEN = "--task classify --keep x1 --keep x2 --holdout 0 --no-scale --no-shuffle"


@dataclass(frozen=True)
class Chip:
    model: Perceptron
    # Those with which `compare` makes the same model, and takes the rows as the lab does.
    options: str


def chips_for(lesson: LabLesson, peak: Fraction) -> list[Chip]:
    """Longest words first. `peak` is the largest size that a pupil can give an input."""
    exercise = lesson.exercise
    reached = [weight for step in work_out(exercise).steps for weight in step.weights]
    largest = max(map(abs, [*exercise.start, exercise.threshold, *reached]))
    room = max(2 * largest, _UPDATES * exercise.rate * peak)
    # A hidden neuron's output has the format of an input, and is larger.
    input_whole = _whole_bits(max(peak, Fraction(1)) * (2 if lesson.neurons else 1))
    weight_whole = _whole_bits(_HIDDEN_ROOM if lesson.neurons else room)
    # No binary fraction is a tenth. But the rule is unchanged when the rate and the weights are
    # scaled together, so the rate is rounded once, and a tie on paper stays a tie. A net input
    # drops a weight's last bit.
    step = Fraction(2) ** (weight_whole + 2 - _BITS[0])
    scale = round(exercise.rate / step) * step / exercise.rate
    if abs(scale - 1) > _MOST_RESCALED:
        scale = Fraction(1)

    def held(number: Fraction) -> float:
        return float(f"{float(number * scale):.6g}")

    settings: dict[str, Any] = {"rule": "perceptron", "rate": held(exercise.rate)}
    if lesson.neurons:
        settings["hidden"] = lesson.neurons
    if exercise.threshold:
        settings["offset"] = held(exercise.threshold)
    elif not exercise.bias:
        settings["bias"] = False
    if exercise.zero_is_mistake:
        settings["zero_is_mistake"] = True
    start = [held(weight) for weight in exercise.start] if any(exercise.start) else []
    chips: list[Chip] = []
    for bits in _BITS:
        lengths = {"input_bits": bits, "input_frac": bits - 1 - input_whole}
        lengths |= {"weight_bits": bits, "weight_frac": bits - 1 - weight_whole}
        try:
            chips.append(_chip(settings | lengths, start))
        except ValueError as error:
            if chips:
                break
            raise InputError(
                f"{lesson.title}: the lab's {bits} bits cannot hold these inputs, weights and rate "
                "together. Bring the columns, --rate, --init and --offset nearer to 1"
            ) from error
    return chips


def _whole_bits(largest: Fraction | int) -> int:
    return math.floor(math.log2(largest)) + 1


def _chip(settings: dict[str, Any], start: list[float]) -> Chip:
    model = Perceptron(2, **settings)
    words = [_AS_GIVEN]
    for name, value in settings.items():
        words += [flag(name)] if isinstance(value, bool) else [flag(name), str(value)]
    if start:
        configure.set_weights(model, [start[:2]], start[2:] or None)
        words += [flag("init"), ",".join(map(str, start))]
    return Chip(model, " ".join(words))
