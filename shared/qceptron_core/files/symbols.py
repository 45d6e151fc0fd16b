"""The frame codec's loops. frames.py describes a frame."""

from qceptron_core.hints import Bytes, Words

START = 35  # "#"
OVERHEAD = 8
# Under 64 bytes, as some USB consoles stall on a full packet, and two must fit in 127.
FRAME_BYTES = 63


def collect(frame: bytearray, data: Bytes, position: int, end: int) -> int:
    """Gather a frame from data[position:end], and return how far that got.

    The byte after the frame's room counts what has been gathered. Any byte without its top bit
    ends a frame early.
    """
    have = frame[FRAME_BYTES]
    while position < end:
        byte = data[position]
        position += 1
        if byte < 128:
            have = 1 if byte == START else 0
        elif have:
            frame[have] = byte
            have += 1
            size = frame[1] - 128 + OVERHEAD
            if size > FRAME_BYTES:
                have = 0
            elif have == size:
                break
    frame[FRAME_BYTES] = have
    return position


def put_number(frame: bytearray, position: int, number: int) -> None:
    """Write a number's low 28 bits as four symbols, lowest first."""
    for at in range(position, position + 4):
        frame[at] = (number & 127) | 128
        number >>= 7


def get_number(frame: Bytes, position: int) -> int:
    high = ((frame[position + 3] & 127) << 7) | (frame[position + 2] & 127)
    return (((high << 7) | (frame[position + 1] & 127)) << 7) | (frame[position] & 127)


def unpack(symbols: Bytes, position: int, columns: Words, row: Words, length: int) -> None:
    """Fill a row from bit fields, lowest bit first. `columns` has a low and a width for each."""
    pending, bits = 0, 0
    for column in range(length):
        width = columns[2 * column + 1]
        value, filled = 0, 0
        while filled + bits < width:
            value |= pending << filled
            filled += bits
            pending, bits = symbols[position] & 127, 7
            position += 1
        width -= filled
        row[column] = columns[2 * column] + (value | ((pending & ((1 << width) - 1)) << filled))
        pending >>= width
        bits -= width
