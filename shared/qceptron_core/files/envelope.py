"""What no version of the model file changes: magic, version, size, CRC, and sized parts.

A file may be a memoryview, or anything that can be sliced like one, has a `read` for its bytes, and
yields them in pieces. So a board need never hold a file beside its model.
"""

import struct

from qceptron_core.files.crc import CRC_START, crc24
from qceptron_core.hints import Any, Iterator

_MAGIC = b"QCPT"
_HEAD = "<4sHI"
_HEAD_BYTES = 10
AT_ONCE = 256


def head_of(version: int, size: int) -> bytes:
    """For a body of this size."""
    return struct.pack(_HEAD, _MAGIC, version, _HEAD_BYTES + size + 4)


def verify(data: Any) -> "tuple[int, Any]":
    """The version and body of a file that is whole. Raises ValueError for any other."""
    data = data if hasattr(data, "read") else memoryview(data)
    head, end = read(data[:_HEAD_BYTES]), len(data) - 4
    if head[:4] != _MAGIC:
        raise ValueError("not a qceptron model")
    is_whole = end >= _HEAD_BYTES and struct.unpack(_HEAD, head)[2] == len(data)
    require(is_whole, "it is cut short or has grown")
    crc = CRC_START
    for piece in pieces(data[:end]):
        crc = crc24(crc, piece, len(piece))
    require(struct.pack("<I", crc) == read(data[end:]), "bad checksum")
    return struct.unpack(_HEAD, head)[1], data[_HEAD_BYTES:end]


def read(data: Any) -> bytes:
    whole: bytes = data.read() if hasattr(data, "read") else bytes(data)
    return whole


def pieces(data: Any) -> "Iterator[Any]":
    """Each must be used before the next is taken."""
    if hasattr(data, "read"):
        return iter(data)  # type: ignore[no-any-return]
    return (bytes(data[start : start + AT_ONCE]) for start in range(0, len(data), AT_ONCE))


def split(data: Any, count: int) -> "Iterator[Any]":
    """At most `count` parts."""
    start = 0
    while start < len(data):
        require(start + 4 <= len(data) and count, "bad section")
        end = start + 4 + struct.unpack("<I", read(data[start : start + 4]))[0]
        require(end <= len(data), "bad section")
        yield data[start + 4 : end]
        start, count = end, count - 1


def require(value: object, text: str) -> None:
    if not value:
        raise ValueError("damaged model: " + text)
