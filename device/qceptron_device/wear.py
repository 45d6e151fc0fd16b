"""How often the flash under a file can take a checkpoint, and still last for years."""

import errno
import os

from qceptron_core.runtime import const

# docs/boards.md has the arithmetic for each.
LEVELLED_SECONDS = const(900)
_UNLEVELLED_SECONDS = const(3600)
_INTERNAL_SECONDS = const(28800)
_SMALLEST_BLOCK = const(512)


def seconds_between_saves(path: str) -> int:
    folder = path[: path.rfind("/") + 1] or "./"
    try:
        block = os.statvfs(folder)[0]
    except (AttributeError, OSError):  # a host's disk
        return LEVELLED_SECONDS
    # A driver that offers blocks this small erases a larger sector around each one that it writes.
    # Not even littlefs can level that, and it is how stm32 presents the chip's own flash.
    if 0 < block <= _SMALLEST_BLOCK:
        return _INTERNAL_SECONDS
    return _UNLEVELLED_SECONDS if _is_fat(folder) else LEVELLED_SECONDS


def _is_fat(folder: str) -> bool:
    """statvfs does not say, but only FAT refuses a name with a star in it."""
    try:
        os.stat(folder + "*")
    except OSError as error:
        return bool(error.args[0] == errno.EINVAL)
    return False
