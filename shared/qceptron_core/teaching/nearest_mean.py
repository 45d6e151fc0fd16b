"""Draws the weights towards those that answer the class with the nearest mean.

Those are the best guess from a sample or two, and they keep a few more from being overfitted.
For classes that lie far apart they are simply right, where steps would lose the closest ones.
"""

from qceptron_core.hints import Words
from qceptron_core.integers import clamp
from qceptron_core.layout import AGE, CLASS_BITS, COUNT, MEANS, WORD_LIMIT
from qceptron_core.teaching.state import Lesson

MOVED_AGE = 23  # so that the next lesson fits the weights again
# Here weights and biases have 12 fraction bits.
ONE = 1 << 12
HEAVIEST_WEIGHT = 32 * ONE
LEAST_FLOOR = 16384  # that of a variance of 1/4


def all_are_apart(lesson: Lesson) -> bool:
    """Whether two or more classes are taught, and each lies far from every other."""
    parts, size = lesson.parts, lesson.part_words
    pairs = 0
    for y in range(lesson.classes):
        for other in range(y + 1, lesson.classes if parts[y * size + COUNT] else 0):
            if parts[other * size + COUNT]:
                if not are_apart(lesson, y * size, other * size):
                    return False
                pairs += 1
    return pairs > 0


def are_apart(lesson: Lesson, first: int, second: int) -> bool:
    """Whether two parts' squared distance is over 16 times the sum of their variances."""
    parts, inputs = lesson.parts, lesson.inputs
    between, within = 0, 0
    for mean in range(MEANS, MEANS + inputs):
        gap = (parts[first + mean] - parts[second + mean]) >> 14
        between = min(between + ((gap * gap) >> 4), WORD_LIMIT)
        spread = parts[first + inputs + mean] + parts[second + inputs + mean]
        within = min(within + spread, WORD_LIMIT)
    return between > within


def follow_a_move(lesson: Lesson) -> None:
    """A wrong answer among classes that lie apart means a move, so the past then counts less."""
    network, parts, y = lesson.network, lesson.parts, lesson.row[lesson.inputs]
    if parts[y * lesson.part_words + AGE] <= MOVED_AGE:
        return
    answer = lesson.predict(network)
    if answer == y:
        return
    for other in range(lesson.classes):
        part = other * lesson.part_words
        if parts[part + AGE] > MOVED_AGE:
            age = max(parts[part + AGE] >> 3, MOVED_AGE)
            parts[part + COUNT], parts[part + AGE] = min(parts[part + COUNT], age), age
    for row in range(lesson.classes * lesson.capacity):
        tag = row * (lesson.inputs + 1) + lesson.inputs
        samples = lesson.rows[tag] >> CLASS_BITS
        lesson.rows[tag] -= (samples - (samples >> 3)) << CLASS_BITS


def approach(lesson: Lesson, age: int, gentleness: int) -> None:
    """Move 1 / `age` of the way to those weights over 2^gentleness. Survey each column first."""
    output, parts, size = lesson.network.output, lesson.parts, lesson.part_words
    if output.rows == 1:
        if lesson.classes == 2:  # their one row is the second's less the first's
            sign = (parts[size + COUNT] > 0) - (parts[COUNT] > 0)
            draw(lesson, output.weights, 0, 1, age, gentleness, 0 if sign else 2, sign * ONE)
        return
    lowest = 0
    for y in range(output.rows):
        if parts[y * size + COUNT]:
            bias = draw(lesson, output.weights, y * output.terms, y, age, gentleness, 1, 0)
            lowest = min(lowest, bias)
    for y in range(output.rows):
        if not parts[y * size + COUNT]:
            draw(lesson, output.weights, y * output.terms, y, age, gentleness, 0, lowest - ONE)


def draw(
    lesson: Lesson,
    weights: Words,
    first: int,
    y: int,
    age: int,
    gentleness: int,
    classes: int,
    bias: int,
) -> int:
    """Draw a row towards class `y`. Returns `bias` plus that of the row that it is drawn to.

    The row stands for 0, 1 or 2 `classes`, and the probe is the mean of all.
    """
    means = y * lesson.part_words + MEANS
    for column in range(lesson.inputs):
        gap = lesson.parts[means + column] - lesson.probe[column]
        divisor = max(lesson.floors[column], LEAST_FLOOR) >> 4
        eighths = gap // divisor * 8 + gap % divisor * 8 // divisor
        weight = clamp((eighths >> (gentleness + 3)) * classes, -HEAVIEST_WEIGHT, HEAVIEST_WEIGHT)
        # Two classes lie either side of the mean of all.
        halfway = lesson.probe[column] + (gap >> 1) * (2 - classes)
        bias -= (weight * (halfway >> 16) + ((weight * ((halfway >> 8) & 255)) >> 8)) >> 8
        move_towards(lesson, weights, first + 1 + column, weight, age)
    move_towards(lesson, weights, first, bias, age)
    return bias


def move_towards(lesson: Lesson, weights: Words, at: int, target: int, age: int) -> None:
    up = lesson.word_frac - 12
    limit = WORD_LIMIT >> up
    weights[at] += ((clamp(target, -limit, limit) << up) - weights[at]) // age
