"""All that differs between firmwares: the clock, the console, the stack, and how a program ends.

Each difference is found by trying the feature.
"""

import errno
import sys
import time

from qceptron_core.hints import Any, Callable

# `is_supervised` tells of CircuitPython's supervisor, which drops the heap when a program ends.
try:
    from time import ticks_diff, ticks_ms, ticks_us

    is_supervised = False
except ImportError:

    def _ticks(nanoseconds: int) -> int:
        """The count wraps at 2^29, as the supervisor's does."""
        now: Any = getattr(time, "perf_counter_ns", None) or time.monotonic_ns  # type: ignore[attr-defined]
        return int(now() // nanoseconds) & 0x1FFFFFFF

    def ticks_us() -> int:  # type: ignore[misc]
        return _ticks(1000)

    def ticks_diff(later: int, earlier: int) -> int:  # type: ignore[no-redef]
        return ((later - earlier + 0x10000000) & 0x1FFFFFFF) - 0x10000000

    try:
        from supervisor import ticks_ms  # type: ignore[import-not-found,no-redef]

        is_supervised = True
    except ImportError:
        is_supervised = False

        def ticks_ms() -> int:  # type: ignore[misc]
            return _ticks(1000000)


def console() -> "tuple[Any, Any]":
    """The streams from and to the host. Text ones serve too, as no frame has a line end in it."""
    try:
        from usb_cdc import console as usb  # type: ignore[import-not-found]

        # CircuitPython would draw whatever goes to stdout on the board's display too.
        if usb and usb.connected:
            return usb, usb
    except ImportError:
        pass
    return getattr(sys.stdin, "buffer", sys.stdin), getattr(sys.stdout, "buffer", sys.stdout)


def is_out_of_stack(error: Exception) -> bool:
    """CircuitPython keeps Python's frames in a small store, whose size is a setting."""
    return "pystack" in str(error)


def prepare_to_save(save: "Callable[[], object]", path: str) -> None:
    """Under a supervisor, the program must save as it ends, and its drive may be read-only."""
    import atexit  # type: ignore[import-not-found]

    atexit.unregister(save)
    atexit.register(save)
    atexit.register(print, "qceptron: the model's file is", path)  # link/console.py reads this
    try:
        open(path, "r+b").close()  # this neither makes a file nor changes one
    except OSError as error:
        if error.args[0] == getattr(errno, "EROFS", 30):
            print(
                "qceptron: CIRCUITPY is read-only to Python, so nothing learned can be saved.\n"
                'To change that, put `import storage; storage.remount("/", readonly=False)`\n'
                "in boot.py and press reset. The drive is then read-only to your computer,\n"
                'until you run `import os; os.rename("boot.py", "boot.off")` at the REPL.'
            )


__all__ = ("ticks_diff", "ticks_ms", "ticks_us")
