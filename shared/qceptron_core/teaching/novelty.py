"""How far a sample lies from every class. docs/design.md has the formulas."""

from qceptron_core.hints import Words
from qceptron_core.layout import (
    CLASS_BITS,
    COUNT,
    FARTHEST,
    LOW,
    MEANS,
    NOVEL,
    REACH,
    SCALER_WORDS,
    SCATTER,
    SPAN,
    USUAL,
)
from qceptron_core.teaching.profile import distance, set_probe
from qceptron_core.teaching.state import Lesson

HIGHEST_NOVELTY = (NOVEL * FARTHEST) >> 8


def novelty_of(lesson: Lesson, sample: Words) -> int:
    """100 * the distance from a class over its limit, for the class that gives the least."""
    if set_probe(lesson, sample, 0) and off_scale_input(lesson, sample) >= 0:
        return HIGHEST_NOVELTY
    return nearest_class(lesson) >> CLASS_BITS


def nearest_class(lesson: Lesson) -> int:
    """(the probe's novelty << CLASS_BITS) | the class that gives it."""
    parts = lesson.parts
    limit, settled = 0, 0
    for y in range(lesson.classes):
        part = y * lesson.part_words
        if parts[part + COUNT] > 1:
            limit += (parts[part + USUAL] + ((7 * parts[part + SCATTER]) >> 1)) >> 8
            settled += 1
    limit = max(256, limit // max(settled, 1))
    least = HIGHEST_NOVELTY << CLASS_BITS
    for y in range(lesson.classes):
        part = y * lesson.part_words
        if parts[part + COUNT]:
            novelty = NOVEL * distance(lesson, y) // max(limit, parts[part + REACH])
            least = min(least, (novelty << CLASS_BITS) | y)
    return least


def off_scale_input(lesson: Lesson, sample: Words) -> int:
    """The first that lies far beyond its range, or -1. Among many, it would hardly show."""
    table, inputs = lesson.table, lesson.inputs
    usual = 0
    for column in range(inputs):
        usual += table[column * SCALER_WORDS + SPAN] // inputs
    for column in range(inputs):
        low, span = table[column * SCALER_WORDS + LOW], table[column * SCALER_WORDS + SPAN]
        margin = max(span, usual) >> 2
        if is_reached(lesson, column):
            margin = max(margin, min(margin, 1 << 20) << 8)
        if sample[column] < low - margin or sample[column] > low + span + margin:
            return column
    return -1


def is_reached(lesson: Lesson, column: int) -> bool:
    """Whether a class lies so near a probe that was clipped that it may well have lain beyond."""
    for y in range(lesson.classes):
        mean = y * lesson.part_words + MEANS + column
        room = abs(4 * lesson.probe[column] - (lesson.parts[mean] >> 14)) // 5
        if room * room <= max(lesson.parts[mean + lesson.inputs], lesson.floors[column]):
            return True
    return False
