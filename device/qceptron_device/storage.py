"""The model's file on the board, kept safe from a power cut.

It is written twice, a backup first, so one of the two is always whole. Renaming a new file into
place would not do: on FAT a cut can leave both names on the same clusters, and the next save
would then destroy the only copy.
"""

import errno
import os

from qceptron_core import Perceptron
from qceptron_core.runtime import const, make_room, unload

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Bytes

PATH = "model.qcp"
_BACKUP = ".bak"


def load_model(path: str = PATH) -> Perceptron:
    data = read(path)
    if data is None:
        raise OSError("there is no %s: put one there with `qceptron flash --model`" % path)
    return Perceptron.from_bytes(data)


def save_model(model: Perceptron, path: str = PATH) -> None:
    """A cut at any point leaves the old model or the new one. Flash wears: do not save often."""
    _save(model.to_bytes(), path)


def read(path: str = PATH) -> "bytes | None":
    """The stored model's bytes, damaged or not, or None if there is none."""
    data = _current(path)
    if data is not None and not _is_whole(data):
        backup = _contents(path + _BACKUP)
        if _is_whole(backup):
            return backup
    return data


def replace(data: "Bytes", path: str = PATH) -> str:
    """Store a model, and return the name of the copy kept of the one before it, if any."""
    Perceptron.from_bytes(data)
    old = read(path)
    if old is None or old == data:
        _save(data, path)
        return ""
    number = 1
    while _size("%s.%d" % (path, number)):  # an empty one was left by a power cut
        number += 1
    copy = "%s.%d" % (path, number)
    try:
        _write(old, copy)
        _save(data, path)
    except OSError:
        if read(path) != old:  # only the backup fitted. If this fails too, the copy stays.
            _save(old, path)
        _discard(copy)
        raise
    return copy


def _save(data: "Bytes", path: str) -> None:
    order = (path + _BACKUP, path)
    current = _current(path)
    if current is not None and not _is_whole(current):
        order = (path, path + _BACKUP)  # after a cut, the backup is the only good copy
    del current
    for name in order:
        _write(data, name)


def _current(path: str) -> "bytes | None":
    data = _contents(path)
    if data is None:
        # A deleted model's backup must not stand in for the next file of that name.
        _discard(path + _BACKUP)
    return data


def _write(data: "Bytes", path: str) -> None:
    # Writing in place leaves FAT's allocation table alone.
    with open(path, "r+b" if _size(path) == len(data) else "wb") as file:
        file.write(data)
    # stm32 holds flash writes in RAM. Under CPython, which has fsync, this would flush every disk.
    if hasattr(os, "sync") and not hasattr(os, "fsync"):
        os.sync()
    if _contents(path) != data:
        raise OSError("%s could not be written: is the flash full?" % path)


def _discard(path: str) -> None:
    try:
        os.remove(path)
    except OSError:  # there is none, or the volume is read-only
        pass


def _size(path: str) -> "int | None":
    try:
        return os.stat(path)[6]
    except OSError as error:
        if error.args[0] != errno.ENOENT:
            raise
        return None


def _contents(path: str) -> "bytes | None":
    size = _size(path)
    if size is None:
        return None
    with open(path, "rb") as file:
        data: bytes = file.read(size)  # a sized read needs no room to grow
    return data


def _is_whole(data: "bytes | None") -> bool:
    try:
        make_room()
        from qceptron_core.envelope import verify

        verify(data or b"")
    except ValueError:
        return False
    finally:
        unload("envelope", "crc")
    return True
