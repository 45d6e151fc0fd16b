"""The arithmetic on the bits of floats gives what 32-bit floats give."""

import numpy as np

from qceptron_core.native import singles

RANDOM = np.random.default_rng(0)


def bits_of(number):
    return int(np.float32(number).view(np.int32))


def numbers(count):
    """Of any size, and many with few digits, whose results tie."""
    sizes = RANDOM.normal(size=count) * 10.0 ** RANDOM.uniform(-8, 9, count)
    short = RANDOM.integers(-4000, 4000, count) / RANDOM.choice([1, 2, 8, 20, 1000], count)
    return RANDOM.permutation(np.r_[sizes, short, 0].astype(np.float32))


def test_division():
    for first, second in zip(numbers(5000), numbers(5000), strict=True):
        unit = abs(second) or np.float32(0.1)
        assert singles.over(bits_of(first), bits_of(unit)) == bits_of(first / unit)


def test_whole_numbers_both_ways():
    for number in RANDOM.integers(-(2**29), 2**29, 3000) >> RANDOM.integers(0, 29, 3000):
        assert singles.single(int(number), singles.BIAS) == bits_of(number)
    for number in numbers(5000):
        for fraction_bits in (0, 16):
            whole = singles.whole_part(bits_of(number), fraction_bits, fraction := [None], 0)
            wanted = round(float(number) * 2**fraction_bits) << (16 - fraction_bits)
            assert [whole, *fraction] == list(divmod(wanted, 65536)) or (
                abs(number) >= 2**29 and whole == singles.BEYOND
            )
