"""Writes a model's file, a little at a time. docs/reference/formats.md gives the layout."""

import struct

from qceptron_core.files.crc import CRC_START, crc24
from qceptron_core.files.envelope import head_of
from qceptron_core.hints import Any, Iterator
from qceptron_core.model import Model

_VERSION = 2
_ITEMS_AT_ONCE = 48
# settings.SHAPE has them too, but a board need not keep that module to save a model.
_SHAPE = (
    "inputs outputs hidden independent bias input_bits input_frac weight_bits weight_frac "
    "error_frac"
)


class ModelFile:
    """Iterate over it for the file's pieces. The model must not change meanwhile."""

    def __init__(self, model: Model) -> None:
        self._model = model
        body = sum(map(len, _body(model)))
        self._head = head_of(_VERSION, body)
        self._size, crc = len(self._head) + body + 4, crc24(CRC_START, self._head, len(self._head))
        for piece in _body(model):
            crc = crc24(crc, piece, len(piece))
        self.stamp = struct.pack("<I", crc)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> "Iterator[bytes]":
        yield self._head
        yield from _body(self._model)
        yield self.stamp


def file_of(model: Model) -> ModelFile:
    return ModelFile(model)


def encode(model: Model) -> bytes:
    file = ModelFile(model)
    data, at = bytearray(len(file)), 0
    for piece in file:
        data[at : at + len(piece)] = piece
        at += len(piece)
    return bytes(data)


def _body(model: Model) -> "Iterator[bytes]":
    for tag, content in _sections(model):
        size = sum(map(len, _pieces(content)))
        if size:
            yield struct.pack("<I", len(tag)) + tag + struct.pack("<I", size)
            yield from _pieces(content)


def _sections(model: Model) -> "Iterator[tuple[bytes, Any]]":
    settings = model.settings
    yield b"rule", settings["rule"].encode()
    yield b"activation", settings["activation"].encode()
    yield b"shape", struct.pack("<10h", *[settings[name] for name in _SHAPE.split()])
    yield b"features", model.features
    yield b"targets", model.targets
    yield b"classes", model.classes
    yield b"mask", model.mask
    yield b"units", model.units
    yield b"state", model.state
    yield b"memory", model.memory
    yield b"profile", model.profile
    yield b"held", model.held if any(model.held) else b""
    yield b"untrimmed", model.untrimmed
    yield b"unit_names", tuple([text for pair in sorted(model.unit_names.items()) for text in pair])
    yield b"sample_rate", struct.pack("<f", model.sample_rate) if model.sample_rate else b""
    if model.window:
        yield b"window", _window_parts(model, model.window)


def _window_parts(model: Model, window: Any) -> "tuple[Any, ...]":
    if len(window.names) != len(model.features):
        raise ValueError("the model's window does not give %d features" % len(model.features))
    bands, scalings = window.bands if hasattr(window, "rings") else -1, b""
    for axis in range(len(window.axes) * (bands >= 0)):
        scalings += struct.pack("<2i", *window.scaling_of(axis))
    settings = struct.pack("<3i", window.length, window.hop, bands)
    return (settings, window.units, scalings) + tuple(window.axes)


def _pieces(content: Any) -> "Iterator[bytes]":
    """Of a tuple of parts, or of a buffer."""
    if isinstance(content, (tuple, list)):
        for part in content:
            data = part.encode() if isinstance(part, str) else part
            yield struct.pack("<I", len(data)) + data
    else:
        for at in range(0, len(content), _ITEMS_AT_ONCE):
            yield bytes(content[at : at + _ITEMS_AT_ONCE])
