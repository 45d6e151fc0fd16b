"""Finds the scaling of a model that is taught from nothing. docs/design.md gives the rules.

Every multiplier is a power of two, so the profile and the weights can follow a change exactly.
The weights follow only once a class is no longer new, which is what `is_settled` says.
"""

from qceptron_core.integers import clamp
from qceptron_core.layout import (
    COUNT,
    LOW,
    MEAN_LIMIT,
    MEANS,
    MIDDLE,
    MULTIPLIER,
    READING_LIMIT,
    SCALER_WORDS,
    SHIFT,
    SPAN,
    WORD_LIMIT,
)
from qceptron_core.teaching import profile
from qceptron_core.teaching.memory import row_at
from qceptron_core.teaching.shifts import as_weight, shifted
from qceptron_core.teaching.state import Lesson

FINEST = 1 << 27  # the multiplier at which one count is one standard deviation
LOST_BITS = 7
LEAST_VARIANCE = 1 << 19  # 1/2
MOST_VARIANCE = 1 << 21  # 2
MOST_MEAN = 1 << 22  # 1/4


def begin(lesson: Lesson) -> None:
    """Centre on the first sample, as finely as can be."""
    for column in range(lesson.inputs):
        set_entry(lesson, column, within_range(lesson.row[column]), FINEST)


def widen(lesson: Lesson, is_settled: bool) -> None:
    """Make room for the sample."""
    table = lesson.table
    for column in range(lesson.inputs):
        entry, reading = column * SCALER_WORDS, within_range(lesson.row[column])
        multiplier, low = table[entry + MULTIPLIER], table[entry + LOW]
        if multiplier > 1 and (reading < low or reading > low + table[entry + SPAN]):
            half = abs((reading >> 1) - ((low + table[entry + MIDDLE]) >> 1))
            zoom(lesson, column, bits_to_hold(lesson, multiplier, half, 1), is_settled)


def recover(lesson: Lesson, column: int) -> None:
    """A glitch may have widened a column so far that only the memory still tells the classes."""
    low = within_range(lesson.row[column])
    high = low
    for y in range(lesson.classes):
        for slot in range(lesson.used[y]):
            reading = lesson.rows[row_at(lesson, y, slot) + column]
            low, high = min(low, reading), max(high, reading)
    half = (high >> 1) - (low >> 1)
    multiplier = FINEST >> bits_to_hold(lesson, FINEST, half, 0)
    if (multiplier >> LOST_BITS) >= lesson.table[column * SCALER_WORDS + MULTIPLIER]:
        set_entry(lesson, column, low + half, multiplier)
        for y in range(lesson.classes):
            profile.refill(lesson, y, column)


def bits_to_hold(lesson: Lesson, multiplier: int, half: int, bits: int) -> int:
    """How often the range must double, for its reach to be over twice `half`."""
    widest = reach_of(lesson, 2)
    while (multiplier >> bits) > 1 and widest // (multiplier >> bits) <= half:
        bits += 1
    return bits


def standardise(lesson: Lesson, is_settled: bool) -> None:
    """Bring each column's variance to between 1/2 and 2, and its mean to within 1/4 of 0."""
    for column in range(lesson.inputs):
        variance = profile.survey_column(lesson, column)
        mean = lesson.probe[column]
        is_off = mean <= -MOST_MEAN or mean >= MOST_MEAN
        if is_off or variance < LEAST_VARIANCE or variance >= MOST_VARIANCE:
            multiplier, bits = lesson.table[column * SCALER_WORDS + MULTIPLIER], 0
            while variance >= MOST_VARIANCE and (multiplier >> bits) > 1:
                variance >>= 2
                bits += 1
            while bits <= 0 and variance < LEAST_VARIANCE and (multiplier << -bits) < FINEST:
                variance <<= 2
                bits -= 1
            if bits < 0 or (is_off and multiplier > 1):
                count = multiplier >> 3  # one count, as a mean
                move = (mean + (count >> 1)) // count if count else mean * (8 // multiplier)
                recentre(lesson, column, move, is_settled)
            if bits:
                zoom(lesson, column, bits, is_settled)
            profile.survey_column(lesson, column)


def zoom(lesson: Lesson, column: int, bits: int, is_settled: bool) -> None:
    """Widen a column's range 2^bits times."""
    table, parts, inputs = lesson.table, lesson.parts, lesson.inputs
    entry = column * SCALER_WORDS
    centre, multiplier = table[entry + LOW] + table[entry + MIDDLE], table[entry + MULTIPLIER]
    multiplier = multiplier >> bits if bits > 0 else multiplier << -bits
    set_entry(lesson, column, centre, multiplier)
    for y in range(lesson.classes):
        if parts[y * lesson.part_words + COUNT]:
            mean = y * lesson.part_words + MEANS + column
            parts[mean] = shifted(parts[mean], -bits, MEAN_LIMIT)
            parts[mean + inputs] = shifted(parts[mean + inputs], -2 * bits, 2 * MEAN_LIMIT)
    if is_settled:
        weights = lesson.first_weights
        for row in range(lesson.first_length // (1 + inputs)):
            at = row * (1 + inputs) + 1 + column
            weights[at] = as_weight(weights[at], bits, lesson.network.spare_bits)
    if multiplier == 1:  # its range then holds every reading, but only around 0
        recentre(lesson, column, -centre, is_settled)


def recentre(lesson: Lesson, column: int, move: int, is_settled: bool) -> None:
    """Move a column's centre by this many counts."""
    table, parts, inputs = lesson.table, lesson.parts, lesson.inputs
    entry = column * SCALER_WORDS
    centre, multiplier = table[entry + LOW] + table[entry + MIDDLE], table[entry + MULTIPLIER]
    move = within_range(centre + shifted(move, 0, reach_of(lesson, multiplier))) - centre
    set_entry(lesson, column, centre + move, multiplier)
    move = (move * multiplier) >> 3  # as a mean
    for y in range(lesson.classes):
        if parts[y * lesson.part_words + COUNT]:
            mean = y * lesson.part_words + MEANS + column
            parts[mean] = shifted(parts[mean] - move, 0, MEAN_LIMIT)
    if is_settled:
        weights = lesson.first_weights
        for row in range(lesson.first_length // (1 + inputs)):
            bias = row * (1 + inputs)
            change = (weights[bias + 1 + column] >> 12) * (move >> 16)
            change = shifted(change, lesson.input_bits - lesson.input_frac, WORD_LIMIT)
            weights[bias] = as_weight(weights[bias] + change, 0, lesson.network.spare_bits)


def set_entry(lesson: Lesson, column: int, centre: int, multiplier: int) -> None:
    table, entry, reach = lesson.table, column * SCALER_WORDS, reach_of(lesson, multiplier)
    low, high = within_range(centre - reach), within_range(centre + reach)
    # With no branch between them, a board cannot be interrupted half way.
    table[entry + LOW], table[entry + SPAN], table[entry + MIDDLE] = low, high - low, centre - low
    table[entry + MULTIPLIER], table[entry + SHIFT] = multiplier, 30 - lesson.input_bits


def reach_of(lesson: Lesson, multiplier: int) -> int:
    """How far from the centre a reading may lie."""
    if multiplier <= 1:
        return WORD_LIMIT
    largest = (1 << (lesson.input_bits - 1)) - 1
    return (largest << (31 - lesson.input_bits)) // multiplier


def within_range(reading: int) -> int:
    return clamp(reading, -READING_LIMIT, READING_LIMIT)
