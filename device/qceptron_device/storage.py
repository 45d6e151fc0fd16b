"""The model's file on the board, kept safe from a power cut, and never held whole in RAM.

It is written twice, a backup first, so one of the two is always whole. Renaming a new file into
place would not do: on FAT a cut can leave both names on the same clusters, and the next save
would then destroy the only copy.
"""

import errno
import os
from array import array

from qceptron_core import Perceptron
from qceptron_core.files import envelope
from qceptron_core.files.writer import ModelFile, file_of
from qceptron_core.hints import Any, Bytes, Callable, Iterator
from qceptron_core.runtime import make_room

PATH = "model.qcp"
_BACKUP = ".bak"
_FAILURE = ".err"
_WORDS_AT_ONCE = 64


class _Stretch:
    """Of an open file. See envelope.py."""

    def __init__(self, file: Any, start: int, size: int) -> None:
        self._place = file, start, size

    def __len__(self) -> int:
        return self._place[2]

    def __getitem__(self, part: slice) -> "_Stretch":
        file, start, size = self._place
        first, end = part.start or 0, size if part.stop is None else min(part.stop, size)
        return _Stretch(file, start + first, max(0, end - first))

    def __iter__(self) -> "Iterator[Any]":
        """One buffer serves, as a board takes longer to allocate one than to fill it."""
        file, start, left = self._place
        piece = bytearray(envelope.AT_ONCE)
        file.seek(start)
        while left:
            if left < envelope.AT_ONCE:
                piece = piece[:left]
            file.readinto(piece)
            left -= len(piece)
            yield piece

    def read(self) -> bytes:
        file, start, size = self._place
        file.seek(start)
        data: bytes = file.read(size)
        return data


class _Whole:
    """A file that is in RAM."""

    def __init__(self, data: Bytes) -> None:
        self._data = data

    def __len__(self) -> int:
        return len(self._data)

    def __iter__(self) -> "Iterator[Any]":
        return envelope.pieces(memoryview(self._data))


def load_model(path: str = PATH) -> Perceptron:
    """The model at `path`, or its backup if that file is damaged.

    Raises OSError if there is none, and ValueError if neither copy can be opened.
    """
    if not _exists(path):
        raise OSError("there is no %s: put one there with `qceptron flash --model`" % path)
    try:
        model: Perceptron = _using(path, Perceptron.from_bytes)
    except ValueError:
        if _sound_copy(path) == path:
            raise
        model = _using(path + _BACKUP, Perceptron.from_bytes)
    return model


def save_model(model: Perceptron, path: str = PATH) -> bytes:
    """Save `model` at `path`. A power cut leaves the old model or the new one.

    Flash wears, so do not save often. Returns the file's `stamp`, and raises OSError on failure.
    """
    try:
        return _save_anew(model, path)
    except MemoryError:  # garbage may have split the room for an open file, which takes about 1 KB
        make_room()
    return _save_anew(model, path)


def _save_anew(model: Perceptron, path: str) -> bytes:
    file = file_of(model)
    _save(file, path)
    return file.stamp


def stamp(path: str) -> "bytes | None":
    """The stored model's CRC, which tells it from another, or None if there is none."""
    if not _exists(path):
        return None
    end: bytes = _using(_sound_copy(path), lambda data: data[max(0, len(data) - 4) :].read())
    return end


def read(path: str = PATH) -> "bytes | None":
    """The stored model's bytes, damaged or not, or None if there is none."""
    return _using(_sound_copy(path), envelope.read) if _exists(path) else None


def replace(data: Bytes, path: str = PATH) -> str:
    """Store a model, and return the name of the copy kept of the one before it, if any."""
    Perceptron.from_bytes(data)
    new = _Whole(data)
    if not _exists(path) or _holds(_sound_copy(path), new):
        _save(new, path)
        return ""
    number = 1
    while _size("%s.%d" % (path, number)):  # an empty one was left by a power cut
        number += 1
    copy = "%s.%d" % (path, number)
    try:
        _using(_sound_copy(path), lambda old: _write(old, copy))
        _save(new, path)
    except OSError:
        if _holds(_sound_copy(path), new):  # only the backup fitted. If this fails, the copy stays.
            _using(copy, lambda old: _save(old, path))
        _discard(copy)
        raise
    return copy


def note_failure(error: Exception, path: str) -> None:
    """For the host to find after a reset. Even a full flash may have room for the name."""
    try:
        if _size(path + _FAILURE) is None:
            with open(path + _FAILURE, "wb") as file:
                file.write(repr(error).encode())
    except (OSError, MemoryError):
        pass


def failure(path: str = PATH) -> bytes:
    """Why the latest save failed, or nothing if it did not."""
    if _size(path + _FAILURE) is None:
        return b""
    return _using(path + _FAILURE, envelope.read) or b"the flash is full"


def _save(data: "ModelFile | _Stretch | _Whole", path: str) -> None:
    order = (path + _BACKUP, path)
    if _exists(path) and not _is_whole(path):
        order = (path, path + _BACKUP)  # after a cut, the backup is the only good copy
    for name in order:
        _write(data, name)
    _discard(path + _FAILURE)


def _exists(path: str) -> bool:
    if _size(path) is None:
        # A deleted model's backup must not stand in for the next file of that name.
        _discard(path + _BACKUP)
        return False
    return True


def _sound_copy(path: str) -> str:
    return path + _BACKUP if not _is_whole(path) and _is_whole(path + _BACKUP) else path


def _write(data: "ModelFile | _Stretch | _Whole", path: str) -> None:
    _put(data, path)  # apart, so that nothing here keeps its file object alive
    # stm32 holds flash writes in RAM. Under CPython, which has fsync, this would flush every disk.
    if hasattr(os, "sync") and not hasattr(os, "fsync"):
        os.sync()
    if not _holds(path, data):
        raise OSError("%s could not be written: is the flash full?" % path)


def _put(data: "ModelFile | _Stretch | _Whole", path: str) -> None:
    # Writing in place leaves FAT's allocation table alone.
    with open(path, "r+b" if _size(path) == len(data) else "wb") as file:
        for piece in data:
            file.write(piece)


def _holds(path: str, data: "ModelFile | _Stretch | _Whole") -> bool:
    if _size(path) != len(data):
        return False
    with open(path, "rb") as file:
        words = memoryview(array("i", range(_WORDS_AT_ONCE)))
        for part in data:
            if type(part) is not memoryview:
                if file.read(len(part)) != part:
                    return False
                continue
            for at in range(0, len(part), _WORDS_AT_ONCE):
                piece = part[at : at + _WORDS_AT_ONCE]
                found = words[: len(piece)]
                file.readinto(found)
                if found != piece:
                    return False
    return True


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


def _using(path: str, job: "Callable[[Any], Any]") -> Any:
    size = _size(path) or 0
    with open(path, "rb") as file:
        return job(_Stretch(file, 0, size))


def _is_whole(path: str) -> bool:
    try:
        return _size(path) is not None and bool(_using(path, envelope.verify))
    except ValueError:
        return False
