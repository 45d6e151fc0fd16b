"""Writing files: whole or not at all, only over our own, and with users' text kept as text."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from qceptron.errors import InputError

PathLike = str | os.PathLike[str]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


class Kind(NamedTuple):
    """A kind of output. It may replace an empty file, or one that `is_ours` recognises."""

    noun: str
    is_ours: Callable[[IO[bytes]], object]


def opening_with(pattern: bytes) -> Callable[[IO[bytes]], object]:
    return lambda file: re.match(pattern, file.read(4096))


MODEL = Kind("a model", opening_with(rb"QCPT"))
TRACE = Kind("a trace", opening_with(rb"step,(file,)?row,verdict,input:"))
REPORT = Kind("a report", opening_with(rb"(?s)<!doctype html>.*<title>qceptron "))


def printable(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def csv_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. Numbers such as -1 stay numbers."""
    text = printable(text)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return "'" + text if is_formula else text


def check_outputs(
    outputs: Iterable[tuple[PathLike | None, Kind | None]], inputs: Iterable[object]
) -> None:
    """Refuse, before any work is done, outputs that could not be written or would destroy data.

    A file that is only appended to has no kind.
    """
    taken = [(Path(name), "an input") for name in inputs if isinstance(name, str | os.PathLike)]
    for path, kind in ((Path(name), kind) for name, kind in outputs if name is not None):
        for other, role in taken:
            if _same_file(path, other):
                raise InputError(f"{path} is also {role} of this run: choose another name")
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        if not path.resolve().parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist")
        if not (os.access(path, os.R_OK | os.W_OK) if path.exists() else _may_create(path)):
            raise InputError(f"cannot write {path}: permission denied")
        if kind and path.exists() and path.stat().st_size:
            with path.open("rb") as file:
                if not kind.is_ours(file):
                    raise InputError(
                        f"{path} is kept, because it is not {kind.noun} as qceptron wrote it. "
                        "Choose another name, or delete that file first."
                    )
        taken.append((path, "another output"))


def _may_create(path: Path) -> bool:
    return os.access(path.resolve().parent, os.W_OK)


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
def replacing(path: PathLike, kind: Kind, binary: bool = False) -> Iterator[IO[Any]]:
    """A file that takes the place of `path` only if the block finishes."""
    check_outputs([(path, kind)], [])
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
