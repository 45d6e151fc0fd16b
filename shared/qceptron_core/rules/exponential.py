"""The exponential, and the curves that are made from it.

Each takes a number with `frac` >= 0 fraction bits.
"""

from array import array

from qceptron_core.layout import UNITY

LOG2_E = 23637  # with 14 fraction bits
FAR = 11  # exp(-11) rounds to nothing, and 11 * 2^12 * LOG2_E is within 2^30

# 2^(15 - i / 32)
POWERS = array("i", (
    32768, 32066, 31379, 30706, 30048, 29405, 28774, 28158, 27554, 26964, 26386,
    25821, 25268, 24726, 24196, 23678, 23170, 22674, 22188, 21713, 21247, 20792,
    20347, 19911, 19484, 19066, 18658, 18258, 17867, 17484, 17109, 16743, 16384,
))  # fmt: skip


def decay(distance: int, frac: int) -> int:
    """exp(-distance) for distance >= 0, with 15 fraction bits, within 0.00025."""
    # It is brought to 12 fraction bits, and is then a whole power of two times one from the table.
    if frac > 12:
        distance >>= frac - 13 if frac < 44 else 31
        if distance >= (FAR << 13):
            return 0
        distance = (distance + 1) >> 1
    elif (distance >> frac) >= FAR:
        return 0
    else:
        distance <<= 12 - frac
    halvings = (distance * LOG2_E) >> 10
    index = (halvings >> 11) & 31
    power = POWERS[index]
    power -= ((power - POWERS[index + 1]) * (halvings & 2047)) >> 11
    return (((power * 2) >> (halvings >> 16)) + 1) >> 1


def sigmoid(net: int, frac: int) -> int:
    """1 / (1 + exp(-net)), with 14 fraction bits, within 0.000125."""
    total = 2 * UNITY + decay(abs(net), frac)
    upper = (2 * UNITY * UNITY + (total >> 1)) // total
    return upper if net >= 0 else UNITY - upper


def tanh(net: int, frac: int) -> int:
    """With 14 fraction bits, within 0.0002."""
    small = decay(abs(net) if frac else min(abs(net), FAR) * 2, max(frac - 1, 0))
    total = 2 * UNITY + small
    size = ((2 * UNITY - small) * UNITY + (total >> 1)) // total
    return size if net >= 0 else -size
