"""When to save: soon after a spell of lessons, but so seldom that the flash lasts for years."""

import errno
import os

from qceptron_core.hints import Any
from qceptron_device import firmware

# docs/design.md has the arithmetic for each.
_LEVELLED_SECONDS = 900
_UNLEVELLED_SECONDS = 3600
_INTERNAL_SECONDS = 28800
_SMALLEST_BLOCK = 512
_QUIET_MS = 5000
_RETRY_MS = 60000


class Pace:
    """A save is due `wait_ms` after `since`, the tick of the oldest unsaved change.

    Each save spends a `period` of the budget, which time refills.
    """

    def __init__(self, path: "str | None", seconds: "float | None") -> None:
        period = _seconds_between_saves(path) if path else _LEVELLED_SECONDS
        # The first wait is short on any flash, or a board that is seldom on would never save.
        first = _LEVELLED_SECONDS if seconds is None else seconds
        self._interval_ms = self.wait_ms = int(1000 * first)
        self._longest_ms = 1000 * period if seconds is None else self.wait_ms
        self._period = max(1, self._longest_ms // 1000)
        saves = 64 if period == _LEVELLED_SECONDS else 32 if period < _INTERNAL_SECONDS else 16
        self._full = self._budget = saves * self._period
        self._refilled = firmware.ticks_ms()
        self.since: Any = 0
        self.is_waiting = False
        self._has_told = False

    def is_due(self) -> bool:
        # The tick counter wraps, so a very long wait can look negative.
        return not 0 <= firmware.ticks_diff(firmware.ticks_ms(), self.since) < self.wait_ms

    def note_change(self) -> None:
        if not self.is_waiting:
            self.since, self.is_waiting = firmware.ticks_ms(), True

    def note_lesson(self, quiet_ms: int = _QUIET_MS) -> None:
        """Save once no lesson has come for a while. A save that is due already stays so."""
        self.note_change()
        waited = firmware.ticks_diff(firmware.ticks_ms(), self.since)
        if self.is_due():
            return
        if self._budget < self._period:
            self._refill(firmware.ticks_ms())
            quiet_ms = max(quiet_ms, 1000 * (self._period - self._budget))
        waited += quiet_ms
        self.wait_ms = waited if waited < self._interval_ms else self._interval_ms

    def spend(self) -> None:
        """For a save that has fallen due."""
        self._refill(firmware.ticks_ms())
        self._budget = max(0, self._budget - self._period)
        if self._budget < self._period and self.wait_ms < self._interval_ms and not self._has_told:
            self._has_told = True
            print("qceptron: to spare the flash, lessons now wait up to %d s" % self._period)
        if self.wait_ms == self._interval_ms or not self._budget:
            self._interval_ms = min(2 * self._interval_ms, self._longest_ms)

    def restart(self, has_failed: bool = False) -> None:
        self.is_waiting, self.wait_ms = False, self._interval_ms
        if has_failed:
            self.note_lesson(_RETRY_MS)

    def _refill(self, now: Any) -> None:
        seconds = firmware.ticks_diff(now, self._refilled) // 1000
        if seconds:
            self._budget = min(self._full, self._budget + abs(seconds))
            self._refilled = now


def _seconds_between_saves(path: str) -> int:
    folder = path[: path.rfind("/") + 1] or "./"
    try:
        block = os.statvfs(folder)[0]
    except (AttributeError, OSError):  # a host's disk
        return _LEVELLED_SECONDS
    # A driver that offers blocks this small erases a larger sector around each one that it writes.
    # Not even littlefs can level that, and it is how stm32 presents the chip's own flash.
    if 0 < block <= _SMALLEST_BLOCK:
        return _INTERNAL_SECONDS
    return _UNLEVELLED_SECONDS if _is_fat(folder) else _LEVELLED_SECONDS


def _is_fat(folder: str) -> bool:
    """statvfs does not say, but only FAT refuses a name with a star in it."""
    try:
        os.stat(folder + "*")
    except OSError as error:
        return bool(error.args[0] == errno.EINVAL)
    return False
