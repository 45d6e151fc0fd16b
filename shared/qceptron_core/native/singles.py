"""Arithmetic on the bits of 32-bit floats, with the very results of a board's own.

A board allocates each float that it works out, and most have no FPU. This runs only as native code,
so it uses all 32 bits of a word. A number below 2^-126 counts as 0.
"""

from qceptron_core.hints import Words
from qceptron_core.layout import READING_LIMIT

LEADING_BIT = 1 << 23
BIAS = 150  # a float is mantissa * 2^(exponent - BIAS)
HUGE = 230  # an exponent that is as good as infinite
BEYOND = READING_LIMIT + 1


def exponent_of(bits: int) -> int:
    return (bits >> 23) & 255


def size_of(bits: int) -> int:
    return (bits & (LEADING_BIT - 1)) | LEADING_BIT if exponent_of(bits) else 0


def mantissa_of(bits: int) -> int:
    size = size_of(bits)
    return -size if bits < 0 else size


def rounded(value: int, shift: int) -> int:
    """value / 2^shift to the nearest, and a tie to the even. The shift is from 1 to 30."""
    return (value + (1 << (shift - 1)) - 1 + ((value >> shift) & 1)) >> shift


def single(mantissa: int, exponent: int) -> int:
    """The float nearest to mantissa * 2^(exponent - BIAS), for a mantissa within ±2^30."""
    size = abs(mantissa)
    while size and not size >> 29:
        size <<= 1
        exponent -= 1
    if not size or exponent < -5:
        return 0
    return ((min(exponent + 5, HUGE) << 23) + rounded(size, 6)) | ((mantissa >> 31) << 31)


def over(bits: int, unit: int) -> int:
    """By long division, seven bits at a time. The unit is positive."""
    left, divisor, quotient = size_of(bits), size_of(unit), 0
    for _ in range(4):
        digit = (left << 7) // divisor
        left = (left << 7) - digit * divisor
        quotient = (quotient << 7) + digit
    quotient = (quotient << 1) | (left != 0)
    exponent = exponent_of(bits) - exponent_of(unit) + BIAS - 29
    return single(-quotient if bits < 0 else quotient, exponent)


def whole_part(bits: int, fraction_bits: int, fractions: Words, at: int) -> int:
    """Round to 0 or 16 fraction bits, and store those. Returns the rest, or else BEYOND."""
    mantissa, shift = mantissa_of(bits), BIAS - exponent_of(bits)
    fractions[at] = 0
    if shift <= 0:
        return mantissa << -shift if shift > -6 else BEYOND
    if shift > fraction_bits:
        mantissa = rounded(mantissa, min(shift - fraction_bits, 30))
        shift = fraction_bits
    fractions[at] = (mantissa << (16 - shift)) & 65535
    return mantissa >> shift
