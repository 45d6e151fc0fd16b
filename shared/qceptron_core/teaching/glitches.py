"""Keeps glitches out of lessons. docs/design.md gives the rule.

Distances between readings are halved here, so that they stay within 2^30.
"""

from qceptron_core.layout import (
    AGE,
    COUNT,
    GROWN,
    LONGEST_GLITCH,
    LOW,
    MEANS,
    OWN_SCALING,
    SCALER_WORDS,
    SCALING_GIVEN,
    SPAN,
    WORD_LIMIT,
)
from qceptron_core.teaching import memory, profile, scaling
from qceptron_core.teaching.memory import row_at
from qceptron_core.teaching.state import Lesson

ON_TRIAL = 32  # a class of up to this many samples can still outvote some
RECURRING = 20
ANY_DISTANCE = (1 << 30) - 1
ONE_DEVIATION = 1 << 24  # as a mean
LEAST_GAP = 8
WIDE_COLUMNS = 4


def admit(lesson: Lesson) -> bool:
    """Whether to learn the sample. It may show earlier ones to be glitches."""
    y, held = lesson.row[lesson.inputs], lesson.held
    count = lesson.parts[y * lesson.part_words + COUNT]
    age = lesson.parts[y * lesson.part_words + AGE]
    run, tally = held[2 * y], held[2 * y + 1]
    if count < 2 or not is_far(lesson, y, count):
        held[2 * y], held[2 * y + 1] = 0, tally - (tally > 0 and age % 4 == 0)
    elif run < count and run < LONGEST_GLITCH and tally < RECURRING:
        held[2 * y], held[2 * y + 1] = run + 1, tally + 1
        return False
    else:
        held[2 * y] = LONGEST_GLITCH  # a new level, for as long as it lasts
    if count <= ON_TRIAL and age < GROWN and drop_outvoted(lesson, y):
        start_again(lesson, y)
    return True


def is_far(lesson: Lesson, y: int, count: int) -> bool:
    outside = profile.set_probe(lesson, lesson.row, 0)
    # Few samples may well understate their class's standard deviation.
    deviations = 16 + 3200 // (count * count * count) if count < 32 else 8 + 256 // count
    column = next_far_input(lesson, y, deviations, outside, 0)
    while column < lesson.inputs:
        nearest = WORD_LIMIT
        for slot in range(lesson.used[y]):
            nearest = min(nearest, gap_to(lesson, row_at(lesson, y, slot), column))
        if stands_out(lesson, y, column, nearest, ANY_DISTANCE):
            return True
        column = next_far_input(lesson, y, deviations, outside, column + 1)
    return False


def next_far_input(lesson: Lesson, y: int, deviations: int, outside: int, first: int) -> int:
    """In which the sample lies so many deviations from its class, or else the number of inputs."""
    means = y * lesson.part_words + MEANS
    for column in range(first, lesson.inputs):
        gap = abs(lesson.probe[column] * 4 - (lesson.parts[means + column] >> 14))
        if outside:
            gap += clipped_off(lesson, column)
        gap //= deviations
        if gap > 16384 or gap * gap > lesson.parts[means + lesson.inputs + column]:
            return column
    return lesson.inputs


def gap_to(lesson: Lesson, start: int, column: int) -> int:
    """From the sample to a remembered row, in one input."""
    return abs((lesson.rows[start + column] >> 1) - (lesson.row[column] >> 1))


def clipped_off(lesson: Lesson, column: int) -> int:
    """What the probe lacks of the sample, with 2 fraction bits."""
    entry = column * SCALER_WORDS
    above = (lesson.row[column] >> 1) - (lesson.table[entry + LOW] >> 1)
    span = lesson.table[entry + SPAN] >> 1
    return min(max(max(-above, above - span), 0) // (span // 16 + 1), 4096) << 10


def stands_out(lesson: Lesson, y: int, column: int, gap: int, radius: int) -> bool:
    """Not if the gap is small for this input, or beside the spread of this class's other inputs."""
    least = lesson.table[column * SCALER_WORDS + SPAN] >> 6
    if gap <= LEAST_GAP or gap <= (least >> closeness(lesson, y)):
        return False
    wanted = WIDE_COLUMNS
    if is_coarse(lesson, y, column):  # so its standard deviation says little
        wanted = 1
        if gap <= (abs(lesson.row[column]) >> 6):
            return False
    for other in range(lesson.inputs):
        if other != column and spread(lesson, y, other, column, radius) >= (gap >> 1):
            wanted -= 1
            if not wanted:
                return False
    return True


def closeness(lesson: Lesson, y: int) -> int:
    """How often a standard deviation must be halved to be at most the gap to the nearest class."""
    parts, own = lesson.parts, y * lesson.part_words + MEANS
    halvings = 0
    for other in range(lesson.classes):
        part = other * lesson.part_words
        if other != y and parts[part + COUNT]:
            gap = 1
            for column in range(lesson.inputs):
                gap = max(gap, abs(parts[part + MEANS + column] - parts[own + column]))
            while gap < (ONE_DEVIATION >> halvings):
                halvings += 1
    return halvings


def is_coarse(lesson: Lesson, y: int, column: int) -> bool:
    """Whether most of the class's rows have the very same reading."""
    rows, used, width = lesson.rows, lesson.used[y], lesson.inputs + 1
    first = row_at(lesson, y, 0) + column
    for slot in range(used):
        same = 0
        for other in range(used):
            same += rows[first + slot * width] == rows[first + other * width]
        if 2 * same > used:
            return True
    return False


def spread(lesson: Lesson, y: int, column: int, judged: int, radius: int) -> int:
    """Over the rows that lie within `radius` of the sample in the `judged` input."""
    low, high = WORD_LIMIT, -WORD_LIMIT
    for slot in range(lesson.used[y]):
        start = row_at(lesson, y, slot)
        if gap_to(lesson, start, judged) <= radius:
            reading = lesson.rows[start + column] >> 1
            low, high = min(low, reading), max(high, reading)
    return max(0, high - low)


def drop_outvoted(lesson: Lesson, y: int) -> bool:
    """A young class learns what it cannot judge yet, and drops the rows that the rest outvote."""
    has_dropped = False
    column = memory.outvoted(lesson, y, 0)
    while column < lesson.inputs:
        gap = lesson.cost[0]
        is_glitch, used = stands_out(lesson, y, column, gap, gap >> 2), lesson.used[y]
        if is_glitch:
            for back in range(used):
                start = row_at(lesson, y, used - 1 - back)
                if gap_to(lesson, start, column) > (gap >> 2):
                    memory.drop(lesson, y, start)
            has_dropped = True
        column = memory.outvoted(lesson, y, column + (not is_glitch))
    return has_dropped


def start_again(lesson: Lesson, y: int) -> None:
    """Make the class's profile from its memory. The lesson then counts as its first."""
    count = 0
    for column in range(lesson.inputs):
        if lesson.status[OWN_SCALING] != SCALING_GIVEN:
            scaling.recover(lesson, column)
        count = profile.refill(lesson, y, column)
    part = y * lesson.part_words
    lesson.parts[part + COUNT], lesson.parts[part + AGE] = min(count, ON_TRIAL), 0
    lesson.held[2 * y] = 0
