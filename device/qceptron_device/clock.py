"""MicroPython's tick counters, and their like under CPython."""

import time

try:
    from time import ticks_diff, ticks_ms, ticks_us
except ImportError:

    def ticks_us() -> int:  # type: ignore[misc]
        return time.perf_counter_ns() // 1000  # type: ignore[attr-defined,no-any-return]

    def ticks_ms() -> int:  # type: ignore[misc]
        return ticks_us() // 1000  # type: ignore[operator]

    def ticks_diff(later: int, earlier: int) -> int:  # type: ignore[no-redef]
        return later - earlier


__all__ = ("ticks_diff", "ticks_ms", "ticks_us")
