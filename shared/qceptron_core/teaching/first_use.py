"""Readies a model for lessons: their code, and the profile or the memory that it lacks."""

from qceptron_core import refusals, rehearsal, runtime
from qceptron_core.layout import (
    AGE,
    BLEND_WEIGHT,
    COUNT,
    FLOORS,
    GROWN,
    MEANS,
    OWN_SCALING,
    SCALER_WORDS,
    SCALING_FOUND,
    SCALING_GIVEN,
    STEPS_MASK,
    TAUGHT_STEPS,
)
from qceptron_core.model import Model, zeros
from qceptron_core.native import choosing, self_tests
from qceptron_core.runtime import make_room
from qceptron_core.teaching import lesson as lessons
from qceptron_core.teaching.preparing import new_lesson
from qceptron_core.teaching.state import Lesson


def lesson_of(model: Model) -> Lesson:
    """It is made again if the model has been given another memory or profile."""
    lesson: Lesson = model.lesson
    if lesson and lesson.made_from[0] is model.memory and lesson.made_from[1] is model.profile:
        return lesson
    return _with_code(model)


def _with_code(model: Model) -> Lesson:
    """Lessons in Thumb code take their steps with the Thumb kernel, whichever the model has."""
    if hasattr(model.network, "address") and runtime.verdicts.get("thumb", True):
        code = getattr(model.network, "code", 0) or choosing.thumb_code(model)
        if code and runtime.try_native("teaching", lambda: _load_thumb(code)):
            return new_lesson(model, runtime.functions["teaching"], code)
    return new_lesson(model, lessons.functions())


def _load_thumb(code: int) -> bool:
    functions, answer = runtime.take_native("teaching", "thumb")
    runtime.functions["teaching"] = functions
    return bool(self_tests.of_teaching(functions, code) == answer)


def ready_for_novelty(model: Model) -> None:
    if not model.classes or (not model.memory and (len(model.targets) > 1 or not _is_blank(model))):
        raise refusals.of_novelty(model.classes)
    give_profile(model)


def ready_for_teaching(model: Model) -> None:
    if not model.memory:  # first, as loading the code of lessons splits a board's heap up
        rehearsal.reserve(model)
        if model.profile:
            _remember_means(model)
    give_profile(model)


def _remember_means(model: Model) -> None:
    for y in range(len(model.classes)):
        if model.profile[part_of(model, y) + COUNT]:
            rehearsal.remember(model, _mean_of(model, y), y, BLEND_WEIGHT)


def part_of(model: Model, y: int) -> int:
    """Where a class's part of the profile begins."""
    inputs = len(model.features)
    return FLOORS + inputs + y * (MEANS + 2 * inputs)


def give_profile(model: Model) -> None:
    if model.profile:
        return
    classes, is_blank = len(model.classes), _is_blank(model)
    make_room()
    words = zeros(part_of(model, classes))
    is_free = model.settings["bias"] and not model.network.bends and _is_unscaled(model)
    # With no scaling, a few steps have built nothing, and nor have steps on readings that clip.
    is_blank |= is_free and 0 < model.steps <= 4 * max(1, *model.clips)
    words[OWN_SCALING] = SCALING_FOUND if is_blank and is_free else SCALING_GIVEN
    words[TAUGHT_STEPS] = model.steps & STEPS_MASK
    for y in range(classes):
        words[part_of(model, y) + AGE] = 0 if is_blank else GROWN
    model.profile = words
    lesson = lesson_of(model)
    lesson.recall(lesson)


def _is_blank(model: Model) -> bool:
    return not model.steps and bool(model.settings["hidden"] or not any(model.span("weights")))


def _is_unscaled(model: Model) -> bool:
    table = model.span("table")
    return all(
        (table[at] + table[at + 2], table[at + 3], table[at + 4]) == (0, 2, 0)
        for at in range(0, len(table), SCALER_WORDS)
    )


def _mean_of(model: Model, y: int) -> "list[int]":
    """As readings."""
    table, means, readings = model.span("table"), part_of(model, y) + MEANS, []
    for column in range(len(model.features)):
        low, span, middle, multiplier, shift = table[column * SCALER_WORDS :][:SCALER_WORDS]
        scaled = model.profile[means + column] << (model.settings["input_bits"] + shift + 1)
        above = middle + ((scaled // multiplier + (1 << 27)) >> 28)
        readings.append(low + max(0, min(span, above)))
    return readings
