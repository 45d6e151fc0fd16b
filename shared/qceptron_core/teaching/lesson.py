"""A lesson: one call of `teach`. docs/design.md describes it."""

from qceptron_core.rehearsal import capacity, class_index, require_one_target
from qceptron_core.runtime import const, load, run_once
from qceptron_core.teaching import glitches
from qceptron_core.teaching import memory as keeping
from qceptron_core.teaching import profile as class_profiles
from qceptron_core.teaching.weights import bits_of_terms, fitted

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.hints import Readings
    from qceptron_core.perceptron import Perceptron

_PHASE = const(1)
_RATE_SHIFT = const(3)
_HALVINGS = const(6)
_STEPS_LOW = const(7)
_RESTART = const(12)
_OWN_SCALING = const(0)
_APART = const(2)
_TAUGHT_STEPS = const(1)
_AGE = const(1)
_GROWN = const(2048)

_FIRST_LESSONS = const(8)
_SURVEY_EVERY = const(8)
_MOST_REHEARSALS = const(32)
_FEW_REHEARSALS = const(4)

_loaded: "list[Any]" = []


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
        run_once("teaching.first_use", "ready_for_teaching", model)
        return screen(model, x, y)  # that has used the model's row
    is_own = model.profile[_OWN_SCALING]
    if not glitches.admit(model, y, is_own and _self_taught().recover):
        return False
    if is_own == _APART:
        _self_taught().follow_a_move(model, y)
    return True


def absorb(model: "Perceptron") -> int:
    """The rest of a lesson but its steps. Returns the age of the sample's class."""
    profile, work, y = model.profile, class_profiles.work_of(model), model._wanted[0]
    at = class_profiles.start_of(model, y) + _AGE
    age = profile[at] = profile[at] + 1 if profile[at] + 1 < _GROWN + _SURVEY_EVERY else _GROWN
    if age == 1:
        _wake(model, y)
    is_due = age <= _FIRST_LESSONS or age % _SURVEY_EVERY == 0
    if profile[_OWN_SCALING]:
        is_due = _self_taught().take_in(model, y, age, is_due)
    else:
        class_profiles.loops.set_probe(work, model._arena, model._row, 0)
        class_profiles.take_in(model, y)
        if is_due:
            class_profiles.survey(model)
    keeping.keep(model, work, capacity(model), age + model.memory[0])
    if is_due:
        keeping.set_reach(model, work, capacity(model), y)
    if age % _SURVEY_EVERY == 0:
        keeping.drop_strays(model, work, capacity(model), y)
    return age


def _self_taught() -> "Any":
    """A model that came with a scaling has no use for that code."""
    if not _loaded:
        _loaded.append(load("teaching.self_taught"))
    return _loaded[0]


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
    shift = 13 + (bits_of_terms(model) - 1 >> 1) + 2 * bool(settings["hidden"])
    shift += (age >= 16) + (age >= 128) + (age >= 1024)
    frac: int = settings["word_frac"] - settings["input_frac"] - settings["error_frac"]
    return max(0, shift - frac)
