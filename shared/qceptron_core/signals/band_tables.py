"""The tables that a window's band energies need. They are made from integers, so that every
runtime gets the same ones."""

from array import array

from qceptron_core.hints import Any, Iterator

_FRAC = 60


def most_bands(length: int) -> int:
    """One for each bin. The taper would leave only one reading of two."""
    return 1 << (_size_bits(length) - 1) if length > 2 else 0


def _size_bits(length: int) -> int:
    """The FFT's size is the least power of two that holds a window."""
    bits = 0
    while (1 << bits) < length:
        bits += 1
    return bits


def tables_for(length: int, bands: int) -> "dict[str, Any]":
    """The fields of a window that its bands need, for slices of this length."""
    if not 1 <= bands <= most_bands(length):
        raise ValueError("a window of %d has 0 to %d bands" % (length, most_bands(length)))
    bits = _size_bits(length)
    quarter = 1 << (bits - 2)
    sines, taper = array("i", range(quarter + 1)), array("i", range(length))
    for turn, cosine in zip(range(quarter + 1), _cosines(1 << bits)):
        sines[quarter - turn] = ((cosine >> (_FRAC - 16)) + 1) >> 1
    place = 0
    for age, cosine in zip(range(length), _cosines(length)):
        hann = ((((1 << _FRAC) - cosine) >> (_FRAC - 15)) + 1) >> 1
        taper[age] = (hann << 12) | place | (age & 1)
        if age & 1:  # the next pair's place is one more, counting from the highest bit down
            bit = 1 << (bits - 1)
            while place & bit:
                place, bit = place ^ bit, bit >> 1
            place |= bit
    # A feature is log2(2^12 * 16 * energy / (3 * length * size)). `log_energy` is the logarithm of
    # 2^-11 of the energy of half the signal.
    offset = ((12 + 4 + 11 + 2 - bits) << 14) - _log2(3 * length)
    work = array("i", range((1 << bits) + 2))
    return {
        "slice_length": length,
        "size_bits": bits,
        "log_offset": offset,
        "sines": sines,
        "taper": taper,
        "work": work,
    }


def _cosines(period: int) -> "Iterator[int]":
    """cos(2 pi k / period) for k = 0, 1..., with _FRAC fraction bits."""
    one = 1 << _FRAC
    angle = 6283185307179586477 * one // (period * 10**18)
    first = term = one
    for order in range(2, 34, 2):
        term = -((term * angle * angle) >> (2 * _FRAC)) // (order * (order - 1))
        first += term
    before, cosine = first, one
    while True:
        yield cosine
        before, cosine = cosine, ((first * cosine) >> (_FRAC - 1)) - before


def _log2(value: int) -> int:
    """With 14 fraction bits: squaring a number doubles its logarithm."""
    logarithm, value = 0, value << 32
    for _ in range(15):
        logarithm <<= 1
        while value >> 33:
            logarithm, value = logarithm + 1, value >> 1
        value = (value * value) >> 32
    return logarithm
