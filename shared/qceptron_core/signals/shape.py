"""Features that tell a movement from its reverse. docs/design.md defines them.

Nothing branches on a reading, so the host can run this on whole columns of windows at once.
"""

from qceptron_core.hints import Words
from qceptron_core.integers import clamp
from qceptron_core.signals.bands import bit_length
from qceptron_core.signals.state import (
    COMB_CAP,
    COMB_TEETH,
    COMB_THRESHOLD,
    COMB_WORDS,
    DEVIATION,
    MEAN,
    PATH_SEGMENTS,
    TURN_LAGS,
    Rings,
)


def measure_shape(window: Rings) -> None:
    """Follows the statistics, which it reads. The path comes last, as it spoils the trace."""
    axes, features = window.axis_count, window.features
    for axis in range(axes):
        draw_trace(window, axis)
    at = axes * (window.axis_words + PATH_SEGMENTS)
    for first in range(axes):
        for second in range(first + 1, min(axes, first - first % 3 + 3)):
            for turn in range(TURN_LAGS):
                features[at] = turning(window, first, second, turn - 2)
                at += 1
    for comb in range(window.comb_count):
        features[at + comb] = combed(window.trace, window.comb_table, comb * COMB_WORDS)
    follow_path(window, axes * window.axis_words)


def draw_trace(window: Rings, axis: int) -> None:
    """Block means about the mean, up to ±1,024. 128 is the axis's deviation plus its triple's."""
    features, length, points = window.features, window.length, window.points
    first = axis - axis % 3
    end, scale = min(first + 3, window.axis_count), 0
    for other in range(first, end):
        scale = scale + features[other * window.axis_words + DEVIATION]
    size = (length + points - 1) // points
    scale = (scale // (end - first) + features[axis * window.axis_words + DEVIATION] + 1) * size
    down = bit_length(scale >> 12)
    reach = (scale >> down) << 3
    multiplier = (1 << 29) // reach
    centre = (features[axis * window.axis_words + MEAN] + window.limit) * size
    stride = ((length - size) << 12) // (points - 1)
    for point in range(points):
        start, total = window.oldest[0] + ((point * stride) >> 12), -centre
        for place in range(start, start + size):
            total = total + window.rings[axis * length + place - (place >= length) * length]
        total = clamp(total >> down, -reach, reach)
        window.trace[axis * points + point] = (total * multiplier) >> 19


def turning(window: Rings, first: int, second: int, steps: int) -> int:
    """The sum of one axis times another, so many sixteenths of the window later."""
    trace, points, total = window.trace, window.points, 0
    lag = steps * max(1, points >> 4)
    apart = (second - first) * points + lag
    for at in range(first * points + max(0, -lag), (first + 1) * points - max(0, lag)):
        total = total + trace[at] * trace[at + apart]
    return total >> 7


def combed(trace: Words, table: Words, comb: int) -> int:
    """How often, or by how much, a - b + c - d + e - f exceeds a threshold along the trace."""
    a, b, c = table[comb], table[comb + 1], table[comb + 2]
    d, e, f = table[comb + 3], table[comb + 4], table[comb + 5]
    threshold, cap, total = table[comb + COMB_THRESHOLD], table[comb + COMB_CAP], 0
    for at in range(table[comb + COMB_TEETH]):
        value = trace[a + at] - trace[b + at] + trace[c + at] - trace[d + at] + trace[e + at]
        total = total + clamp(value - trace[f + at] - threshold, 0, cap)
    return total


def follow_path(window: Rings, first: int) -> None:
    """Segment means, over two spreads either side of the centre of the motion."""
    trace, points = window.trace, window.points
    motions = window.axis_count * points
    total, moment = 0, 0
    for point in range(1, points):
        motion = 0
        for axis in range(window.axis_count):
            motion = motion + abs(trace[axis * points + point] - trace[axis * points + point - 1])
        trace[motions + point] = motion
        total, moment = total + motion, moment + motion * point
    # These have three fraction bits.
    centre, spread = moment // ((total >> 3) + 1), 0
    for point in range(1, points):
        spread = spread + trace[motions + point] * abs(point - ((centre + 4) >> 3))
    spread = spread // ((total >> 3) + 1)
    # Each point becomes the sum of all before it.
    total = 0
    for at in range(motions + 1):
        after = total + trace[at]
        trace[at], total = total, after
    for segment in range(PATH_SEGMENTS):
        edge = 2 * centre + (segment - 4) * spread
        start = clamp(edge >> 4, 0, points - 1)
        end = clamp((edge + spread) >> 4, start + 1, points)
        for axis in range(window.axis_count):
            total = trace[axis * points + end] - trace[axis * points + start]
            window.features[first + axis * PATH_SEGMENTS + segment] = total // (end - start)
