"""What the rehearsal memory keeps of a sample, and how it is rehearsed. See docs/design.md."""

from qceptron_core.hints import Words
from qceptron_core.integers import clamp, copy
from qceptron_core.layout import (
    CLASS_BITS,
    COUNT,
    HEAVIEST,
    LONGEST_GLITCH,
    MEANS,
    OWN_SCALING,
    REACH,
    READING_LIMIT,
    SCALING_GIVEN,
    STATE_WIDTH,
    WORD_LIMIT,
)
from qceptron_core.teaching.profile import distance, probed, set_probe, survey, take_in
from qceptron_core.teaching.state import Lesson

NO_ROW = -1
STATE_WEIGHT = 8  # a row of this many samples is a state of its class


def row_at(lesson: Lesson, y: int, slot: int) -> int:
    """Where one of a class's rows starts."""
    return (y * lesson.capacity + slot) * (lesson.inputs + 1)


def weight_of(lesson: Lesson, start: int) -> int:
    """How many samples a row is the mean of."""
    return (lesson.rows[start + lesson.inputs] >> CLASS_BITS) + 1


def keep(lesson: Lesson, y: int, turn: int) -> None:
    """Give the sample a free row, or else merge two. `turn` picks the row that may make way."""
    used, first = lesson.used[y], row_at(lesson, y, 0)
    if used < lesson.capacity:
        put(lesson, row_at(lesson, y, used), lesson.row, 0)
        lesson.used[y] = used + 1
        return
    set_probe(lesson, lesson.row, 0)
    lesson.cost[0] = WORD_LIMIT
    nearest = cheapest(lesson, first, used, 1, NO_ROW)
    cost = lesson.cost[0]
    doubt_a_nearer_row(lesson, y)

    candidate = row_at(lesson, y, turn % used)
    set_probe(lesson, lesson.rows, candidate)
    lesson.cost[0] = cost
    partner = cheapest(lesson, first, used, weight_of(lesson, candidate), candidate)
    if partner == NO_ROW:
        merge(lesson, max(nearest, first), lesson.row, 0, 1)
    else:
        merge(lesson, partner, lesson.rows, candidate, 1)
        put(lesson, candidate, lesson.row, 0)


def cheapest(lesson: Lesson, first: int, count: int, weight: int, skipped: int) -> int:
    """The one of `count` rows that costs least to merge with a probe of this weight.

    The cost is the squared distance times the harmonic mean of the two weights, rounded down. It
    must be below the lesson's cost, which it then replaces. If none is, this returns NO_ROW.
    """
    rows, probe, inputs = lesson.rows, lesson.probe, lesson.inputs
    found = NO_ROW
    for slot in range(count):
        start = first + slot * (inputs + 1)
        if start != skipped:
            other = weight_of(lesson, start)
            factor = 2 * weight * other // (weight + other)
            bound = (lesson.cost[0] + factor - 1) // factor
            total = 0
            for column in range(inputs):
                gap = probed(lesson, column, rows[start + column]) - probe[column]
                total += gap * gap
                if total >= bound:
                    break
            if total < bound:
                lesson.cost[0] = total * factor
                found = start
    return found


def merge(lesson: Lesson, start: int, source: Words, first: int, keeps: int) -> None:
    """Make a row the mean of itself and another. With `keeps` 0, it becomes that other."""
    rows, inputs = lesson.rows, lesson.inputs
    tag = source[first + inputs]
    weight = (tag >> CLASS_BITS) + 1
    total = weight + keeps * weight_of(lesson, start)
    for column in range(inputs):
        # Within these limits, any two readings differ by a small int.
        own = keeps * clamp(rows[start + column], -READING_LIMIT, READING_LIMIT - 1)
        gap = clamp(source[first + column], -READING_LIMIT, READING_LIMIT - 1) - own
        # In two parts, as gap * weight could be too large.
        move = gap // total * weight + (gap % total * weight + (total >> 1)) // total
        rows[start + column] = own + move
    rows[start + inputs] = tag + ((min(total, HEAVIEST) - weight) << CLASS_BITS)


def put(lesson: Lesson, start: int, source: Words, first: int) -> None:
    try:
        merge(lesson, start, source, first, 0)
    except KeyboardInterrupt:  # half of one sample and half of another would be rehearsed for long
        merge(lesson, start, source, first, 0)
        raise


def drop(lesson: Lesson, y: int, start: int) -> None:
    """The class's last row takes the place of the one at `start`."""
    last = row_at(lesson, y, lesson.used[y] - 1)
    put(lesson, start, lesson.rows, last)
    lesson.used[y] -= 1
    for at in range(last, last + lesson.inputs + 1):
        lesson.rows[at] = 0


def rehearse(lesson: Lesson, rehearsals: int) -> None:
    """Learn the sample, and then this many remembered rows, from each class in turn."""
    network, classes = lesson.network, lesson.classes
    y = lesson.row[lesson.inputs]
    lesson.learn(network, y)
    turns = 0
    while rehearsals:
        turn = (lesson.turn[0] + 1) % (classes * lesson.capacity)
        lesson.turn[0] = turn
        turns += 1
        other = turn % classes
        # In the first round, the sample has stood for its own class.
        if lesson.used[other] and (other != y or turns > classes):
            start = row_at(lesson, other, turn // classes % lesson.used[other])
            copy(lesson.row, lesson.rows, start, lesson.inputs)
            lesson.learn(network, other)
            rehearsals -= 1


def recall(lesson: Lesson) -> None:
    """Fill an empty profile from the memory."""
    survey(lesson)
    for slot in range(lesson.capacity):
        for y in range(lesson.classes):
            if slot < lesson.used[y]:
                set_probe(lesson, lesson.rows, row_at(lesson, y, slot))
                take_in(lesson, y)
                lesson.status[OWN_SCALING] = SCALING_GIVEN
        survey(lesson)


def set_reach(lesson: Lesson, y: int) -> None:
    """A state that is taught for a while must raise no alarm, though another is far more common."""
    farthest = 0
    for slot in range(lesson.used[y]):
        start = row_at(lesson, y, slot)
        if weight_of(lesson, start) >= STATE_WEIGHT:
            set_probe(lesson, lesson.rows, start)
            farthest = max(farthest, distance(lesson, y))
    lesson.parts[y * lesson.part_words + REACH] = farthest + min(farthest, STATE_WIDTH)


def doubt_a_nearer_row(lesson: Lesson, y: int) -> None:
    """A row of another class that is as near as any of its own may bear a wrong label."""
    doubted, its_class = NO_ROW, 0
    lesson.cost[0] += 1
    for other in range(lesson.classes):
        if other != y and lesson.used[other] > 1 and not is_voting(lesson, other):
            found = cheapest(lesson, row_at(lesson, other, 0), lesson.used[other], 1, NO_ROW)
            if found != NO_ROW:
                doubted, its_class = found, other
    if doubted != NO_ROW:
        weight = weight_of(lesson, doubted) >> 1
        if weight:
            lesson.rows[doubted + lesson.inputs] = its_class + ((weight - 1) << CLASS_BITS)
        else:
            drop(lesson, its_class, doubted)


def drop_strays(lesson: Lesson, y: int) -> None:
    """A row that lies twice as near to this class's mean as to its own bears a wrong label."""
    for other in range(lesson.classes):
        while other != y and lesson.used[other] > 2 and not is_voting(lesson, other):
            first = row_at(lesson, other, 0)
            nearest = nearest_to_mean(lesson, y, first, lesson.used[other])
            cost = lesson.cost[0]
            nearest_to_mean(lesson, other, max(nearest, first), 1)
            if (lesson.cost[0] >> 2) <= cost:
                break
            # Wrong labels may have drawn this class's mean there, so the sample must be nearer too.
            set_probe(lesson, lesson.row, 0)
            stray = cheapest(lesson, nearest, 1, 1, NO_ROW)
            if stray == NO_ROW:
                break
            drop(lesson, other, stray)


def nearest_to_mean(lesson: Lesson, y: int, first: int, count: int) -> int:
    for column in range(lesson.inputs):
        lesson.probe[column] = lesson.parts[y * lesson.part_words + MEANS + column] >> 16
    lesson.cost[0] = WORD_LIMIT
    return cheapest(lesson, first, count, 1, NO_ROW)


def is_voting(lesson: Lesson, y: int) -> bool:
    """Each sample still has a row. All are needed to outvote a glitch that blurs the scaling."""
    count = lesson.parts[y * lesson.part_words + COUNT]
    return lesson.status[OWN_SCALING] != SCALING_GIVEN and count == lesson.used[y]


def outvoted(lesson: Lesson, y: int, first_column: int) -> int:
    """The next input in which a few of a class's rows lie far from the sample and all the rest.

    The lesson's cost becomes half of the largest distance. With no such input, this returns the
    number of inputs.
    """
    rows, width, used = lesson.rows, lesson.inputs + 1, lesson.used[y]
    first = row_at(lesson, y, 0)
    half = (lesson.parts[y * lesson.part_words + COUNT] + 1) >> 1
    for column in range(first_column, lesson.inputs):
        own = lesson.row[column] >> 1
        farthest = 0
        for slot in range(used):
            farthest = max(farthest, abs((rows[first + column + slot * width] >> 1) - own))
        # A few samples may lie close together by chance.
        radius = farthest >> max(4, 9 - ((used + 1) >> 1))
        near, far = 1, 0
        for slot in range(used):
            gap = abs((rows[first + column + slot * width] >> 1) - own)
            weight = weight_of(lesson, first + slot * width)
            if gap <= radius:
                near += weight
            elif gap > (farthest >> 2):
                far += weight
        lesson.cost[0] = farthest
        if far and far <= LONGEST_GLITCH and near > max(half, min(2 * far, LONGEST_GLITCH)):
            return column
    return lesson.inputs
