"""Turns a file of format 1 into today's sections. Loaded only when such a file is met."""

import struct

from qceptron_core.files.envelope import require, split
from qceptron_core.hints import Bytes

# Format 1 numbers these, and has its sections in this order with no tags.
_RULES = (b"perceptron", b"lms", b"margin", b"averaged", b"pa", b"logistic", b"nlms")
_ACTIVATIONS = (b"linear", b"sigmoid", b"tanh")
_ORDER = ("shape", "features", "targets", "classes", "mask", "units", "table", "state", "memory")
_OLD_HEADER_BYTES = 60


def sections_of(body: memoryview) -> "dict[str, Bytes]":
    parts = list(split(body, len(_ORDER)))
    require(len(parts) == len(_ORDER) and len(parts[0]) == 24, "a section is missing")
    sections: dict[str, Bytes] = dict(zip(_ORDER, parts))
    rule, activation = struct.unpack_from("<2H", parts[0])
    require(rule < len(_RULES) and activation < len(_ACTIVATIONS), "unknown rule")
    sections.update(rule=_RULES[rule], activation=_ACTIVATIONS[activation], shape=parts[0][4:])

    # The header has gained a word, which starts at 0, and the scaling now follows the clip counts.
    table, old = sections.pop("table"), sections["state"]
    clips_end = _OLD_HEADER_BYTES + len(table) // 5
    state = bytearray(len(old) + 4 + len(table))
    at = 0
    for part in (
        old[:_OLD_HEADER_BYTES], bytes(4), old[_OLD_HEADER_BYTES:clips_end], table, old[clips_end:]
    ):  # fmt: skip
        state[at : at + len(part)] = part
        at += len(part)
    sections["state"] = state
    return sections
