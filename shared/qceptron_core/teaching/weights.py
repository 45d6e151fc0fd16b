"""For code that sets weights directly: shifts that saturate, and allocate nothing."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.perceptron import Perceptron

_WORD_LIMIT = const(536870911)


def shifted(value: int, bits: int, limit: int) -> int:
    """value * 2^bits, rounded down, and held within ±limit."""
    if bits < 0:
        value >>= -bits if bits > -30 else 30
        bits = 0
    most = limit >> bits if bits < 30 else 0
    if -most <= value <= most:
        return value and value << bits
    return limit if value > 0 else -limit


def fitted(model: "Perceptron", word: int, bits: int) -> int:
    """word * 2^bits as a weight of this model, which may have a short word length."""
    spare: int = 30 - model.settings["weight_bits"]
    return shifted(word, bits - spare, _WORD_LIMIT >> spare) << spare


def bits_of_terms(model: "Perceptron") -> int:
    bits = 0
    while len(model._row) > 1 << bits:
        bits += 1
    return bits
