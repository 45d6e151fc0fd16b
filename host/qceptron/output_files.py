"""Writing files: whole or not at all, never over an input, and with users' text kept as text."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from qceptron.errors import InputError

PathLike = str | os.PathLike[str]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def printable(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def csv_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. Numbers such as -1 stay numbers."""
    text = printable(text)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return "'" + text if is_formula else text


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[object]) -> None:
    """Refuse, before any work is done, outputs that could not be written or would destroy data."""
    taken = [(Path(name), "an input") for name in inputs if isinstance(name, str | os.PathLike)]
    for path in (Path(name) for name in outputs if name is not None):
        for other, role in taken:
            if _same_file(path, other):
                raise InputError(f"{path} is also {role} of this run: choose another name")
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        if not path.resolve().parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist")
        if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
            raise InputError(f"cannot write {path}: permission denied")
        taken.append((path, "another output"))


def _same_file(path: Path, other: Path) -> bool:
    if str(other) == "-":  # standard input may be redirected from the file
        try:
            return os.path.samestat(path.stat(), os.fstat(0))
        except OSError:
            return False
    if path.exists() and other.exists():
        return path.samefile(other)
    return path.resolve() == other.resolve()


@contextmanager
def replacing(path: PathLike, binary: bool = False) -> Iterator[IO[Any]]:
    """A file that takes the place of `path` only if the block finishes."""
    check_outputs([path], [])
    final = Path(path).resolve()
    draft = final.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") if binary else draft.open("x", encoding="utf-8", newline="") as file:
            if final.exists():
                shutil.copymode(final, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)
