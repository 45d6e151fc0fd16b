"""The loops over a model's state or a row, in plain Python. Few models need them in RAM."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_CHECKSUM_PRIME = const(16777213)


def blend(arena: "Words", weights: int, count: int, shift: int) -> None:
    """Move the `count` words after the weights 1 / 2^(shift + 1) of the way to them, rounded."""
    for index in range(weights + count, weights + 2 * count):
        arena[index] += (((arena[index - count] - arena[index]) >> shift) + 1) >> 1


def checksum(arena: "Words", start: int, end: int) -> int:
    """A polynomial hash of words, modulo a 24-bit prime: any one wrong bit shows."""
    total = 0
    for index in range(start, end):
        total = (total * 31 + arena[index] % _CHECKSUM_PRIME) % _CHECKSUM_PRIME
    return total


def copy_row(row: "Words", rows: "Words", start: int, width: int) -> None:
    for index in range(width):
        row[index] = rows[start + index]
