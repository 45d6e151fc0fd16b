"""The loops over class means. See nearest_mean.py."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_WORD_LIMIT = const(536870911)
_PROBE = const(2)
_FLOORS = const(2)
_LEAST_FLOOR = const(16384)  # that of a variance of 1/4
_HEAVIEST_WEIGHT = const(131072)
_MEANS = const(5)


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
        divisor = max(profile[_FLOORS + column], _LEAST_FLOOR) >> 4
        weight = (gap // divisor * 8 + gap % divisor * 8 // divisor >> gentleness + 3) * classes
        weight = max(-_HEAVIEST_WEIGHT, min(_HEAVIEST_WEIGHT, weight))
        # Two classes lie either side of the mean of all.
        halfway = work[_PROBE + column] + (gap >> 1) * (2 - classes)
        bias -= weight * (halfway >> 16) + (weight * (halfway >> 8 & 255) >> 8) >> 8
        _move(arena, row + 1 + column, weight, up, age)
    _move(arena, row, bias, up, age)
    return bias


def are_apart(profile: "Words", columns: int, first: int, second: int) -> bool:
    """Whether two classes' squared distance is over 16 times the sum of their variances."""
    between = within = 0
    for column in range(_MEANS, _MEANS + columns):
        gap = profile[first + column] - profile[second + column] >> 14
        between = min(between + (gap * gap >> 4), _WORD_LIMIT)
        spread = profile[first + columns + column] + profile[second + columns + column]
        within = min(within + spread, _WORD_LIMIT)
    return between > within


def _move(arena: "Words", place: int, target: int, up: int, age: int) -> None:
    limit = _WORD_LIMIT >> up
    target = max(-limit, min(limit, target)) << up
    arena[place] += (target - arena[place]) // age
