"""Known-answer tests that a kernel must pass before it is used.

They catch a port or a compiler that gets native code wrong. The answers are the portable
kernels', so those need not be in RAM to compare with.
"""

import sys
from array import array

from qceptron_core.runtime import const, load, unload, verdicts

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_FIRST_ARM = const(3)
_LAST_ARM = const(8)

_STEP_ANSWER = const(3090869)
_STATE_ANSWER = const(515814)
_WIRE_ANSWER = const(14204681)


def fastest(names: "tuple[str, ...]") -> "tuple[str, Any]":
    """The name and module of the first of these kernels that loads and gives the right answer."""
    for name in names:
        if name not in verdicts:
            verdicts[name] = _load_if_sound(name)
        if verdicts[name]:
            return name, verdicts[name]
    raise ValueError("no working kernel among %s" % ", ".join(names))


def _load_if_sound(name: str) -> "Any":
    # Even a source file that fails to compile leaves its names in RAM, so skip the hopeless ones.
    if hasattr(sys.implementation, "_mpy") and not name.endswith("portable"):
        machine = sys.implementation._mpy >> 10 & 15
        if not machine or (name.endswith("thumb") and not _FIRST_ARM <= machine <= _LAST_ARM):
            return None
    try:
        kernel = load("_kernels." + name)
        if name.startswith("wire_"):
            sound = wire_digest(kernel) == _WIRE_ANSWER
        elif name.startswith("state_"):
            sound = state_digest(kernel) == _STATE_ANSWER
        else:
            sound = step_digest(kernel) == _STEP_ANSWER
    except MemoryError:
        raise
    except Exception:  # each port fails its own way: ImportError, SyntaxError, ValueError...
        sound = False
    if sound:
        return kernel
    unload("_kernels." + name)
    return None


def step_digest(kernel: "Any") -> int:
    """Clips at both ends, saturates errors, gains and weights both ways, gates and strides."""
    # fmt: off
    arena = array("i", (
        2, 0, 3001, 11, 12345, 0,  # header
        0, 0, 536870911,  # 6: clip counts
        500000000, -536000000, 7, -9, -400000000, 536000000, -123456, 654321,  # 9: weights
        -1, 2, -3, 4, -5, 6, -7, 8,  # 17: must stay as they are
        256, 0, 0, 0, 0, 0,  # 25: inputs, nets
        300000000, -70000, 0, 5,  # 31: errors, gates
        -1000, 2000, 1000, 4093, 10, -536870912, 99, 9, 45, 0, 7, 30000, 15001, 17, 6,  # 35: table
        0, -1001, -536870900, 30008, 999, 536870912, 6, -17, -536870912, 20000,  # 50: readings
    ))
    plain = (3, 35, 26, 6, 2, 4, 25, 9, 1, 4, 11, 2, 29, 31, 29, 3, 0, 0, 150000, 1)
    gated = (0, 35, 26, 6, 2, 4, 25, 9, 2, 1, 11, 2, 29, 31, 0, 0, 33, 1, 90000, 0)
    # fmt: on
    digest = 0
    for work in ((51, 3), (54, 1), (50, 2), (50, 3), (57, 3), (51, 3)):  # the source and the job
        over = kernel.run(arena, array("i", (gated if work == (50, 3) else plain) + work))
        arena[31] = -arena[31]
        digest = _mix(_mix(digest, arena), (int(over),))
    return digest


def state_digest(kernel: "Any") -> int:
    arena = array("i", (9, 536870911, -536870911, 7, -8, -536870911, 536870911, 0, 1, -536870912))
    digest = 0
    for shift in (11, 0, 3):
        kernel.blend(arena, 1, 4, shift)
        digest = _mix(_mix(digest, arena), (kernel.checksum(arena, shift & 1, 10),))
    return digest


def wire_digest(kernel: "Any") -> int:
    frame = bytearray(64)
    line = b"#\xff\x81a\x80#\x80#\x84\xfe\xa5\xd3\x9c\xff\x80\xe7\xb1\x8d\xc2\x81"
    middle = kernel.collect(frame, line, 0, 11)
    end = kernel.collect(frame, line, middle, len(line))
    kernel.put(frame, 12, -123456789)
    row = array("i", (0, 0, 0, 0))
    kernel.unpack(frame, 2, array("i", (-5, 3, 9, 0, -536870912, 30, 100, 12)), row, 4)
    crc = kernel.crc24(frame, 16)
    return _mix(_mix(_mix(0, frame), row), (middle, end, crc, kernel.get(frame, 4)))


def _mix(digest: int, numbers: "Iterable[int]") -> int:
    for number in numbers:
        digest = (digest * 29 + number) % 16777199
    return digest
