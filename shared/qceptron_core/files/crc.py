"""CRC-24 as OpenPGP defines it. CRC-32 would allocate on a board, and some boards lack it."""

from array import array

from qceptron_core.hints import Bytes

CRC_START = 0xB704CE
# The remainder of each four bits by the polynomial 0x1864CFB. A table of bytes would take 1 KB.
REMAINDERS = array("i", (
    0x000000, 0x864CFB, 0x8AD50D, 0x0C99F6, 0x93E6E1, 0x15AA1A, 0x1933EC, 0x9F7F17,
    0xA18139, 0x27CDC2, 0x2B5434, 0xAD18CF, 0x3267D8, 0xB42B23, 0xB8B2D5, 0x3EFE2E,
))  # fmt: skip


def crc24(crc: int, data: Bytes, end: int) -> int:
    """The CRC of data[:end], given that of all that came before it."""
    remainders = REMAINDERS
    for at in range(end):
        crc ^= data[at] << 16
        crc = ((crc & 0xFFFFF) << 4) ^ remainders[crc >> 20]
        crc = ((crc & 0xFFFFF) << 4) ^ remainders[crc >> 20]
    return crc
