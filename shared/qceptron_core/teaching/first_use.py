"""Gives a model the profile or the memory that it lacks, each from what the other can tell."""

from qceptron_core import rehearsal
from qceptron_core.runtime import const
from qceptron_core.teaching import profile as class_profiles

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.perceptron import Perceptron

_SCALER_WORDS = const(5)
_OWN_SCALING = const(0)
_TAUGHT_STEPS = const(1)
_COUNT = const(0)
_AGE = const(1)
_MEANS = const(5)
_GROWN = const(2048)
_BLEND_WEIGHT = const(4)


def ready_for_novelty(model: "Perceptron") -> None:
    if not model.classes:
        raise ValueError("novelty goes with classes, not with regression")
    if not model.memory and (len(model.targets) > 1 or not _is_blank(model)):
        raise ValueError("the model has no profile of its data: use teach, or `qceptron train`")
    give_profile(model)


def ready_for_teaching(model: "Perceptron") -> None:
    give_profile(model)
    if not model.memory:
        rehearsal.reserve(model)
        for other in range(len(model.classes)):
            if model.profile[class_profiles.start_of(model, other) + _COUNT]:
                rehearsal.remember(model, _mean_of(model, other), other, _BLEND_WEIGHT)


def give_profile(model: "Perceptron") -> None:
    if model.profile:
        return
    classes, is_blank = len(model.classes), _is_blank(model)
    profile = rehearsal.zeros(class_profiles.start_of(model, classes))
    is_free = model.settings["bias"] and _is_unscaled(model)
    # With no scaling, a few steps have built nothing, and nor have steps on readings that clip.
    is_blank |= is_free and 0 < model.steps <= 4 * max(1, *model.clips)
    profile[_OWN_SCALING] = is_blank and is_free
    profile[_TAUGHT_STEPS] = model.steps & 0xFFFFFF
    for y in range(classes):
        profile[class_profiles.start_of(model, y) + _AGE] = 0 if is_blank else _GROWN
    model.profile, work = profile, class_profiles.work_of(model)
    class_profiles.survey(model)
    for slot in range(rehearsal.capacity(model)):
        for y in range(classes):
            if slot < rehearsal.in_use(model, y):
                start = rehearsal.start_of(model, y, slot)
                class_profiles.loops.set_probe(work, model._arena, model.memory, start)
                class_profiles.take_in(model, y)
                profile[_OWN_SCALING] = 0
        class_profiles.survey(model)


def _is_blank(model: "Perceptron") -> bool:
    return not model.steps and bool(model.settings["hidden"] or not any(model.span("weights")))


def _is_unscaled(model: "Perceptron") -> bool:
    table = model.span("table")
    return all(
        (table[at] + table[at + 2], table[at + 3], table[at + 4]) == (0, 2, 0)
        for at in range(0, len(table), _SCALER_WORDS)
    )


def _mean_of(model: "Perceptron", y: int) -> "list[int]":
    """As readings."""
    table, means, readings = model.span("table"), class_profiles.start_of(model, y) + _MEANS, []
    for column in range(len(model.features)):
        low, span, middle, multiplier, shift = table[column * _SCALER_WORDS :][:_SCALER_WORDS]
        scaled = model.profile[means + column] << model.settings["input_bits"] + shift + 1
        above = middle + (scaled // multiplier + (1 << 27) >> 28)
        readings.append(low + max(0, min(span, above)))
    return readings
