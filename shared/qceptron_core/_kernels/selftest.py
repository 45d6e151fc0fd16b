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
_XTENSA = const((9, 10))

# By the first word of a kernel's name. A layer's kernel has no such word.
# Text in a tuple of constants is freed with its module, unlike that in a dict display.
ANSWERS = dict((  # noqa: C406
    ("layer", 3090869),
    ("classes", 8407224),
    ("values", 14276256),
    ("perform", 14240739),
    ("window", 15742720),
    ("bands", 8265962),
    ("state", 12260798),
    ("wire", 14204681),
    ("copies", 15429486),
    ("memory", 943006),
    ("means", 7954480),
    ("profile", 7562097),
))  # fmt: skip


def fastest(names: "tuple[str, ...]") -> "tuple[str, Any]":
    """The name and module of the first of these kernels that loads and gives the right answer."""
    for name in names:
        if not name:  # the caller can do without
            return name, None
        if name not in verdicts:
            try:
                verdicts[name] = _load_if_sound(name)
            except MemoryError:
                # An ESP keeps native code in a small store of its own. A full one raises just as a
                # full heap does, and that may pass, so there is no verdict: the next caller tries.
                unload("_kernels." + name)
                if name == names[-1]:
                    raise
                continue
        if verdicts[name]:
            return name, verdicts[name]
    if name.endswith("portable"):  # which needs nothing of the port
        raise AssertionError("self-test failed: the %s kernel is wrong" % name)
    raise ValueError("no working kernel among %s" % ", ".join(names))


def _load_if_sound(name: str) -> "Any":
    # Even a source file that fails to compile leaves its names in RAM, so skip the hopeless ones.
    if hasattr(sys.implementation, "_mpy") and not name.endswith("portable"):
        machine = sys.implementation._mpy >> 10 & 15
        if not machine or (name.endswith("thumb") and not _FIRST_ARM <= machine <= _LAST_ARM):
            return None
        # Release 1.25 compiles viper wrongly on Xtensa, and crashes. mpy-cross's output is sound.
        is_source = "." in globals().get("__file__", "")[-3:]
        if machine in _XTENSA and sys.implementation.version[:2] == (1, 25) and is_source:
            return None
    try:
        kernel = load("_kernels." + name)
        kind = name.split("_")[0] if "_" in name else "layer"
        sound = digest_of(kind, kernel) == ANSWERS[kind]
    except MemoryError:
        raise
    except Exception as error:  # each port fails its own way: ImportError, SyntaxError...
        sound = False
        if type(error) is RuntimeError:  # the stack is full, which is no fault of the kernel's
            unload("_kernels." + name)
            raise RuntimeError("too little stack: call _thread.stack_size(12288) before a thread")
    if sound:
        return kernel
    unload("_kernels." + name)
    return None


def digest_of(kind: str, kernel: "Any") -> int:
    if kind == "layer":
        return _layer_digest(kernel)
    if kind in ("classes", "values"):
        return _stages_digest(kernel)
    try:
        from qceptron_core._kernels.selftest_extras import digest_of as extra

        return extra(kind, kernel)
    finally:
        unload("_kernels.selftest_extras")


def _layer_digest(kernel: "Any") -> int:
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
        digest = mix(mix(digest, arena), (int(over),))
    return digest


def _stages_digest(kernel: "Any") -> int:
    """Several outputs and independent ones, both kinds of `frac`, unsure answers and a restart."""
    # fmt: off
    arena = array("i", (
        9, 3, 3001, 11, 0, 0, 0, 0, 0, 0, 900, 0, 2, 1 << 23, 5 << 20, 0,  # header
        0, 0, 0, 0, 0, 0, 1, 0, 1,  # 16: nets, errors, targets
        -700, 0, 300, 5, 3, 80, 0, 7, 1 << 20, 12,  # 25: table
    ))
    head = array("i", [0] * 22 + [22, 0, 0, -1, 0, 0, 0, 25, 0, 0])
    # fmt: on
    head[4], head[12], head[13] = 3, 16, 19
    digest = 0
    for step in range(12):
        head[23], head[24], head[31] = step & 1, 3 + step * 7 % 16, step & step >> 1 & 1
        for index in range(3):
            arena[16 + index] = ((step * 577 + index * 1291) % 1001 - 500 << head[24]) >> 5 + index
        if hasattr(kernel, "whole_step"):  # `min` stands for a kernel, which may end the period
            kernel.whole_step(arena, (head, min, 0, 0, min, step % 5 // 4, 1, kernel.POWERS))
        else:
            kernel.find_errors(arena, head)
        digest = mix(mix(digest, arena), (kernel.answer(arena, head),))
    return digest


def mix(digest: int, values: "Iterable[int]") -> int:
    for value in values:
        digest = (digest * 29 + value) % 16777199
    return digest
