"""wire_portable.py for the viper emitter. viper.py says why nothing is indexed by a variable."""

import micropython
from micropython import const

_START = const(35)
_OVERHEAD = const(8)
_FRAME_BYTES = const(63)
_POLYNOMIAL = const(0x1864CFB)
_INITIAL = const(0xB704CE)


@micropython.viper
def crc24(data: ptr8, end: int) -> int:
    # Bit by bit: in native code that is quick enough, and it saves the table's 1 KB.
    end += int(data)
    remainder = _INITIAL
    while int(data) != end:
        remainder ^= data[0] << 16
        bits = 8
        while bits:
            remainder = remainder << 1 ^ (remainder >> 23) * _POLYNOMIAL
            bits -= 1
        data = ptr8(int(data) + 1)
    return remainder


@micropython.viper
def collect(frame: ptr8, data: ptr8, position: int, end: int) -> int:
    have = frame[_FRAME_BYTES]
    while position < end:
        byte = ptr8(int(data) + position)[0]
        position += 1
        if byte < 128:
            have = int(byte == _START)
        elif have:
            ptr8(int(frame) + have)[0] = byte
            have += 1
            size = frame[1] - 128 + _OVERHEAD
            if size > _FRAME_BYTES:
                have = 0
            elif have == size:
                break
    frame[_FRAME_BYTES] = have
    return position


@micropython.viper
def put(frame: ptr8, position: int, number: int):  # type: ignore[no-untyped-def]
    frame = ptr8(int(frame) + position)
    frame[0] = number | 128
    frame[1] = number >> 7 | 128
    frame[2] = number >> 14 | 128
    frame[3] = number >> 21 | 128


@micropython.viper
def get(frame: ptr8, position: int) -> int:
    frame = ptr8(int(frame) + position)
    high = (frame[3] & 127) << 7 | frame[2] & 127
    return (high << 7 | frame[1] & 127) << 7 | frame[0] & 127


@micropython.viper
def unpack(symbols: ptr8, position: int, columns: ptr32, row: ptr32, count: int):  # type: ignore[no-untyped-def]
    symbols = ptr8(int(symbols) + position)
    end = int(row) + (count << 2)
    pending = 0
    bits = 0
    while int(row) != end:
        width = columns[1]
        value = 0
        filled = 0
        while filled + bits < width:
            value |= pending << filled
            filled += bits
            pending = symbols[0] & 127
            bits = 7
            symbols = ptr8(int(symbols) + 1)
        width -= filled
        row[0] = columns[0] + (value | (pending & ((1 << width) - 1)) << filled)
        pending >>= width
        bits -= width
        columns = ptr32(int(columns) + 8)
        row = ptr32(int(row) + 4)
