"""The part of a lesson that only a model which finds its own scaling has."""

from qceptron_core.runtime import const
from qceptron_core.teaching import nearest_mean
from qceptron_core.teaching import profile as class_profiles
from qceptron_core.teaching import scaling as own_scaling
from qceptron_core.teaching.nearest_mean import follow_a_move as follow_a_move
from qceptron_core.teaching.scaling import recover as recover
from qceptron_core.teaching.weights import bits_of_terms

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.perceptron import Perceptron

_PHASE = const(1)
_STEPS_LOW = const(7)
_OWN_SCALING = const(0)
_APART = const(2)
_TAUGHT_STEPS = const(1)
_COUNT = const(0)
_GROWN = const(2048)

_FIRST_LESSONS = const(8)
_MOST_OTHER_STEPS = const(64)
_MOST_STEEPNESS = const(56)


def take_in(model: "Perceptron", y: int, age: int, is_due: bool) -> bool:
    """Add the sample to the profile. Returns whether the scaling has been fitted again."""
    work, set_probe = class_profiles.work_of(model), class_profiles.loops.set_probe
    if _is_empty(model):
        own_scaling.begin(model)
    if set_probe(work, model._arena, model._row, 0):
        own_scaling.widen(model, age > _FIRST_LESSONS)
        set_probe(work, model._arena, model._row, 0)
        # Whatever `learn` has built, it was on a range that was too narrow.
        model.profile[_TAUGHT_STEPS] = model.words[_STEPS_LOW] + model.words[_PHASE] & 0xFFFFFF
        is_due = True
    class_profiles.take_in(model, y)
    if is_due:
        _refit(model, age)
    return is_due


def _refit(model: "Perceptron", age: int) -> None:
    settings, profile = model.settings, model.profile
    learned = model.words[_STEPS_LOW] + model.words[_PHASE] - profile[_TAUGHT_STEPS] & 0xFFFFFF
    profile[_OWN_SCALING] = 1
    if learned > _MOST_OTHER_STEPS:  # what `learn` has built must not be undone
        class_profiles.survey(model)
        return
    own_scaling.standardise(model, age > _FIRST_LESSONS)
    is_plain = settings["probabilistic"] and not (settings["hidden"] or model.mask)
    is_usual = settings["weight_bits"] == 30 and 12 <= settings["weight_frac"] <= 30
    is_usual &= settings["input_bits"] - settings["input_frac"] == 4
    if is_plain and is_usual:
        bits = bits_of_terms(model)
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
