"""Gives a model the profile or the memory that it lacks, each from what the other can tell."""

from qceptron_core import rehearsal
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
from qceptron_core.runtime import make_room
from qceptron_core.teaching import profile
from qceptron_core.teaching.memory import row_at
from qceptron_core.teaching.state import lesson_of


def ready_for_novelty(model: Model) -> None:
    if not model.classes:
        raise ValueError("novelty goes with classes, not with regression")
    if not model.memory and (len(model.targets) > 1 or not _is_blank(model)):
        raise ValueError("the model has no profile of its data: use teach, or `qceptron train`")
    give_profile(model)


def ready_for_teaching(model: Model) -> None:
    give_profile(model)
    if not model.memory:
        rehearsal.reserve(model)
        for other in range(len(model.classes)):
            if model.profile[part_of(model, other) + COUNT]:
                rehearsal.remember(model, _mean_of(model, other), other, BLEND_WEIGHT)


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
    is_free = model.settings["bias"] and _is_unscaled(model)
    # With no scaling, a few steps have built nothing, and nor have steps on readings that clip.
    is_blank |= is_free and 0 < model.steps <= 4 * max(1, *model.clips)
    words[OWN_SCALING] = SCALING_FOUND if is_blank and is_free else SCALING_GIVEN
    words[TAUGHT_STEPS] = model.steps & STEPS_MASK
    for y in range(classes):
        words[part_of(model, y) + AGE] = 0 if is_blank else GROWN
    model.profile = words
    lesson = lesson_of(model)
    profile.survey(lesson)
    for slot in range(lesson.capacity):
        for y in range(classes):
            if slot < lesson.used[y]:
                profile.set_probe(lesson, lesson.rows, row_at(lesson, y, slot))
                profile.take_in(lesson, y)
                words[OWN_SCALING] = SCALING_GIVEN
        profile.survey(lesson)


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
