"""A lesson: one call of `teach`. docs/teaching.md describes it."""

from qceptron_core import class_profiles, glitches, keeping, nearest_mean, own_scaling
from qceptron_core.rehearsal import capacity, class_index, require_one_target
from qceptron_core.runtime import const, run_once
from qceptron_core.weight_words import fitted

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.hints import Readings
    from qceptron_core.model import Perceptron

_PHASE = const(1)
_RATE_SHIFT = const(3)
_HALVINGS = const(6)
_STEPS_LOW = const(7)
_RESTART = const(12)
_OWN_SCALING = const(0)
_APART = const(2)
_MOST_OTHER_STEPS = const(64)
_TAUGHT_STEPS = const(1)
_COUNT = const(0)
_AGE = const(1)
_GROWN = const(2048)

_FIRST_LESSONS = const(8)
_SURVEY_EVERY = const(8)
_MOST_REHEARSALS = const(32)
_FEW_REHEARSALS = const(4)
_MOST_STEEPNESS = const(56)


def teach(model: "Perceptron", x: "Readings", y: "Any") -> bool:
    if not screen(model, x, y):
        return False
    age, y = absorb(model), model._wanted[0]
    words, memory, classes = model.words, model.memory, len(model.classes)
    rehearsals = boost = 0
    for other in range(classes):
        if memory[1 + other] and other != y:
            rehearsals = min(
                max(min(classes - 1, _FEW_REHEARSALS), _GROWN // age), _MOST_REHEARSALS
            )
    if model.profile[_OWN_SCALING] == _APART:  # the lowest rate there is leaves the weights alone
        boost = words[_RATE_SHIFT] + words[_HALVINGS] - 29
    elif rehearsals and age < _GROWN and model.settings["probabilistic"]:
        boost = max(0, words[_RATE_SHIFT] - _young_rate_shift(model, age))
    restart, steps = words[_RESTART], words[_STEPS_LOW] + words[_PHASE]
    # A run of one class is no sign that the world has changed, so it must not restart the rate.
    words[_RESTART], words[_RATE_SHIFT] = 0, words[_RATE_SHIFT] - boost
    try:
        keeping.loops.rehearse(
            memory, model._row, classes, capacity(model), rehearsals, model._learning
        )
    finally:
        words[_RESTART], words[_RATE_SHIFT] = restart, words[_RATE_SHIFT] + boost
        steps = model.profile[_TAUGHT_STEPS] + words[_STEPS_LOW] + words[_PHASE] - steps
        model.profile[_TAUGHT_STEPS] = steps & 0xFFFFFF
    return True


def screen(model: "Perceptron", x: "Readings", y: "Any") -> bool:
    """Put the sample in the model's row, and drop what it shows to be stale. False for a glitch."""
    require_one_target(model)
    model._take(x)
    model._wanted[0] = class_index(model, y)
    y = model._wanted[0]
    if not model.profile or not model.memory:
        run_once("first_use", "ready_for_teaching", model)
        return screen(model, x, y)  # that has used the model's row
    if not glitches.admit(model, y):
        return False
    if model.profile[_OWN_SCALING] == _APART:
        nearest_mean.follow_a_move(model, y)
    return True


def absorb(model: "Perceptron") -> int:
    """The rest of a lesson but its steps. Returns the age of the sample's class."""
    profile, work, y = model.profile, class_profiles.work_of(model), model._wanted[0]
    if profile[_OWN_SCALING] and _is_empty(model):
        own_scaling.begin(model)
    at = class_profiles.start_of(model, y) + _AGE
    age = profile[at] = profile[at] + 1 if profile[at] + 1 < _GROWN + _SURVEY_EVERY else _GROWN
    if age == 1:
        _wake(model, y)

    is_due = age <= _FIRST_LESSONS or age % _SURVEY_EVERY == 0
    if class_profiles.loops.set_probe(work, model._arena, model._row, 0) and profile[_OWN_SCALING]:
        own_scaling.widen(model, age > _FIRST_LESSONS)
        class_profiles.loops.set_probe(work, model._arena, model._row, 0)
        # Whatever `learn` has built, it was on a range that was too narrow.
        profile[_TAUGHT_STEPS] = model.words[_STEPS_LOW] + model.words[_PHASE] & 0xFFFFFF
        is_due = True
    class_profiles.take_in(model, y)
    if is_due:
        _refit(model, age)
    keeping.keep(model, work, capacity(model), age + model.memory[0])
    if is_due:
        keeping.set_reach(model, work, capacity(model), y)
    if age % _SURVEY_EVERY == 0:
        keeping.drop_strays(model, work, capacity(model), y)
    return age


def _refit(model: "Perceptron", age: int) -> None:
    settings, profile = model.settings, model.profile
    learned = model.words[_STEPS_LOW] + model.words[_PHASE] - profile[_TAUGHT_STEPS] & 0xFFFFFF
    is_own = profile[_OWN_SCALING] = min(profile[_OWN_SCALING], 1)
    is_own &= learned <= _MOST_OTHER_STEPS  # what `learn` has built must not be undone
    if is_own:
        own_scaling.standardise(model, age > _FIRST_LESSONS)
    else:
        class_profiles.survey(model)
    is_plain = settings["probabilistic"] and not (settings["hidden"] or model.mask)
    is_usual = settings["weight_bits"] == 30 and 12 <= settings["weight_frac"] <= 30
    is_usual &= settings["input_bits"] - settings["input_frac"] == 4
    if is_own and is_plain and is_usual:
        bits = _bits_of_terms(model)
        gentleness = max(0, bits - 2 >> 1, bits - 5)
        if nearest_mean.are_apart(model):
            # Up to 8 times as steep, as far as the largest possible bias still fits a weight.
            size, steepest = len(model.features) * (len(model.classes) - 1), gentleness - 3
            while gentleness > steepest and size << 4 >> gentleness + 3 <= _MOST_STEEPNESS:
                gentleness -= 1
            profile[_OWN_SCALING] = _APART
            nearest_mean.approach(model, 1, gentleness)
        elif age < _GROWN:
            nearest_mean.approach(model, age, gentleness)


def _is_empty(model: "Perceptron") -> bool:
    for y in range(len(model.classes)):
        if model.profile[class_profiles.start_of(model, y) + _COUNT]:
            return False
    return True


def _wake(model: "Perceptron", y: int) -> None:
    """A forgotten class has the lowest bias there is, from which it would take long to rise."""
    outputs, (at, end) = model.settings["outputs"], model.spans["weights"]
    if outputs > 1:
        at += y * (end - at) // outputs
        if model.words[at] == fitted(model, -1, 30):
            model.words[at] = fitted(model, -1, model.settings["word_frac"])


def _young_rate_shift(model: "Perceptron", age: int) -> int:
    """For a rate near 1 / (2 sqrt(terms)), which halves at ages 16, 128 and 1,024."""
    settings = model.settings
    shift = 13 + (_bits_of_terms(model) - 1 >> 1) + 2 * bool(settings["hidden"])
    shift += (age >= 16) + (age >= 128) + (age >= 1024)
    frac: int = settings["word_frac"] - settings["input_frac"] - settings["error_frac"]
    return max(0, shift - frac)


def _bits_of_terms(model: "Perceptron") -> int:
    bits = 0
    while len(model._row) > 1 << bits:
        bits += 1
    return bits
