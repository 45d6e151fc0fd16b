"""The little that differs between CPython, MicroPython, and the built copy that a board gets."""

import gc
import sys
from array import array

from qceptron_core.hints import Any, Callable

# The build sets these. Only a built copy has native code, and modules that are dropped after use.
IS_BUILT = False
PASSING = ""


# `buffer[:]` allocates a slice each time, and MicroPython cannot call `slice`.
WHOLE: slice = type("Slicer", (), {"__getitem__": lambda _, key: key})()[:]

# Whether each piece of native code that has been tried passed its self-test.
verdicts: "dict[str, bool]" = {}
# The native functions that have been loaded, by the name of their verdict.
functions: "dict[str, Any]" = {}
# The native function that gives a buffer's address, once any native code is loaded.
_address: "list[Callable[[object], int]]" = []


def make_room() -> None:
    """Call it before a large allocation, so that what stays is packed together."""
    if hasattr(gc, "mem_free"):
        gc.collect()


def is_short_of(size: int) -> bool:
    if not (IS_BUILT and hasattr(gc, "mem_free")) or gc.mem_free() >= size:
        return False
    gc.collect()
    return bool(gc.mem_free() < size)


def link(record: Any, names: "tuple[str, ...]") -> None:
    """Give a record the table through which native code reaches the fields of these names."""
    if IS_BUILT and _address:
        names = names or record.FIELDS
        table = record.slots = array("l", range(len(names)))
        for at, name in enumerate(names):
            value = getattr(record, name, 0)
            if isinstance(value, (array, memoryview, bytes, bytearray)):
                value = _address[0](value)
            table[at] = (
                value if isinstance(value, (int, bool)) else getattr(value, "address", 0) << 2
            )
        # Without its two low bits, which are 0, any address is a small int.
        record.address = _address[0](table) >> 2


# The build writes the calls of the functions below.


def load(name: str) -> Any:
    if name not in sys.modules:
        make_room()
        __import__(name)
    return sys.modules[name]


def unload(name: str) -> None:
    package, leaf = name.split(".")
    if sys.modules.pop(name, None) and hasattr(sys.modules[package], leaf):
        delattr(sys.modules[package], leaf)


def run_once(module: str, function: str, *arguments: Any) -> Any:
    """Call a function that is seldom needed, and drop the modules that only such calls use."""
    passing = [n for n in PASSING.split() if n not in sys.modules and hasattr(gc, "mem_free")]
    try:
        return getattr(load(module), function)(*arguments)
    finally:
        for name in passing:
            unload(name)


def try_native(name: str, test: "Callable[[], bool]") -> bool:
    """Whether native code loads, and gives the answer that the plain Python gave the host."""
    if name not in verdicts:
        try:
            verdicts[name] = test()
        except MemoryError:
            # An ESP keeps native code in a small store of its own. A full one raises just as a full
            # heap does, and that may pass, so there is no verdict.
            return False
        except RuntimeError as error:
            if "pystack" in str(error):  # CircuitPython's own words say it, and it has no threads
                raise
            raise RuntimeError("too little stack: call _thread.stack_size(12288) before a thread")
        except Exception:  # each port fails its own way: ImportError, SyntaxError, ValueError...
            verdicts[name] = False
    return verdicts[name]


def take_native(name: str, key: str) -> Any:
    """One of the things that a native module offers. The rest of its code is dropped."""
    module = load("qceptron_core." + name)
    if not _address:
        _address.append(module.address)
    offer = module.take(key)
    unload("qceptron_core." + name)
    return offer


def adopt(
    names: "dict[str, Any]", group: str, module: str, test: Any, answer: int, room: int
) -> None:
    """Put native twins in place of a module's functions, unless they fail the group's self-test.

    The rest of what the group offers, such as its shortcuts, goes into `functions`.
    """
    plain = {}

    def swap_and_test() -> bool:
        offer = functions[group] = take_native(module, group)
        for name in [name for name in offer if name in names]:
            plain[name], names[name] = names[name], offer.pop(name)
        return bool(test() == answer)

    verdicts.pop(group, None)  # the module may have been loaded before
    if (room and is_short_of(room)) or not try_native(group, swap_and_test):
        names.update(plain)
        functions.pop(group, None)
