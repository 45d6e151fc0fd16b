"""The integer subset, in which everything that is done for a sample is written.

Such code runs as it is, and the host translates it to viper and to C. CONTRIBUTING.md gives its
rules. In short: a function works on ints and on the buffers of a record, and allocates nothing.
"""

from qceptron_core import runtime
from qceptron_core.hints import Any, Words
from qceptron_core.layout import WORD_LIMIT

CHECKSUM_PRIME = 16777213  # 2^24 - 3
# A number of up to 255 bits. A board allocates it, so it is only for what is seldom done.
Big = int


class Record:
    """Named buffers and numbers, which a subclass declares by annotations."""

    def __init__(self, names: "tuple[str, ...]" = (), given: Any = None, **fields: Any) -> None:
        """The built copy gives the fields as a dictionary, which takes less of a board's stack."""
        for name, value in (given or fields).items():
            setattr(self, name, value)
        runtime.link(self, names)


def clamp(value: int, low: int, high: int) -> int:
    return low if value < low else high if value > high else value


def count(counters: Words, at: int) -> None:
    """A counter stops at its limit."""
    if counters[at] < WORD_LIMIT:
        counters[at] += 1


def copy(into: Words, source: Words, first: int, length: int) -> None:
    for at in range(length):
        into[at] = source[first + at]


def copy_within(into: Words, values: Words, length: int, low: int, high: int) -> bool:
    """False if one is out of range."""
    for at in range(length):
        if values[at] < low or values[at] > high:
            return False
        into[at] = values[at]
    return True


def mix(total: int, word: int) -> int:
    """Take a word into a hash of 24 bits, in which any one wrong bit shows."""
    return (total * 31 + word % CHECKSUM_PRIME) % CHECKSUM_PRIME


def checksum(words: Words, length: int) -> int:
    total = 0
    for at in range(length):
        # This is `mix`, whose call would double the time.
        total = (total * 31 + words[at] % CHECKSUM_PRIME) % CHECKSUM_PRIME
    return total
