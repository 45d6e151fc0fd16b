"""Draws the weights towards those that answer the class with the nearest mean.

Those are the best guess from a sample or two, and they keep a few more from being overfitted.
For classes that lie far apart they are simply right, where steps would lose the closest ones.
"""

from qceptron_core.runtime import const, fastest
from qceptron_core.teaching.profile import start_of, work_of

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import MeansLoop
    from qceptron_core.perceptron import Perceptron

_COUNT = const(0)
_AGE = const(1)
_MEANS = const(5)
_CLASS_BITS = const(8)
_MOVED_AGE = const(23)  # so that the next lesson fits the weights again
_ONE = const(4096)

_loop: "MeansLoop" = fastest("means_viper", "means_portable")[1]


def are_apart(model: "Perceptron") -> bool:
    """Whether two or more classes are taught, and each lies far from every other."""
    profile, columns, pairs = model.profile, len(model.features), 0
    first, size = start_of(model, 0), _MEANS + 2 * columns
    while first < len(profile):
        second = first + size
        while second < len(profile) and profile[first + _COUNT]:
            if profile[second + _COUNT]:
                if not _loop.are_apart(profile, columns, first, second):
                    return False
                pairs += 1
            second += size
        first += size
    return pairs > 0


def follow_a_move(model: "Perceptron", y: int) -> None:
    """Classes that lie apart are never mistaken unless they have moved, so the past counts less."""
    profile, memory, width = model.profile, model.memory, len(model._row)
    if profile[start_of(model, y) + _AGE] <= _MOVED_AGE or model.predict(model._sample) == y:
        return
    for other in range(len(model.classes)):
        start = start_of(model, other)
        if profile[start + _AGE] > _MOVED_AGE:
            age = profile[start + _AGE] = max(profile[start + _AGE] >> 3, _MOVED_AGE)
            profile[start + _COUNT] = min(profile[start + _COUNT], age)
    at = len(model.classes) + width
    while at < len(memory):
        memory[at] -= (memory[at] >> _CLASS_BITS) - (memory[at] >> _CLASS_BITS + 3) << _CLASS_BITS
        at += width


def approach(model: "Perceptron", age: int, gentleness: int) -> None:
    """Move 1 / `age` of the way to those weights over 2^gentleness. Survey each column first."""
    outputs, profile, lowest = model.settings["outputs"], model.profile, 0
    if outputs == 1:
        if len(model.classes) == 2:  # their one row is the second's less the first's
            sign = (profile[start_of(model, 1)] > 0) - (profile[start_of(model, 0)] > 0)
            _draw(model, 0, 1, age, gentleness, 0 if sign else 2, sign * _ONE)
        return
    for y in range(outputs):
        if profile[start_of(model, y) + _COUNT]:
            lowest = min(lowest, _draw(model, y, y, age, gentleness, 1, 0))
    for y in range(outputs):
        if not profile[start_of(model, y) + _COUNT]:
            _draw(model, y, y, age, gentleness, 0, lowest - _ONE)


def _draw(
    model: "Perceptron", row: int, y: int, age: int, gentleness: int, classes: int, bias: int
) -> int:
    row, means = model.spans["weights"][0] + row * len(model._row), start_of(model, y) + _MEANS
    up = model.settings["word_frac"] - 12
    return _loop.approach(
        model._arena, work_of(model), model.profile, row, means, age, gentleness, up, classes, bias
    )
