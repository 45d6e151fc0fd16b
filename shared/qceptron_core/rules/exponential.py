"""Exponential and sigmoid in integers.

Each takes a number with `frac` >= 0 fraction bits. Results have 14, so 16384 is 1.
"""

from array import array

from qceptron_core.runtime import const

_UNITY = const(16384)
_LOG2_E = const(23637)  # 14 fraction bits
_FAR = const(11)  # exp(-11) rounds to nothing, and 11 * 2^12 * _LOG2_E is still a small int

# 2^(15 - i / 32)
POWERS = array("H", (
    32768, 32066, 31379, 30706, 30048, 29405, 28774, 28158, 27554, 26964, 26386,
    25821, 25268, 24726, 24196, 23678, 23170, 22674, 22188, 21713, 21247, 20792,
    20347, 19911, 19484, 19066, 18658, 18258, 17867, 17484, 17109, 16743, 16384,
))  # fmt: skip


def decay(distance: int, frac: int) -> int:
    """exp(-distance) for distance >= 0, with 15 fraction bits, within 0.00025."""
    if distance >> frac >= _FAR:
        return 0
    distance = ((distance >> (frac - 13)) + 1) >> 1 if frac > 12 else distance << (12 - frac)
    halvings = distance * _LOG2_E >> 10
    index = halvings >> 11 & 31
    power = POWERS[index]
    power -= (power - POWERS[index + 1]) * (halvings & 2047) >> 11
    return ((power << 1 >> (halvings >> 16)) + 1) >> 1


def sigmoid(net: int, frac: int) -> int:
    """1 / (1 + exp(-net)), within 0.000125."""
    return sigmoid_from(decay(abs(net), frac), net)


def sigmoid_from(small: int, net: int) -> int:
    """The same, given exp(-|net|)."""
    whole = 2 * _UNITY + small
    upper = ((1 << 29) + (whole >> 1)) // whole
    return upper if net >= 0 else _UNITY - upper
