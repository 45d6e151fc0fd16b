"""The model's file on the board, kept safe from a power cut.

New bytes go to a second file, which is renamed once it is whole. On littlefs the rename is
atomic. On FAT it deletes the old file first, so a reader also looks at the second file.
"""

import errno
import os

from qceptron_core import Perceptron
from qceptron_core.runtime import const, load, unload

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Bytes

PATH = "model.qcp"
_NEW = ".new"


def load_model(path: str = PATH) -> Perceptron:
    data = read(path)
    if data is None:
        raise OSError("there is no %s: put one there with `qceptron flash --model`" % path)
    return Perceptron.from_bytes(data)


def save_model(model: Perceptron, path: str = PATH) -> None:
    """A cut at any point leaves the old model or the new one. Flash wears: do not save often."""
    _write(model.to_bytes(), path)


def read(path: str = PATH) -> "bytes | None":
    """The stored model's bytes, damaged or not, or None if there is none."""
    data = _contents(path)
    if not _is_whole(data):
        new = _contents(path + _NEW)
        if _is_whole(new):
            return new
    return data


def replace(data: "Bytes", path: str = PATH) -> str:
    """Store a model, and return the name of the copy kept of the one before it, if any."""
    Perceptron.from_bytes(data)
    old, copy = read(path), ""
    if old is not None and old != data:
        number = 1
        while _exists("%s.%d" % (path, number)):
            number += 1
        copy = "%s.%d" % (path, number)
        _write(old, copy)
    _write(data, path)
    return copy


def _write(data: "Bytes", path: str) -> None:
    # After a cut on FAT the second file can be the only copy, and opening it would empty it.
    if _exists(path + _NEW) and not _is_whole(_contents(path)):  # noqa: SIM102
        if _is_whole(_contents(path + _NEW)):
            _rename_new(path)
    with open(path + _NEW, "wb") as file:
        file.write(data)
    _sync()
    if _contents(path + _NEW) != data:
        raise OSError("%s could not be written: is the flash full?" % path)
    _rename_new(path)


def _rename_new(path: str) -> None:
    getattr(os, "replace", os.rename)(path + _NEW, path)
    _sync()


def _sync() -> None:
    # stm32 caches flash writes in RAM. Under CPython this would flush every disk of the machine.
    if hasattr(os, "sync") and not hasattr(os, "fsync"):
        os.sync()


def _exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        if error.args[0] != errno.ENOENT:
            raise
        return False
    return True


def _contents(path: str) -> "bytes | None":
    if not _exists(path):
        return None
    with open(path, "rb") as file:
        data: bytes = file.read(os.stat(path)[6])  # a sized read needs no room to grow
    return data


def _is_whole(data: "bytes | None") -> bool:
    if data is None:
        return False
    try:
        load("envelope").verify(data)
    except ValueError:
        return False
    finally:
        unload("envelope", "crc")
    return True
