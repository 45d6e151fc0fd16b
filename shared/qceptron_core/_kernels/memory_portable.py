"""The loops over the rehearsal memory, whose layout rehearsal.py describes."""

from qceptron_core._kernels.profile_portable import scaled
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Bound, Words

_HEADER_WORDS = const(16)
_SCALER_WORDS = const(5)
_INPUT_BITS = const(0)
_LEAST_COST = const(1)
_PROBE = const(2)
_CLASS_BITS = const(8)
_HEAVIEST = const(255)
_LONGEST_GLITCH = const(8)
_READING_LIMIT = const(536870912)


def cheapest(
    work: "Words", arena: "Words", memory: "Words", start: int, count: int, weight: int, skip: int
) -> int:
    """Where the one of `count` rows starts that costs least to merge with a probe of this weight.

    The cost is the squared distance times the harmonic mean of the two weights, rounded down. It
    must be below the work's least cost, which it then replaces. If none is, this returns 0.
    The row that starts at `skip` is passed over.
    """
    columns = len(work) - _PROBE
    bits = work[_INPUT_BITS]
    found = 0
    for _ in range(count):
        if start != skip:
            other = (memory[start + columns] >> _CLASS_BITS) + 1
            factor = 2 * weight * other // (weight + other)
            bound = (work[_LEAST_COST] + factor - 1) // factor
            entry = _HEADER_WORDS + columns
            total = column = 0
            while total < bound and column < columns:
                gap = scaled(arena, entry, memory[start + column], bits) - work[_PROBE + column]
                total += gap * gap
                entry += _SCALER_WORDS
                column += 1
            if total < bound:
                work[_LEAST_COST] = total * factor
                found = start
        start += columns + 1
    return found


def outvoted(
    work: "Words", memory: "Words", row: "Words", first: int, count: int, column: int
) -> int:
    """The first input from `column` on in which a few of `count` rows lie far from all the rest.

    The sample in `row` must be with the rest. The work's least cost gives the class's count, and
    becomes half of the largest distance. With no such input, this returns the number of inputs.
    """
    width = len(row)
    end = first + count * width
    half = work[_LEAST_COST] + 1 >> 1
    while column < width - 1:
        own = row[column] >> 1
        farthest = 0
        place = first
        while place < end:
            farthest = max(farthest, abs((memory[place + column] >> 1) - own))
            place += width
        near = 1
        # A few samples may lie close together by chance.
        radius = farthest >> max(4, 9 - (count + 1 >> 1))
        far = 0
        place = first
        while place < end:
            gap = abs((memory[place + column] >> 1) - own)
            weight = (memory[place + width - 1] >> _CLASS_BITS) + 1
            if gap <= radius:
                near += weight
            elif gap > farthest >> 2:
                far += weight
            place += width
        work[_LEAST_COST] = farthest
        needed = max(half, min(2 * far, _LONGEST_GLITCH))
        if far > 0 and far <= _LONGEST_GLITCH and near > needed:
            return column
        column += 1
    return column


def merge(memory: "Words", source: "Words", start: int, first: int, width: int, keeps: int) -> None:
    """Make a row the mean of itself and another. With `keeps` 0, it becomes that other."""
    tag = source[first + width - 1]
    weight = (tag >> _CLASS_BITS) + 1
    total = weight + keeps * ((memory[start + width - 1] >> _CLASS_BITS) + 1)
    for column in range(width - 1):
        own = keeps * _within_range(memory[start + column])
        gap = _within_range(source[first + column]) - own
        # In two parts, as gap * weight could be a big int.
        move = gap // total * weight + (gap % total * weight + (total >> 1)) // total
        memory[start + column] = own + move
    tag -= weight << _CLASS_BITS
    memory[start + width - 1] = tag + (min(total, _HEAVIEST) << _CLASS_BITS)


def _within_range(reading: int) -> int:
    """Any two then differ by a small int."""
    return max(-_READING_LIMIT, min(_READING_LIMIT - 1, reading))


def rehearse(
    memory: "Words", row: "Words", classes: int, rows: int, left: int, learning: "Bound"
) -> None:
    """Learn the model's `row`, and then `left` remembered ones, from each class in turn."""
    stage, arena, argument = learning
    stage(arena, argument)  # a classifier's step has several stages, so it ends periods
    columns = len(row) - 1
    y = row[columns]
    turns = 0
    while left:
        turn = (memory[0] + 1) % (classes * rows)
        memory[0] = turn
        turns += 1
        other = turn % classes
        stored = min(memory[1 + other], rows)
        # In the first round, the sample has stood for its own class.
        if stored > 0 and (other != y or turns > classes):
            start = 1 + classes + (other * rows + turn // classes % stored) * (columns + 1)
            for index in range(columns):
                row[index] = memory[start + index]
            row[columns] = other
            stage(arena, argument)
            left -= 1
