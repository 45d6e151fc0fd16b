"""Opens a file of any supported form as numbered rows of text cells."""

import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

from qceptron.data.cells import is_comment
from qceptron.data.delimited import find_separator, named_separator, split_lines
from qceptron.data.phrases import listed_names
from qceptron.data.serial_lines import PREFIX, bare_line, split_pairs, split_tuple
from qceptron.data.text import Line, Lines
from qceptron.data.workbook import ZIP_SIGNATURE, workbook_rows
from qceptron.errors import InputError

Record = tuple[int, list[str]]
Content = TypeVar("Content", str, list[str])

# Stands for the cells of a line that is visibly cut off. No real cell holds a NUL.
CUT_OFF = ["\0"]

# The layout of a file is judged from its head, which is shorter when the rows are long.
HEAD_ROWS = 1000
HEAD_SIZE = 50_000
HEAD_MIN_ROWS = 60

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF": "a PDF",
    b"\x93NUMPY": "a .npy array",
    b"PAR1": "a Parquet file",
}
_EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)


@dataclass
class Sheet:
    """A file being read. `separator` is None unless it is plain separated text."""

    source: str
    records: Iterator[Record]
    lines: Lines | None = None
    separator: str | None = None
    # Set when each line names its own cells.
    names: list[str] | None = None
    notes: list[str] = field(default_factory=list)


def take_head(items: Iterator[tuple[int, Content]]) -> list[tuple[int, Content]]:
    """Consumes the first items; blank ones are kept but not counted."""
    head = []
    rows = size = 0
    for item in items:
        head.append(item)
        rows += any(item[1])
        size += len(item[1])
        if rows >= HEAD_ROWS or (size >= HEAD_SIZE and rows >= HEAD_MIN_ROWS):
            break
    return head


@contextmanager
def open_sheet(path: str | os.PathLike[str], separator: str | None) -> Iterator[Sheet]:
    name = os.fspath(path)
    source = "standard input" if name == "-" else name
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
            if name == "-" or not stream.seekable():
                spool = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, spool)
                spool.seek(0)
                stream = cast(BinaryIO, spool)
            yield _sheet(stream, source, separator)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from None


def _sheet(stream: BinaryIO, source: str, separator: str | None) -> Sheet:
    start = stream.read(8)
    stream.seek(0)
    if start.startswith(ZIP_SIGNATURE):
        notes: list[str] = []
        return Sheet(source, workbook_rows(stream, source, notes), notes=notes)
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise InputError(f"{source} is {kind}. Save its table as CSV or .xlsx.")
    return _text_sheet(Lines(stream, source), source, separator)


def _text_sheet(lines: Lines, source: str, separator: str | None) -> Sheet:
    remaining = iter(lines)
    head = take_head(remaining)
    cut: list[Record] = []
    if head and (declared := _EXCEL_SEPARATOR.fullmatch(head[0][1])):
        separator = separator or declared[1]
        del head[0]
    if len(head) > 2 and _lost_its_prefix(head):
        cut.append((head.pop(0)[0], CUT_OFF))
    bare = ((row, bare_line(text)) for row, text in chain(head, remaining))
    sample = [bare_line(text) for _, text in head if text.strip() and not is_comment(text)]
    with_digits = [text for text in sample if re.search(r"\d", text)]

    if separator is None:
        if 2 * sum(_is_tuple(text) for text in with_digits) > len(with_digits):
            return Sheet(source, chain(cut, _tuple_records(bare)), lines)
        if names := _pair_names(with_digits, source):
            return Sheet(source, chain(cut, _pair_records(bare, names)), lines, names=names)
    separator = find_separator(sample) if separator is None else named_separator(separator)
    return Sheet(source, chain(cut, split_lines(bare, separator, source)), lines, separator)


def _lost_its_prefix(head: Sequence[Line]) -> bool:
    first, second, third = (text for _, text in head[:3])
    starts_with_number = re.match(r"[\s,;]*[-+.\d]", first)
    return bool(starts_with_number and not PREFIX.match(first)) and all(
        PREFIX.match(text) for text in (second, third)
    )


def _is_tuple(text: str) -> bool:
    # "[12:00:01] 3,4" starts with a bracket too, but has only one item in it.
    return bool(split_tuple(text)) and bool(re.match(r"\s*[(\[][^)\]]*[,\s]", text))


def _other_line(text: str) -> list[str]:
    """A line that is not in the log's form: a remnant of a sample, or a message."""
    remnant = re.search(r"(?:^|[(\[,:=])\s*[-+.]?\d[\d.]*\s*(?:[,)\]\s]|$)", text)
    return CUT_OFF if remnant and not is_comment(text) else [f"# {text}" if text.strip() else ""]


def _tuple_records(lines: Iterable[Line]) -> Iterator[Record]:
    for row, text in lines:
        cells = split_tuple(text)
        if cells is None and re.fullmatch(r"[^\W\d][\w ]*(?:,\s*[^\W\d][\w ]*)+", text.strip()):
            cells = text.split(",")  # column names, printed once and plainly
        yield row, cells or _other_line(text)


def _pair_names(sample: Sequence[str], source: str) -> list[str] | None:
    """The names on most lines, if most lines are name:value pairs."""
    spelled = [[name for name, _ in pairs] for text in sample if (pairs := split_pairs(text))]
    if 2 * len(spelled) <= len(sample):
        return None
    counts = Counter(tuple(sorted(names)) for names in spelled)
    (usual, count), *others = sorted(counts.items(), key=lambda item: (-item[1], -len(item[0])))
    if others and others[0][1] > max(2, count / 2):
        raise InputError(
            f"{source}: some lines name {listed_names(usual)} and others "
            f"{listed_names(others[0][0])}. Print all the readings of a sample on one line."
        )
    return next(names for names in spelled if tuple(sorted(names)) == usual)


def _pair_records(lines: Iterable[Line], names: list[str]) -> Iterator[Record]:
    for row, text in lines:
        pairs = (None if is_comment(text) else split_pairs(text)) or []
        found = [name for name, _ in pairs]
        if found == names:
            yield row, [cell for _, cell in pairs]
        elif len(set(found)) == len(found) and sorted(found) == sorted(names):
            yield row, [dict(pairs)[name] for name in names]
        else:
            yield row, _other_line(text)
