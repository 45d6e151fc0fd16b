"""Writes a model's file, without copying its words. docs/reference/formats.md gives the layout."""

import struct
from array import array

from qceptron_core.files.crc import CRC_START, crc24
from qceptron_core.files.envelope import head_of
from qceptron_core.hints import Any, Iterator
from qceptron_core.model import Model
from qceptron_core.runtime import verdicts

_VERSION = 2
_AT_ONCE = 64
# settings.SHAPE has them too, but a board need not keep that module to save a model.
_SHAPE = (
    "curves follow persistence logit inputs outputs hidden independent bias input_bits input_frac "
    "weight_bits weight_frac error_frac"
)


class ModelFile:
    """Iterate over it for the file's parts: bytes, or views of the model's words.

    The model must not change meanwhile.
    """

    def __init__(self, model: Model) -> None:
        parts, body = [b""], 0
        for tag, content in _sections(model):
            own = _joined(content) if type(content) is tuple else [content]
            size = sum(map(_size_of, own))
            if size:
                parts += [struct.pack("<I", len(tag)) + tag + struct.pack("<I", size)] + own
                body += 8 + len(tag) + size
        parts[0], crc = head_of(_VERSION, body), CRC_START
        for part in parts:
            crc = _crc_of(crc, part)
        self.stamp = struct.pack("<I", crc)
        self._parts, self._size = parts + [self.stamp], len(parts[0]) + body + 4

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> "Iterator[Any]":
        return iter(self._parts)


def _size_of(part: Any) -> int:
    return 4 * len(part) if type(part) is memoryview else len(part)


def _crc_of(crc: int, part: Any) -> int:
    if verdicts.get("basics"):  # native code sees any buffer as bytes
        return crc24(crc, part, _size_of(part))
    for at in range(0, len(part), _AT_ONCE):
        piece = bytes(part[at : at + _AT_ONCE])
        crc = crc24(crc, piece, len(piece))
    return crc


def file_of(model: Model) -> ModelFile:
    return ModelFile(model)


def encode(model: Model) -> bytes:
    return b"".join([bytes(part) for part in ModelFile(model)])


def _sections(model: Model) -> "Iterator[tuple[bytes, Any]]":
    settings = model.settings
    yield b"rule", settings["rule"].encode()
    yield b"activation", settings["activation"].encode()
    shape = struct.pack("<4i10h", *[settings[name] for name in _SHAPE.split()])
    yield b"shape", shape[16:]
    yield b"extras", shape[:16] * any(shape[:16])
    yield b"features", model.features
    yield b"targets", model.targets
    yield b"classes", model.classes
    yield b"mask", model.mask
    yield b"units", model.units
    yield b"state", model.state
    yield b"memory", memoryview(model.memory)
    yield b"profile", memoryview(model.profile)
    yield b"held", bytes(model.held) if any(model.held) else b""
    yield b"untrimmed", model.untrimmed
    yield b"unit_names", tuple([text for pair in sorted(model.unit_names.items()) for text in pair])
    yield b"sample_rate", struct.pack("<f", model.sample_rate) if model.sample_rate else b""
    yield b"ranking", model.ranking
    if model.window:
        yield from _window_sections(model, model.window)


def _window_sections(model: Model, window: Any) -> "Iterator[tuple[bytes, Any]]":
    if len(window.names) != len(model.features):
        raise ValueError("the model's window does not give %d features" % len(model.features))
    bands, scalings = window.bands if hasattr(window, "rings") else -1, b""
    for axis in range(len(window.axes) * (bands >= 0)):
        scalings += struct.pack("<2i", *window.scaling_of(axis))
    settings = struct.pack("<3i", window.length, window.hop, bands)
    yield b"window", (settings, window.units, scalings) + tuple(window.axes)
    if bands >= 0:
        yield b"slices", memoryview(array("i", [window.slices] * (window.slices > 1)))
        yield b"combs", memoryview(array("i", window.combs))
        if window.pause:
            timing = array("i", (window.rest, window.lag, window.least, window.pause))
            yield b"trigger", memoryview(timing + window.levels)


def _joined(parts: "tuple[Any, ...]") -> "list[bytes]":
    """Each with its size in front, in a few pieces."""
    pieces, piece = [], bytearray()
    for part in parts:
        data = part.encode() if type(part) is str else part
        piece += struct.pack("<I", len(data))
        piece += data
        if len(piece) >= 4 * _AT_ONCE:
            pieces.append(bytes(piece))
            piece = bytearray()
    return pieces + [bytes(piece)]
