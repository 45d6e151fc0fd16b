"""The buffers and numbers that a window works on."""

from qceptron_core.hints import Words
from qceptron_core.signals.intake import Intake

# The words of an axis's range.
RANGE_LOW, RANGE_SPAN, RANGE_SHIFT, RANGE_WORDS = 0, 1, 2, 3
# The statistics that start each axis's features.
MEAN, DEVIATION, RANGE, DIFFERENCE, STATISTICS = 0, 1, 2, 3, 4


class Rings(Intake):
    ranges: Words
    rings: Words  # each axis's latest readings, plus `limit` so that none is negative
    oldest: Words  # the place in each ring that the next reading takes

    bands: int
    size_bits: int  # of the FFT
    log_offset: int
    sines: Words  # a quarter wave, with 15 fraction bits
    taper: Words  # for each reading: (its Hann weight << 12) | its place in `work`
    work: Words
