"""The frame codec's loops in plain Python. frames.py describes a frame."""

from qceptron_core.files import crc
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Bytes, Words

_START = const(35)
_OVERHEAD = const(8)
_FRAME_BYTES = const(63)

crc24 = crc.crc24


def collect(frame: bytearray, data: "Bytes", position: int, end: int) -> int:
    """Gather a frame from data[position:end], and return how far that got.

    The byte after the frame's room counts what has been gathered. Any byte without its top bit
    ends a frame early.
    """
    have = frame[_FRAME_BYTES]
    while position < end:
        byte = data[position]
        position += 1
        if byte < 128:
            have = 1 if byte == _START else 0
        elif have:
            frame[have] = byte
            have += 1
            size = frame[1] - 128 + _OVERHEAD
            if size > _FRAME_BYTES:
                have = 0
            elif have == size:
                break
    frame[_FRAME_BYTES] = have
    return position


def put(frame: bytearray, position: int, number: int) -> None:
    """Write a number's low 28 bits as four symbols, lowest first."""
    for index in range(position, position + 4):
        frame[index] = number & 127 | 128
        number >>= 7


def get(frame: "Bytes", position: int) -> int:
    high = (frame[position + 3] & 127) << 7 | frame[position + 2] & 127
    return (high << 7 | frame[position + 1] & 127) << 7 | frame[position] & 127


def unpack(symbols: "Bytes", position: int, columns: "Words", row: "Words", count: int) -> None:
    """Fill a row from bit fields, lowest bit first. `columns` has a low and a width for each."""
    pending = bits = 0
    for column in range(count):
        width = columns[2 * column + 1]
        value = filled = 0
        while filled + bits < width:
            value |= pending << filled
            filled += bits
            pending, bits = symbols[position] & 127, 7
            position += 1
        width -= filled
        row[column] = columns[2 * column] + (value | (pending & ((1 << width) - 1)) << filled)
        pending >>= width
        bits -= width
