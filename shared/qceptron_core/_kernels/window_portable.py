"""A window's loops. layout.py describes its words.

`describe` never branches on a reading, so the host can run it on whole columns of windows at once.
"""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.hints import Naturals, Readings, Words

_READING_LIMIT = const(536870912)
_AXES = const(0)
_LENGTH = const(1)
_HOP = const(2)
_NEXT = const(3)
_WAIT = const(4)
_CLIPPED = const(5)
_RING = const(6)
_BIAS = const(7)
_PER_AXIS = const(8)
_TOTAL = const(9)
_WINDOW_WORDS = const(10)
_AXIS_WORDS = const(3)


def push(window: "Any", reading: "Readings") -> bool:
    """`Window.push` itself, as a method in bytecode around it would cost half as much again."""
    words, lowest, highest = window.intake
    if not _take(words, reading, lowest, highest):
        window.refuse()
    if _is_waiting(words):
        return False
    window.describe()
    return True


def _take(words: "Words", reading: "Readings", lowest: "Any", highest: "Any") -> bool:
    """Write over each ring's oldest reading. False if there are not as many values as axes."""
    words_slot = words[_RING] + words[_NEXT]
    words_entry = _WINDOW_WORDS
    missing = words[_AXES]
    for given in reading:
        missing -= 1
        if missing >= 0:
            if given < lowest:
                given = lowest
            elif given > highest:
                given = highest
            words[words_slot] = given  # this refuses a fraction, and takes numpy's whole numbers
            offset = words[words_slot] - words[words_entry]
            if offset < 0 or offset > words[words_entry + 1]:
                offset = 0 if offset < 0 else words[words_entry + 1]
                words[_CLIPPED] = min(words[_CLIPPED] + 1, _READING_LIMIT)
            words[words_slot] = offset >> words[words_entry + 2]
            words_slot += words[_LENGTH]
            words_entry += _AXIS_WORDS
    return missing == 0


def _is_waiting(words: "Words") -> int:
    words[_NEXT] = words[_NEXT] + 1 if words[_NEXT] + 1 < words[_LENGTH] else 0
    wait = words[_WAIT] - 1
    words[_WAIT] = wait if wait else words[_HOP]
    return wait


def describe(words: "Naturals", axis: int, features: "Words") -> None:
    """An axis's four statistics. Means are rounded to nearest."""
    length = words[_LENGTH]
    start = words[_RING] + axis * length
    low = high = previous = words[start + length - 1]
    total = 0
    # The loop goes once round the ring, so it also counts the step from newest to oldest.
    travel = -abs(words[start + words[_NEXT]] - words[start + (words[_NEXT] + length - 1) % length])
    words_at = start
    words_end = start + length
    while words_at != words_end:
        value = words[words_at]
        total = total + value
        low = min(low, value)
        high = max(high, value)
        value = abs(previous - value)
        travel = travel + value
        previous = words[words_at]
        words_at += 1
    words[_TOTAL] = total
    mean = (total + (length >> 1)) // length
    distance = 0
    words_at = start
    while words_at != words_end:
        value = abs(words[words_at] - mean)
        distance = distance + value
        words_at += 1
    first = axis * words[_PER_AXIS]
    features[first] = mean - words[_BIAS]
    features[first + 1] = (distance + (length >> 1)) // length
    features[first + 2] = high - low
    features[first + 3] = (travel + ((length - 1) >> 1)) // (length - 1)
