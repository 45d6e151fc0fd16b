"""The frame codec that host and board share: bytes in, frames out, and no I/O.

A frame is `#` and then symbols: payload size, kind, sequence number, the payload, and four of
CRC. A symbol is seven bits in a byte whose top bit is set. So a frame has no control character
and no line end, and to a REPL it is a comment.
"""

from array import array

from qceptron_core.files.crc import CRC_START, crc24
from qceptron_core.files.symbols import (
    FRAME_BYTES,
    OVERHEAD,
    START,
    collect,
    get_number,
    put_number,
    unpack,
)
from qceptron_core.hints import Bytes

PAYLOAD_SYMBOLS = FRAME_BYTES - OVERHEAD
_PAYLOAD = 4
_BYTE_TYPES = (bytes, bytearray)


class Frame:
    """One frame's room, reused. A number takes four symbols and holds 28 bits."""

    def __init__(self) -> None:
        self._bytes = bytearray(FRAME_BYTES + 1)
        self._bytes[0] = START
        self.kind = self.sequence = self.size = 0

    def add_number(self, number: int) -> None:
        self._require(self.size + 4)
        put_number(self._bytes, _PAYLOAD + self.size, number)
        self.size += 4

    def add_symbols(self, symbols: Bytes) -> None:
        """Append the low seven bits of each byte."""
        self._require(self.size + len(symbols))
        for symbol in symbols:
            self._bytes[_PAYLOAD + self.size] = symbol | 128
            self.size += 1

    def seal(self) -> bytearray:
        """Finish the frame. The first `size + OVERHEAD` bytes of the result go on the line."""
        self._require(self.size)
        data, end = self._bytes, _PAYLOAD + self.size
        data[1], data[2], data[3] = self.size | 128, self.kind | 128, self.sequence | 128
        put_number(data, end, crc24(CRC_START, data, end))
        return data

    def number(self, index: int) -> int:
        if not 0 <= index < min(self.size, PAYLOAD_SYMBOLS) >> 2:
            raise ValueError("the frame has no number %d" % index)
        return get_number(self._bytes, _PAYLOAD + 4 * index)

    def symbols(self) -> memoryview:
        """The payload, top bits still set."""
        return memoryview(self._bytes)[_PAYLOAD : _PAYLOAD + self.size]

    def text(self, start: int = 0) -> str:
        return str(bytes(symbol & 127 for symbol in self.symbols()[start:]), "utf-8")

    def _require(self, size: int) -> None:
        if not 0 <= self.size <= size <= PAYLOAD_SYMBOLS:
            raise ValueError("a frame holds %d symbols, not %d" % (PAYLOAD_SYMBOLS, size))


class Receiver(Frame):
    """Finds frames in a stream, skipping whatever else is there."""

    def __init__(self) -> None:
        super().__init__()
        self.ready = False

    def needed(self) -> int:
        """The fewest bytes that could complete a frame, so a blocking read may ask for as many."""
        have = self._bytes[FRAME_BYTES]
        return OVERHEAD - have + (self._bytes[1] & 127 if have > 1 else 0)

    def feed(self, data: Bytes, position: int, end: int) -> int:
        """Take in data[position:end] up to the end of a frame, and return where that stopped.

        `ready` then says whether this object holds a sound frame.
        """
        if not isinstance(data, _BYTE_TYPES) or not 0 <= position <= end <= len(data):
            raise ValueError("feed takes a range of a bytes or bytearray")
        frame = self._bytes
        stop = collect(frame, data, position, end)
        self.ready = False
        if not self.needed():
            frame[FRAME_BYTES] = 0
            self.size, self.kind, self.sequence = frame[1] & 127, frame[2] & 127, frame[3] & 127
            end = _PAYLOAD + self.size
            self.ready = get_number(frame, end) == crc24(CRC_START, frame, end)
        return stop


class RowReader:
    """Unpacks rows that are sent as bit fields: for each column, its value less its lowest."""

    def __init__(self, columns: Bytes) -> None:
        """`columns` has two 32-bit words for each: the lowest value, and the width in bits."""
        if len(columns) % 8:
            raise ValueError("bad columns")
        self._columns = table = array("i", bytes(columns))
        self._row = array("i", bytes(2 * len(table)))
        self.row = memoryview(self._row)
        bits = 0
        for index in range(0, len(table), 2):
            if not (abs(table[index]) <= 1 << 29 and 0 <= table[index + 1] <= 30):
                raise ValueError("bad columns")
            bits += table[index + 1]
        self.size = self._size = max(1, (bits + 6) // 7)

    def read(self, source: "Frame | bytearray", start: int) -> None:
        """Fill `row` from the `size` symbols at `start` of a frame's payload or a bytearray."""
        if isinstance(source, Frame):
            source, start = source._bytes, start + _PAYLOAD
        if not isinstance(source, bytearray) or not 0 <= start <= len(source) - self._size:
            raise ValueError("the row is cut short")
        unpack(source, start, self._columns, self._row, len(self._row))
