"""The little that differs between CPython and MicroPython."""

import gc
import sys

try:
    from micropython import const as const
except ImportError:

    def const(value: "Value") -> "Value":  # type: ignore[misc]
        return value


TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Value = TypeVar("Value")


class _Slicer:
    def __getitem__(self, key: slice) -> slice:
        return key


# `buffer[:]` allocates a slice each time, and MicroPython cannot call `slice`.
WHOLE = _Slicer()[:]
del _Slicer

# Modules that only seldom calls use. One string takes a quarter of the RAM that a tuple would.
_PASSING = const(
    "building.layers building.wiring configure building.settings rules.table files.window_section files.format1 files.envelope files.crc teaching.first_use"
)
_SMALL_HEAP = const(250000)
_MOST_GARBAGE = const(2048)
# Each kernel that has been tried: its module, or None if it failed. See _kernels/selftest.py.
verdicts: "dict[str, Any]" = {}


def make_room() -> None:
    """Call it before an import, so that what stays is packed together and large blocks are free."""
    if hasattr(gc, "mem_free"):
        gc.collect()


if hasattr(gc, "mem_free") and hasattr(gc, "threshold") and gc.mem_free() < _SMALL_HEAP:

    def _packed(function: "Any", *arguments: "Any") -> "Any":
        """Collect often during a call, as garbage would scatter what it leaves behind."""
        usual = gc.threshold()
        gc.threshold(_MOST_GARBAGE)
        try:
            return function(*arguments)
        finally:
            gc.threshold(usual)

else:

    def _packed(function: "Any", *arguments: "Any") -> "Any":
        return function(*arguments)


def load(name: str) -> "Any":
    """Import a module of the core by its name."""
    name = "qceptron_core." + name
    if name not in sys.modules:
        make_room()
        _packed(__import__, name)
    return sys.modules[name]


def unload(*names: str) -> None:
    """Give a small heap back the RAM of modules that have done their job."""
    if hasattr(gc, "mem_free"):
        for name in names:
            package, leaf = ("qceptron_core." + name).rsplit(".", 1)
            # Asking for an attribute that is not there would leave its name in RAM.
            if sys.modules.pop(package + "." + leaf, None) and hasattr(sys.modules[package], leaf):
                delattr(sys.modules[package], leaf)


def run_once(module: str, function: str, *arguments: "Any") -> "Any":
    """Call a function that is seldom needed, and drop the code that only such calls use."""
    try:
        return _packed(getattr(load(module), function), *arguments)
    finally:
        unload(module, *_PASSING.split())


def fastest(*names: str) -> "tuple[str, Any]":
    """The name and module of the first of these kernels that passes its self-test."""
    for name in names:
        if name not in verdicts:
            break
        if verdicts[name]:
            return name, verdicts[name]
    try:
        make_room()
        from qceptron_core._kernels import selftest

        return selftest.fastest(names)
    finally:
        unload("_kernels.selftest")


# This is a program's first import. Garbage would scatter the next ones all over a small heap.
make_room()
