"""The buffers and numbers that a window works on."""

from qceptron_core.hints import Words
from qceptron_core.signals.intake import Intake

# The words of an axis's range.
RANGE_LOW, RANGE_SPAN, RANGE_SHIFT, RANGE_WORDS = 0, 1, 2, 3
# The statistics that start each axis's features.
MEAN, DEVIATION, RANGE, DIFFERENCE, STATISTICS = 0, 1, 2, 3, 4
# The words of a comb. Six places in the trace come first.
COMB_TEETH, COMB_THRESHOLD, COMB_CAP, COMB_WORDS = 6, 7, 8, 9
# A movement's readings so far, those that moved, the latest still ones, and if it gave its event.
AGE, MOVED, CALM, IS_TOLD, MOVEMENT_WORDS = 0, 1, 2, 3, 4
PATH_SEGMENTS, TURN_LAGS = 8, 5


class Rings(Intake):
    ranges: Words
    rings: Words  # each axis's latest readings, plus `limit` so that none is negative
    oldest: Words  # the place in each ring that the next reading takes
    axis_words: int  # an axis's statistics and bands. The shape follows those of the last axis.

    bands: int
    slices: int
    slice_length: int
    size_bits: int  # of the FFT
    log_offset: int
    sines: Words  # a quarter wave, with 15 fraction bits
    taper: Words  # for each reading: (its Hann weight << 12) | its place in `work`
    work: Words

    points: int  # in an axis's trace, or 0 if the window does not measure shape
    trace: Words  # a row for each axis, and one more for their motion
    comb_count: int
    comb_table: Words

    # An axis moves if it has changed by more than its level within `lag` readings. A movement has
    # `least` readings that move, and ends with `pause` that do not. With no trigger, that is 0.
    levels: Words
    lag: int
    least: int
    pause: int
    movement: Words
