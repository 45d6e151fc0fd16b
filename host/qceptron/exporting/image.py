"""A model as a C agent sends and takes it: its file, with no size in its head and no CRC.

Every section that a firmware can change is always there, so that each byte has a fixed place.
"""

import struct
from collections.abc import Iterable, Iterator

from qceptron.translate.c import Place
from qceptron_core import Perceptron, layout
from qceptron_core.files import envelope
from qceptron_core.files.crc import CRC_START, crc24

Sections = dict[str, bytes]
# A place, and the first of its items that counts.
Piece = bytes | tuple[Place, int]

_HEAD_BYTES = len(envelope.head_of(0, 0))
_STATE = ("header", "clips", "scaling", "knots", "drift", "hidden_weights", "weights", "means")
# A model file has no `is_trimmed`, and leaves out the others while they say nothing.
CHANGING = ("memory", "profile", "held", "untrimmed", "is_trimmed")


def sections_in(image: bytes) -> Sections:
    """With the head under the tag ""."""
    parts = [bytes(part) for part in envelope.split(image[_HEAD_BYTES:], len(image))]
    return {"": image[:_HEAD_BYTES]} | dict(
        zip(map(bytes.decode, parts[::2]), parts[1::2], strict=True)
    )


def sections_of(model: Perceptron) -> Sections:
    sections = sections_in(model.to_bytes()[:-4])
    return sections | {"is_trimmed": struct.pack("<i", bool(model.untrimmed))}


def image_of(sections: Sections) -> bytes:
    return b"".join(_start_of(tag, len(data)) + data for tag, data in sections.items())


def file_of(sections: Sections) -> bytes:
    left_out = ("", "is_trimmed", *["untrimmed"] * (not any(sections.get("is_trimmed", b""))))
    body = image_of({tag: data for tag, data in sections.items() if tag not in left_out})
    data = envelope.head_of(int.from_bytes(sections[""][4:6], "little"), len(body)) + body
    return data + struct.pack("<I", crc24(CRC_START, data, len(data)))


def pieces_of(model: Perceptron, places: Iterable[Place]) -> list[Piece]:
    """The image in order, as bytes that never change and as members of `qc_t`."""
    pieces: list[Piece] = []
    for piece in _pieces(
        model, {place.name: place for place in places if place.owner in ("m", "")}
    ):
        if pieces and isinstance(piece, bytes) and isinstance(pieces[-1], bytes):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return pieces


def _pieces(model: Perceptron, places: dict[str, Place]) -> Iterator[Piece]:
    sections = sections_of(model)
    for tag, data in (sections | dict.fromkeys(sorted(CHANGING - sections.keys()), b"")).items():
        if tag == "state":
            yield _start_of(tag, len(data))
            for place in (places[name] for name in _STATE if name in places):
                yield (place, 0) if place.owner else bytes(place.items)
        elif tag in CHANGING and tag in places and places[tag].owner:
            # Firmware that has no code to fit a scaling must not be told to.
            is_fixed = tag == "profile" and not places["scaling"].owner
            first = (layout.OWN_SCALING + 1) * is_fixed
            yield _start_of(tag, len(bytes(places[tag].items))) + data[: 4 * first]
            yield places[tag], first
        elif data and tag not in ("memory", "held", "is_trimmed", "untrimmed"):
            yield _start_of(tag, len(data)) + data


def _start_of(tag: str, size: int) -> bytes:
    return (struct.pack("<I", len(tag)) + tag.encode() + struct.pack("<I", size)) * bool(tag)
