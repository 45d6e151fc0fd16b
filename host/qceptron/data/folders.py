"""Lists the files that paths, folders and patterns lead to, in the same order on any system."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from qceptron.errors import InputError

DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".log", ".dat", ".data", ".xlsx")
# Files with these are read in place of the tables beside them, if they outnumber those.
SIGNAL_SUFFIXES = (".wav", ".json", ".zip")

# Hidden files, an open workbook's lock, and what systems leave behind. Nobody needs telling.
_CLUTTER = re.compile(
    r"(?i)\..*|~\$.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|System Volume Information"
    r"|\$RECYCLE\.BIN"
)
# Prose may hold numbers. Not notes.csv, which may be a class beside coins.csv.
_PROSE = re.compile(r"(?i)(?:read_?me[^.]*|licen[cs]e|copying|changelog|notes?)(?:\.(?:txt|md))?")
# A file that is named is read whatever its suffix, but for what a shell's * brings along.
_NEVER_DATA = re.compile(r"\.(?:qcp|html|md|py|pdf|png|jpe?g|db|ini)")


def paths_in(source: object) -> tuple[str, ...]:
    """The paths that a source consists of: none, if it is arrays or a data frame."""
    items: Any = source if isinstance(source, list | tuple) else [source]
    are_paths = all(isinstance(item, str | os.PathLike) for item in items)
    return tuple(map(os.fspath, items)) if are_paths else ()


def input_files(*sources: object) -> list[str]:
    """Every file that reading these sources would open."""
    return [file for source in sources for file in list_files(paths_in(source))[0]]


def list_files(given: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files to read, each once, and the others that were found."""
    if "-" in given and len(given) > 1:
        raise InputError("Standard input (-) cannot be read together with files.")
    named = [path for pattern in given for path in _matches(pattern)]
    if len(named) == 1 and not Path(named[0]).is_dir():
        return named, []
    found, signals, others = list[str](), list[str](), list[str]()
    for path in named:
        is_folder = Path(path).is_dir()
        for file in _walk(Path(path), ()) if is_folder else [Path(path)]:
            suffix = file.suffix.lower()
            is_table = suffix in DATA_SUFFIXES if is_folder else not _NEVER_DATA.fullmatch(suffix)
            if suffix in SIGNAL_SUFFIXES:
                signals.append(str(file))
            else:
                (found if is_table and not _PROSE.fullmatch(file.name) else others).append(
                    str(file)
                )
    if len(signals) > len(found):
        found, signals = signals, found
    others += signals
    once: dict[object, str] = {}
    # A link may have another name than its file, and so give another label.
    linked = {name for name in found if os.path.realpath(name) != str(_absolute(name))}
    for name in sorted(found, key=lambda name: (name in linked, _order(name))):
        once.setdefault(_identity(name), name)
    return sorted(once.values(), key=_order), sorted(set(others), key=_order)


def short_names(paths: Sequence[str]) -> list[str]:
    """Each path from below the folder that holds them all, with / between its parts."""
    parts = [_absolute(path).parts for path in paths]
    shared = len(os.path.commonprefix([each[:-1] for each in parts]))  # noqa: RUF071
    return [decoded("/".join(each[shared:])) for each in parts]


def folders_above(path: str) -> list[str]:
    """Their names, from the nearest outwards."""
    return [decoded(folder.name) for folder in _absolute(path).parents]


def decoded(name: str) -> str:
    """A file's name may hold bytes that are not text, which could not be written out again."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _absolute(path: str) -> Path:
    """Links keep the names that the user sees."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _matches(pattern: str) -> list[str]:
    """A shell on Windows leaves patterns such as *.csv to the program."""
    if os.path.lexists(pattern) or glob.escape(pattern) == pattern:
        return [pattern]
    return glob.glob(pattern) or [pattern]  # noqa: PTH207


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if any(outer.is_relative_to(real) for outer in above):  # a link that leads back up
        return
    try:
        for entry in [entry for entry in folder.iterdir() if not _CLUTTER.fullmatch(entry.name)]:
            if entry.is_dir():
                yield from _walk(entry, (*above, real))
            elif entry.is_file() or not entry.exists():  # a broken link is reported, a pipe is not
                yield entry
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror or error}.") from None


def _identity(path: str) -> object:
    try:
        status = Path(path).stat()
    except OSError:
        return path
    # Some network drives number no files.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _order(path: str) -> tuple[object, ...]:
    """As people count: wave.2 comes before wave.10, in any letter case."""
    parts = [unicodedata.normalize("NFC", part) for part in _absolute(path).parts]
    pieces = (re.split(r"(\d+)", part.casefold()) for part in parts)
    natural = [[int(one) if at % 2 else one for at, one in enumerate(each)] for each in pieces]
    return natural, parts, path
