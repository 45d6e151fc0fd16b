"""Decides what the rehearsal memory keeps of a sample. docs/design.md gives the rules."""

from qceptron_core import rehearsal
from qceptron_core.runtime import const, fastest
from qceptron_core.teaching.profile import loops as profile_loops
from qceptron_core.teaching.profile import start_of

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import MemoryLoops, Words
    from qceptron_core.perceptron import Perceptron

_WORD_LIMIT = const(536870911)
_LEAST_COST = const(1)
_CLASS_BITS = const(8)
_OWN_SCALING = const(0)
_COUNT = const(0)
_PROBE = const(2)
_REACH = const(4)
_MEANS = const(5)

_STATE_WEIGHT = const(8)
_STATE_WIDTH = const(512)

loops: "MemoryLoops" = fastest("memory_viper", "memory_portable")[1]


def keep(model: "Perceptron", work: "Words", rows: int, turn: int) -> None:
    """The sample is in the model's row. `turn` picks the row that may have to make room."""
    memory, row, arena = model.memory, model._row, model._arena
    width = len(row)
    y = row[width - 1]
    used, first = memory[1 + y], 1 + len(model.classes) + y * rows * width
    if used < rows:
        _put(memory, first + used * width, row, 0, width)
        memory[1 + y] = used + 1
        return
    profile_loops.set_probe(work, arena, row, 0)
    work[_LEAST_COST] = _WORD_LIMIT
    nearest = loops.cheapest(work, arena, memory, first, rows, 1, 0) or first
    cost = work[_LEAST_COST]
    _doubt_a_nearer_row(model, work, rows, y)

    candidate = first + turn % rows * width
    weight = (memory[candidate + width - 1] >> _CLASS_BITS) + 1
    profile_loops.set_probe(work, arena, memory, candidate)
    work[_LEAST_COST] = cost
    partner = loops.cheapest(work, arena, memory, first, rows, weight, candidate)
    if partner:
        loops.merge(memory, memory, partner, candidate, width, 1)
        _put(memory, candidate, row, 0, width)
    else:
        loops.merge(memory, row, nearest, 0, width, 1)


def set_reach(model: "Perceptron", work: "Words", rows: int, y: int) -> None:
    """A state that is taught for a while must raise no alarm, though another is far more common."""
    memory, profile, width = model.memory, model.profile, len(model._row)
    first, start, farthest = 1 + len(model.classes) + y * rows * width, start_of(model, y), 0
    for slot in range(min(memory[1 + y], rows)):
        if memory[first + slot * width + width - 1] >> _CLASS_BITS >= _STATE_WEIGHT - 1:
            profile_loops.set_probe(work, model._arena, memory, first + slot * width)
            farthest = max(farthest, profile_loops.distance(work, profile, start))
    profile[start + _REACH] = farthest + min(farthest, _STATE_WIDTH)


def drop_strays(model: "Perceptron", work: "Words", rows: int, y: int) -> None:
    """A row that lies twice as near to this class's mean as to its own bears a wrong label."""
    memory, classes, width = model.memory, len(model.classes), len(model._row)
    for other in range(classes):
        while other != y and memory[1 + other] > 2 and not _is_voting(model, other):
            first = 1 + classes + other * rows * width
            nearest = _nearest_to_mean(model, work, y, first, min(memory[1 + other], rows))
            cost = work[_LEAST_COST]
            _nearest_to_mean(model, work, other, nearest or first, 1)
            if work[_LEAST_COST] >> 2 <= cost:
                break
            # Wrong labels may have drawn this class's mean there, so the sample must be nearer too.
            profile_loops.set_probe(work, model._arena, model._row, 0)
            if not loops.cheapest(work, model._arena, memory, nearest, 1, 1, 0):
                break
            drop(model, other, nearest)


def _is_voting(model: "Perceptron", y: int) -> bool:
    """Each sample still has a row. All are needed to outvote a glitch that blurs the scaling."""
    is_own = model.profile[_OWN_SCALING] > 0
    return is_own and model.profile[start_of(model, y) + _COUNT] == model.memory[1 + y]


def _nearest_to_mean(model: "Perceptron", work: "Words", y: int, first: int, count: int) -> int:
    means = start_of(model, y) + _MEANS - _PROBE
    for at in range(_PROBE, len(work)):
        work[at] = model.profile[means + at] >> 16
    work[_LEAST_COST] = _WORD_LIMIT
    return loops.cheapest(work, model._arena, model.memory, first, count, 1, 0)


def _doubt_a_nearer_row(model: "Perceptron", work: "Words", rows: int, y: int) -> None:
    """A row of another class that is as near as any of its own may bear a wrong label."""
    memory, classes, width = model.memory, len(model.classes), len(model._row)
    doubted = 0
    work[_LEAST_COST] += 1
    for other in range(classes):
        if other != y and memory[1 + other] > 1 and not _is_voting(model, other):
            first, used = 1 + classes + other * rows * width, min(memory[1 + other], rows)
            doubted = loops.cheapest(work, model._arena, memory, first, used, 1, 0) or doubted
    if not doubted:
        return
    tag = memory[doubted + width - 1]
    other, weight = tag % (1 << _CLASS_BITS), (tag >> _CLASS_BITS) + 1 >> 1
    if weight:
        memory[doubted + width - 1] = other + (weight - 1 << _CLASS_BITS)
    else:
        drop(model, other, doubted)


def drop(model: "Perceptron", y: int, start: int) -> None:
    """The class's last row takes the place of the one at `start`."""
    memory, used, width = model.memory, rehearsal.in_use(model, y) - 1, len(model._row)
    last = rehearsal.start_of(model, y, used)
    _put(memory, start, memory, last, width)
    memory[1 + y] = used
    for index in range(last, last + width):
        memory[index] = 0


def _put(memory: "Words", start: int, source: "Words", first: int, width: int) -> None:
    """Half of one sample and half of another would be rehearsed for a long time."""
    try:
        loops.merge(memory, source, start, first, width, 0)
    except KeyboardInterrupt:
        _put(memory, start, source, first, width)
        raise
