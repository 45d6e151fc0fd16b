"""How far a sample lies from every class. docs/design.md has the formulas."""

from qceptron_core.hints import Words
from qceptron_core.layout import (
    COUNT,
    FARTHEST,
    LOW,
    MEANS,
    REACH,
    SCALER_WORDS,
    SCATTER,
    SPAN,
    USUAL,
)
from qceptron_core.teaching.profile import distance, set_probe
from qceptron_core.teaching.state import Lesson

HIGHEST_NOVELTY = (100 * FARTHEST) >> 8


def novelty_of(lesson: Lesson, sample: Words) -> int:
    """100 * the distance from a class over its limit, for the class that gives the least."""
    if set_probe(lesson, sample, 0) and is_off_scale(lesson, sample):
        return HIGHEST_NOVELTY
    parts = lesson.parts
    limit, settled = 0, 0
    for y in range(lesson.classes):
        part = y * lesson.part_words
        if parts[part + COUNT] > 1:
            limit += (parts[part + USUAL] + ((7 * parts[part + SCATTER]) >> 1)) >> 8
            settled += 1
    limit = max(256, limit // max(settled, 1))
    least = HIGHEST_NOVELTY
    for y in range(lesson.classes):
        part = y * lesson.part_words
        if parts[part + COUNT]:
            least = min(least, 100 * distance(lesson, y) // max(limit, parts[part + REACH]))
    return least


def is_off_scale(lesson: Lesson, sample: Words) -> bool:
    """Among many inputs, a single one that is clipped would hardly show in a distance.

    The probe of such an input is the end of its range.
    """
    table, inputs = lesson.table, lesson.inputs
    usual = 0
    for column in range(inputs):
        usual += table[column * SCALER_WORDS + SPAN] // inputs
    for column in range(inputs):
        low, span = table[column * SCALER_WORDS + LOW], table[column * SCALER_WORDS + SPAN]
        margin = max(span, usual) >> 2
        widest = max(margin, min(margin, 1 << 20) << 8)
        for y in range(lesson.classes):  # a class may well have lain beyond the range
            mean = y * lesson.part_words + MEANS + column
            room = abs(4 * lesson.probe[column] - (lesson.parts[mean] >> 14)) // 5
            if room * room <= max(lesson.parts[mean + inputs], lesson.floors[column]):
                margin = widest
        if sample[column] < low - margin or sample[column] > low + span + margin:
            return True
    return False
