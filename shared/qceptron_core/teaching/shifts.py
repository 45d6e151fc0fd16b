"""Shifts that saturate, for code that sets weights and profiles directly."""

from qceptron_core.layout import WORD_LIMIT


def shifted(value: int, bits: int, limit: int) -> int:
    """value * 2^bits, rounded down, and held within ±limit."""
    if bits < 0:
        value >>= -bits if bits > -30 else 30
        bits = 0
    most = limit >> bits if bits < 30 else 0
    if value < -most or value > most:
        return limit if value > 0 else -limit
    return value << bits if value else 0


def as_weight(word: int, bits: int, spare_bits: int) -> int:
    """word * 2^bits as a weight, whose low `spare_bits` are 0."""
    return shifted(word, bits - spare_bits, WORD_LIMIT >> spare_bits) << spare_bits
