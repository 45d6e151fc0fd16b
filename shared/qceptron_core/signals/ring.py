"""A window's readings, and their statistics.

`describe` never branches on a reading, so the host can run it on whole columns of windows at once.
"""

from qceptron_core.hints import Words
from qceptron_core.signals.bands import measure
from qceptron_core.signals.intake import count_a_clip
from qceptron_core.signals.shape import measure_shape
from qceptron_core.signals.state import (
    DEVIATION,
    DIFFERENCE,
    MEAN,
    RANGE,
    RANGE_LOW,
    RANGE_SHIFT,
    RANGE_SPAN,
    RANGE_WORDS,
    Rings,
)
from qceptron_core.signals.trigger import is_event


def push(window: Rings, reading: Words) -> bool:
    """Take a whole reading for each axis. True means that `features` now holds a new sample."""
    place = window.oldest[0]
    for axis in range(window.axis_count):
        entry = axis * RANGE_WORDS
        value, low = reading[axis], window.ranges[entry + RANGE_LOW]
        high = low + window.ranges[entry + RANGE_SPAN]
        if value < low or value > high:
            value = low if value < low else high
            count_a_clip(window)
        window.rings[axis * window.length + place] = (value - low) >> window.ranges[
            entry + RANGE_SHIFT
        ]
    window.oldest[0] = place + 1 if place + 1 < window.length else 0
    if window.pause:
        if not is_event(window, place):
            return False
    elif window.wait[0] > 1:
        window.wait[0] -= 1
        return False
    else:
        window.wait[0] = window.hop
    for axis in range(window.axis_count):
        total = describe(window, axis)
        if window.bands:
            measure(window, axis, total)
    if window.points:
        measure_shape(window)
    return True


def describe(window: Rings, axis: int) -> int:
    """An axis's four statistics, with means rounded to nearest. Returns the sum of its ring."""
    rings, length, oldest = window.rings, window.length, window.oldest[0]
    start = axis * length
    previous = rings[start + length - 1]
    low, high, total = previous, previous, 0
    # The loop goes once round the ring, so it also counts the step from newest to oldest.
    travel = -abs(rings[start + oldest] - rings[start + (oldest + length - 1) % length])
    for at in range(start, start + length):
        value = rings[at]
        total = total + value
        low, high = min(low, value), max(high, value)
        travel = travel + abs(previous - value)
        previous = value
    mean = (total + (length >> 1)) // length
    distance = 0
    for at in range(start, start + length):
        distance = distance + abs(rings[at] - mean)
    features, first = window.features, axis * window.axis_words
    features[first + MEAN] = mean - window.limit
    features[first + DEVIATION] = (distance + (length >> 1)) // length
    features[first + RANGE] = high - low
    features[first + DIFFERENCE] = (travel + ((length - 1) >> 1)) // (length - 1)
    return total
