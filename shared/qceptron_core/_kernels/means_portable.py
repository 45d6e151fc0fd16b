"""The loop that draws a row of weights towards a class's mean. See nearest_mean.py."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_WORD_LIMIT = const(536870911)
_PROBE = const(2)
_FLOORS = const(2)
_LEAST_FLOOR = const(16384)  # that of a variance of 1/4


def approach(
    arena: "Words",
    work: "Words",
    profile: "Words",
    row: int,
    means: int,
    age: int,
    gentleness: int,
    up: int,
    classes: int,
    bias: int,
) -> int:
    """Returns `bias` plus that of the target row. Both have 12 fraction bits, as its weights do.

    `up` is the shift from there to a weight's binary point. The row stands for 0, 1 or 2 `classes`,
    and the probe is the mean of all.
    """
    for column in range(len(work) - _PROBE):
        gap = profile[means + column] - work[_PROBE + column]
        weight = (
            gap // (max(profile[_FLOORS + column], _LEAST_FLOOR) >> 4) >> gentleness
        ) * classes
        # Two classes lie either side of the mean of all.
        halfway = work[_PROBE + column] + (gap >> 1) * (2 - classes)
        bias -= (weight >> 1) * (halfway >> 16) >> 7
        _move(arena, row + 1 + column, weight, up, age)
    _move(arena, row, bias, up, age)
    return bias


def _move(arena: "Words", place: int, target: int, up: int, age: int) -> None:
    limit = _WORD_LIMIT >> up
    target = max(-limit, min(limit, target)) << up
    arena[place] += (target - arena[place]) // age
