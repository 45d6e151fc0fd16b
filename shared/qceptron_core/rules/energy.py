"""What the rules that divide by the sample's energy |x|^2 have in common."""

from qceptron_core.runtime import const

_BIG = const(268435456)


def ratio(numerator: int, denominator: int, shift: int) -> int:
    """numerator * 2^shift / denominator, for positive small ints, capped at 2^28.

    It is within half a step plus 1 part in 4,000.
    """
    while numerator < _BIG:
        numerator <<= 1
        shift -= 1
    while denominator >= 32768:
        denominator >>= 1
        shift -= 1
    quotient = numerator // denominator
    if shift < 0:
        halves = quotient >> min(-shift - 1, 30)
        return min((halves >> 1) + (halves & 1), _BIG)
    return _BIG if shift > 28 or quotient > _BIG >> shift else quotient << shift
