"""Keeps glitches out of lessons. docs/design.md gives the rule.

Distances between readings are halved here, so that they stay small ints.
"""

from qceptron_core.rehearsal import in_use
from qceptron_core.rehearsal import start_of as row_at
from qceptron_core.runtime import const
from qceptron_core.teaching.memory import drop
from qceptron_core.teaching.memory import loops as memory_loops
from qceptron_core.teaching.profile import loops, refill, start_of, work_of

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.perceptron import Perceptron

_SPAN = const(1)
_SCALER_WORDS = const(5)
_WORD_LIMIT = const(536870911)
_LEAST_COST = const(1)
_PROBE = const(2)
_COUNT = const(0)
_AGE = const(1)
_MEANS = const(5)
_GROWN = const(2048)
_LONGEST_GLITCH = const(8)

_ON_TRIAL = const(32)
_RECURRING = const(20)
_ANY_DISTANCE = const(1073741823)
_DEVIATION = const(16777216)  # as a mean
_LEAST_GAP = const(8)
_WIDE_COLUMNS = const(4)


def admit(model: "Perceptron", y: int, recover: "Any") -> bool:
    """Whether to learn the sample in the model's row. It may show earlier ones to be glitches.

    Then `recover`, if there is one, is called to mend each column's scaling.
    """
    profile, start = model.profile, start_of(model, y)
    count, age, held = profile[start + _COUNT], profile[start + _AGE], model.held
    if len(held) < 2 * len(model.classes):
        held = model.held = bytearray(bytes(held) + bytes(2 * len(model.classes) - len(held)))
    run, tally = held[2 * y], held[2 * y + 1]
    if count < 2 or not _is_far(model, y, start, count):
        held[2 * y], held[2 * y + 1] = 0, tally - (tally > 0 and age & 3 == 0)
    elif run < count and run < _LONGEST_GLITCH and tally < _RECURRING:
        held[2 * y], held[2 * y + 1] = run + 1, tally + 1
        return False
    else:
        held[2 * y] = _LONGEST_GLITCH  # a new level, for as long as it lasts
    if count <= _ON_TRIAL and age < _GROWN:
        _take_back(model, y, start, recover)
    return True


def _is_far(model: "Perceptron", y: int, start: int, count: int) -> bool:
    profile, work, row = model.profile, work_of(model), model._row
    columns, is_outside = len(row) - 1, loops.set_probe(work, model._arena, row, 0)
    # Few samples may well understate their class's deviation.
    deviations = 16 + 3200 // count**3 if count < 32 else 8 + 256 // count
    means = start + _MEANS
    for column in range(columns):
        gap = (work[_PROBE + column] << 2) - (profile[means + column] >> 14)
        gap = -gap if gap < 0 else gap
        if is_outside:
            gap += _beyond(model, column)
        gap //= deviations
        if gap > 16384 or gap * gap > profile[means + columns + column]:
            nearest = _WORD_LIMIT
            for slot in range(in_use(model, y)):
                other = model.memory[row_at(model, y, slot) + column]
                nearest = min(nearest, abs((other >> 1) - (row[column] >> 1)))
            if _stands_out(model, y, column, nearest, _ANY_DISTANCE):
                return True
    return False


def _beyond(model: "Perceptron", column: int) -> int:
    """What the probe has clipped off the sample, in quarter steps."""
    entry, words = model.spans["table"][0] + column * _SCALER_WORDS, model.words
    above, span = (model._row[column] >> 1) - (words[entry] >> 1), words[entry + _SPAN] >> 1
    return min(max(-above, above - span, 0) // (span // 16 + 1), 4096) << 10


def _stands_out(model: "Perceptron", y: int, column: int, gap: int, radius: int) -> bool:
    """Not if the gap is small for this input, or beside the spread of this class's other inputs."""
    least = model.words[model.spans["table"][0] + column * _SCALER_WORDS + _SPAN] >> 6
    if gap <= _LEAST_GAP or gap <= least >> _closeness(model, y):
        return False
    wanted = _WIDE_COLUMNS
    if _is_coarse(model, y, column):  # so its deviation says little
        wanted = 1
        if gap <= abs(model._row[column]) >> 6:
            return False
    for other in range(len(model.features)):
        wanted -= other != column and _spread(model, y, other, column, radius) >= gap >> 1
        if not wanted:
            return False
    return True


def _closeness(model: "Perceptron", y: int) -> int:
    """How often a deviation must be halved to be at most the gap to the nearest other class."""
    profile, own, halvings = model.profile, start_of(model, y) + _MEANS, 0
    for other in range(len(model.classes)):
        start, gap = start_of(model, other), 1
        if other != y and profile[start + _COUNT]:
            for column in range(len(model.features)):
                gap = max(gap, abs(profile[start + _MEANS + column] - profile[own + column]))
            while gap < _DEVIATION >> halvings:
                halvings += 1
    return halvings


def _is_coarse(model: "Perceptron", y: int, column: int) -> bool:
    """Whether most of the class's rows have the very same reading."""
    memory, first, width = model.memory, row_at(model, y) + column, len(model._row)
    used = in_use(model, y)
    for slot in range(used):
        same = 0
        for other in range(used):
            same += memory[first + slot * width] == memory[first + other * width]
        if 2 * same > used:
            return True
    return False


def _spread(model: "Perceptron", y: int, column: int, judged: int, radius: int) -> int:
    """Over the rows that lie within `radius` of the sample in the `judged` input."""
    memory, row, first = model.memory, model._row, row_at(model, y)
    low, high = _WORD_LIMIT, -_WORD_LIMIT
    for slot in range(in_use(model, y)):
        at = first + slot * len(row)
        if abs((memory[at + judged] >> 1) - (row[judged] >> 1)) <= radius:
            low, high = min(low, memory[at + column] >> 1), max(high, memory[at + column] >> 1)
    return max(0, high - low)


def _take_back(model: "Perceptron", y: int, start: int, recover: "Any") -> None:
    """A young class learns what it cannot judge yet, and drops the rows that the rest outvote."""
    memory, row, work = model.memory, model._row, work_of(model)
    first = row_at(model, y)
    column = dropped = 0
    while column < len(row) - 1:
        work[_LEAST_COST] = model.profile[start + _COUNT]
        column = memory_loops.outvoted(work, memory, row, first, in_use(model, y), column)
        gap = work[_LEAST_COST]
        if column < len(row) - 1 and _stands_out(model, y, column, gap, gap >> 2):
            slot = in_use(model, y)
            while slot:
                slot -= 1
                at = first + slot * len(row)
                if abs((memory[at + column] >> 1) - (row[column] >> 1)) > gap >> 2:
                    drop(model, y, at)
            dropped = 1
        else:
            column += 1
    if dropped:
        for column in range(len(row) - 1):
            if recover:
                recover(model, column)
            count = refill(model, y, column)
        # The lesson then counts as a first one, which sets the weights afresh.
        model.profile[start + _COUNT], model.profile[start + _AGE] = min(count, _ON_TRIAL), 0
        model.held[2 * y] = 0
