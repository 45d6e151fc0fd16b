"""CRC-24 as OpenPGP defines it. CRC-32 would allocate on a board, and some boards lack it."""

from array import array

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Bytes

_POLYNOMIAL = const(0x1864CFB)
_INITIAL = const(0xB704CE)


def _table() -> "array[int]":
    """A CRC is linear, so each bit's remainder extends the entries before it."""
    table = array("i", bytes(4 * 256))
    remainder = 1 << 23
    for bit in range(8):
        remainder <<= 1
        if remainder >> 24:
            remainder ^= _POLYNOMIAL
        for byte in range(1 << bit):
            table[1 << bit | byte] = table[byte] ^ remainder
    return table


_REMAINDERS = _table()


def crc24(data: "Bytes", end: int, crc: int = _INITIAL) -> int:
    """The CRC of data[:end]. `crc` is that of any data before it."""
    table = _REMAINDERS
    for index in range(end):
        crc = (crc & 0xFFFF) << 8 ^ table[crc >> 16 ^ data[index]]
    return crc
