"""How a step keeps its numbers in range, and rounds them without a bias."""

from qceptron_core.hints import Words
from qceptron_core.integers import count
from qceptron_core.layout import DITHER, SATURATED, WORD_LIMIT

DITHER_STEP = 331804471  # 2^29 over the golden ratio


def saturated(header: Words, value: int, limit: int) -> int:
    """The value held within ±limit. Each time that changes it is counted."""
    if value < -limit or value > limit:
        count(header, SATURATED)
        return limit if value > 0 else -limit
    return value


def dither(header: Words, bits: int) -> int:
    """A pseudo-random number of this many bits, to add before those bits are dropped."""
    state = (header[DITHER] + DITHER_STEP) & WORD_LIMIT
    header[DITHER] = state
    return state >> (29 - bits)
