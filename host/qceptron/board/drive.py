"""Changes a CircuitPython board's files through its drive, as its own Python may not write there.

The board waits at its REPL meanwhile, where a write does not restart its program.
"""

import math
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from qceptron.board import transfer
from qceptron.board.transfer import PACKAGES, STAGING, Survey
from qceptron.errors import DeviceError
from qceptron.link.connection import Connection
from qceptron.link.drives import drives_of, uid_on
from qceptron_device import storage

# Systems differ in whether a drive's size counts its tables.
_SIZE_TOLERANCE = 0.1


def find_drive(port: str, survey: Survey, named: Path | None) -> Path:
    """The drive that has the board's id in its boot_out.txt, and, unlike a backup, its size."""
    if named:
        if uid_on(named) != survey.uid:
            raise DeviceError(
                f"{named} is not the drive of {port}, whose boot_out.txt has UID:{survey.uid}. "
                "If that file is missing, press the board's reset button"
            )
        return named
    roots = [
        root
        for root in drives_of(survey.uid)
        if math.isclose(shutil.disk_usage(root).total, survey.size, rel_tol=_SIZE_TOLERANCE)
    ]
    if len(roots) > 1:
        names = " and ".join(map(str, roots))
        raise DeviceError(f"{names} each look like the drive of {port}: name it with --drive")
    if not roots:
        raise DeviceError(
            f"{port} can be written to only through its CIRCUITPY drive, which was not found. "
            "Mount it, or name it with --drive. If it has no boot_out.txt, press the board's "
            "reset button"
        )
    return roots[0]


class ThroughDrive:
    """It has the calls of `transfer.ThroughRepl`."""

    def __init__(self, board: Connection, root: Path, lib: str) -> None:
        self._board, self._root, self._lib = board, root, root / lib.lstrip("/")
        self._staging = self._lib / STAGING

    def room(self, survey: Survey) -> tuple[int, int] | None:
        """The board's own count of free blocks misses what the computer has written."""
        return survey.room and (survey.room[0], shutil.disk_usage(self._root).free)

    def stage(self, files: Mapping[str, bytes | None]) -> None:
        with self._changing():
            for name, data in files.items():
                path = self._staging / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes((self._lib / name).read_bytes() if data is None else data)

    def commit(self, stale: list[str], names: list[str]) -> None:
        with self._changing():
            for name in stale:
                (self._lib / name).unlink(missing_ok=True)
            for name in names:
                (self._lib / name).parent.mkdir(exist_ok=True)
                (self._staging / name).replace(self._lib / name)
        self.discard_staged()

    def discard_staged(self) -> None:
        with self._changing():
            # macOS takes a file's hidden twin away with it. The next survey shows what is left.
            shutil.rmtree(self._staging, ignore_errors=True)

    def store(self, model: bytes) -> str | None:
        with self._changing():
            previous = storage.replace(model, str(self._root / storage.PATH))
        if not transfer.holds(self._board, storage.PATH, model):
            raise DeviceError(
                f"the model was written to {self._root}, but {self._board.name} does not see it: "
                "eject the drive, press the board's reset button, and run this again"
            )
        return Path(previous).name or None

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Afterwards the changes are on the board, not only in this computer's cache."""
        try:
            yield
            ours = [path for name in (*PACKAGES, STAGING) for path in _tree(self._lib / name)]
            for path in (*ours, *self._root.glob(f"{storage.PATH}*"), self._lib, self._root):
                _flush(path)
        except OSError as error:
            raise DeviceError(
                f"cannot write to {self._root} ({error.strerror or error}): see that it is "
                "mounted for writing and has room, and run `qceptron flash` again"
            ) from error


def _tree(folder: Path) -> list[Path]:
    return [*folder.rglob("*"), folder]


def _flush(path: Path) -> None:
    # Not every system can flush a folder. Windows flushes only a file that is open for writing.
    is_file = path.is_file()
    with suppress(PermissionError if is_file else OSError):
        descriptor = os.open(path, os.O_RDWR if is_file else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
