"""What each class usually looks like: the mean and the variance of each input.

It is measured on the *probe*, which is a sample as the model scales it, brought to 12 bits.
"""

from qceptron_core.hints import Words
from qceptron_core.integers import clamp
from qceptron_core.layout import (
    CLASS_BITS,
    COUNT,
    FARTHEST,
    LOW,
    MEAN_LIMIT,
    MEANS,
    MIDDLE,
    MOST_COUNTED,
    MULTIPLIER,
    SCALER_WORDS,
    SCATTER,
    SHIFT,
    SPAN,
    USUAL,
)
from qceptron_core.teaching.state import Lesson


def probed(lesson: Lesson, column: int, reading: int) -> int:
    """One reading as a probe has it."""
    return as_probe(lesson, scaled_reading(lesson.table, column * SCALER_WORDS, reading))


def as_probe(lesson: Lesson, scaled: int) -> int:
    return (scaled * 16384) >> (lesson.input_bits + 2)


def scaled_reading(table: Words, entry: int, reading: int) -> int:
    """As a step scales it, but with no clip counted."""
    low = table[entry + LOW]
    above = clamp(reading, low, low + table[entry + SPAN]) - low
    product = (above - table[entry + MIDDLE]) * table[entry + MULTIPLIER]
    return ((product >> table[entry + SHIFT]) + 1) >> 1


def set_probe(lesson: Lesson, source: Words, first: int) -> int:
    """From the readings at `first`. Returns how many of them lie outside their range."""
    table, probe = lesson.table, lesson.probe
    outside = 0
    for column in range(lesson.inputs):
        reading, entry = source[first + column], column * SCALER_WORDS
        probe[column] = probed(lesson, column, reading)
        if reading < table[entry + LOW] or reading > table[entry + LOW] + table[entry + SPAN]:
            outside += 1
    return outside


def distance(lesson: Lesson, y: int) -> int:
    """The probe's mean squared distance from a class, in its variances, with 8 fraction bits."""
    return squares(lesson, y, 0, lesson.inputs) // lesson.inputs


def squares(lesson: Lesson, y: int, first: int, end: int) -> int:
    """The sum of the squared distances in these inputs."""
    parts, inputs = lesson.parts, lesson.inputs
    means = y * lesson.part_words + MEANS
    total = 0
    for column in range(first, end):
        gap = lesson.probe[column] * 4 - (parts[means + column] >> 14)
        square = gap * gap
        variance = max(parts[means + inputs + column], lesson.floors[column])
        if square >> 22:
            variance = max(variance >> 8, 1)
        else:
            square <<= 8
        total += min(square // variance, FARTHEST)
    return total


def most_usual(inputs: int) -> int:
    """No sample counts as farther than this, so that a rare one cannot blunt the alarm."""
    return 1024 + 1024 // inputs


def take_in(lesson: Lesson, y: int) -> None:
    """Add the probe to a class. Its distance from the class as it was shows what is usual."""
    parts, inputs, part = lesson.parts, lesson.inputs, y * lesson.part_words
    count = parts[part + COUNT]
    if count:
        gap = (min(distance(lesson, y), most_usual(inputs)) << 8) - parts[part + USUAL]
        share = min(3, count)  # the early distances are far too large, so they fade quickly
        parts[part + SCATTER] += (abs(gap) - parts[part + SCATTER]) * share // count
        parts[part + USUAL] += gap * share // count
    count = min(count + 1, MOST_COUNTED)
    parts[part + COUNT] = count
    for column in range(inputs):
        mean = part + MEANS + column
        before = (lesson.probe[column] << 16) - parts[mean]
        move = (before + (count >> 1)) // count
        parts[mean] += move
        square = ((before + 8192) >> 14) * ((before - move + 8192) >> 14)
        parts[mean + inputs] += (square - parts[mean + inputs] + (count >> 1)) // count


def survey(lesson: Lesson) -> None:
    """Set the floors from the classes as they now are."""
    for column in range(lesson.inputs):
        survey_column(lesson, column)


def survey_column(lesson: Lesson, column: int) -> int:
    """A column's variance over all classes alike. Sets its floor, and its mean as the probe."""
    parts = lesson.parts
    classes, mean, variance = 0, 0, 0
    for y in range(lesson.classes):
        part = y * lesson.part_words
        if parts[part + COUNT]:
            classes += 1
            mean += (parts[part + MEANS + column] - mean) // classes
    for y in range(lesson.classes):
        part = y * lesson.part_words
        if parts[part + COUNT]:
            gap = (parts[part + MEANS + column] - mean) >> 14
            variance += (parts[part + MEANS + lesson.inputs + column] + gap * gap) // classes
    lesson.probe[column] = mean

    # No reading can show a change of less than half a count.
    half = lesson.table[column * SCALER_WORDS + MULTIPLIER]
    shift = lesson.table[column * SCALER_WORDS + SHIFT] + lesson.input_bits - 12
    half = min(half >> min(shift, 30) if shift > 0 else min(half, 4096) << -shift, 4096)
    lesson.floors[column] = max(max(variance >> 4, half * half), 16)
    return variance


def refill(lesson: Lesson, y: int, column: int) -> int:
    """Take a class's mean and variance of one input from its memory. Returns the rows' samples."""
    rows, inputs = lesson.rows, lesson.inputs
    total, mean, variance = 0, 0, 0
    for slot in range(lesson.used[y]):
        first = (y * lesson.capacity + slot) * (inputs + 1)
        weight = (rows[first + inputs] >> CLASS_BITS) + 1
        probe = probed(lesson, column, rows[first + column]) << 16
        total += weight
        before = probe - mean
        mean += before // total * weight
        variance += ((before >> 14) * ((probe - mean) >> 14) - variance) // total * weight
    at = y * lesson.part_words + MEANS + column
    lesson.parts[at] = clamp(mean, -MEAN_LIMIT, MEAN_LIMIT)
    lesson.parts[at + inputs] = max(0, variance)
    return total
