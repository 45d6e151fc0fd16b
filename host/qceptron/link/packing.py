"""Packs rows into seven-bit symbols, each column as narrow as its values allow."""

from collections.abc import Iterator

import numpy as np

from qceptron.array_types import Words
from qceptron.link.channel import WINDOW_BYTES, Request
from qceptron_core.files.frames import PAYLOAD_SYMBOLS
from qceptron_core.files.symbols import OVERHEAD
from qceptron_device import protocol

# Frames this short fit the window four at a time, so a lost one is nearly always followed by
# another that shows the loss.
_SHARED_SYMBOLS = WINDOW_BYTES // protocol.KEPT_REPLIES - OVERHEAD


class RowPacker:
    """The host's side of the core's RowReader."""

    def __init__(self, rows: Words) -> None:
        """`rows` has every row that will be sent."""
        self._low, high = rows.min(axis=0), rows.max(axis=0)
        widths = np.array([int(span).bit_length() for span in high - self._low])
        self._column_of_bit = np.repeat(np.arange(len(widths)), widths)
        self._place_of_bit = np.concatenate([np.arange(width, dtype=np.int32) for width in widths])
        self.row_symbols = max(1, -(-int(widths.sum()) // 7))
        self.columns = np.column_stack([self._low, widths]).astype("<i4").tobytes()

    def requests(self, kind: int, rows: Words) -> Iterator[Request]:
        """Several narrow rows share a frame, and a wide one spans several."""
        size, symbols = self.row_symbols, self.pack(rows)
        if size <= PAYLOAD_SYMBOLS:
            step = size * min(protocol.ROWS_PER_FRAME, max(1, _SHARED_SYMBOLS // size))
            for start in range(0, len(symbols), step):
                yield kind, symbols[start : start + step]
            return
        for row in range(0, len(symbols), size):
            for start in range(row, row + size, PAYLOAD_SYMBOLS):
                end = min(start + PAYLOAD_SYMBOLS, row + size)
                yield (kind if end == row + size else protocol.PART), symbols[start:end]

    def pack(self, rows: Words) -> bytes:
        bits = np.zeros((len(rows), 7 * self.row_symbols), dtype=np.uint8)
        fields = (rows - self._low)[:, self._column_of_bit]
        bits[:, : fields.shape[1]] = fields >> self._place_of_bit & 1
        return np.packbits(bits.reshape(-1, 7), axis=1, bitorder="little").tobytes()
