"""Opens a file of any supported form as numbered rows of text cells."""

import io
import json
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from qceptron.data.cells import Record, is_comment
from qceptron.data.limits import MAX_LINE_CHARS
from qceptron.data.reading.beats import RESET_BANNER
from qceptron.data.reading.delimited import find_separator, named_separator, split_lines
from qceptron.data.reading.log_messages import LogLines
from qceptron.data.reading.lookalikes import has_decimal_commas, with_hash_labels
from qceptron.data.reading.printed_line import ARROW
from qceptron.data.reading.printed_log import pair_names, pair_records, tuple_records, usual_form
from qceptron.data.reading.signal_files import is_signal
from qceptron.data.reading.text import Line, Lines
from qceptron.data.reading.workbook import ZIP_SIGNATURE, workbook_rows
from qceptron.data.table import NoRowsError
from qceptron.errors import InputError

Content = TypeVar("Content", str, list[str])
Openable = str | os.PathLike[str] | zipfile.Path

# The layout of a file is judged from its head, which is shorter when the rows are long.
HEAD_ROWS = 1000
HEAD_SIZE = 50_000
HEAD_MIN_ROWS = 60
# With no line end in these, the first line is too long in any encoding, and the rest is not read.
_OPENING_BYTES = 8 * MAX_LINE_CHARS
_LOGS = (".log", ".LOG", ".txt", ".TXT")

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF": "a PDF",
    b"\x93NUMPY": "a .npy array",
    b"PAR1": "a Parquet file",
    b"RIFF": "a media file",
}
# Text that would pass for a table, and be misread. "7 12:30" is a time of day instead.
_OTHER_TEXT_FORMATS = {
    "ARFF": re.compile(r"(?i)@(?:relation|attribute)\s.*"),
    "LIBSVM": re.compile(r"(?![^:]*(:\d\d\b[^:]*)+$)[-+.,\d]+(\s+(qid|\d+):[-+.\deE]+)+(\s+#.*)?"),
}
_NUMBERS_AND_ARROW = re.compile(rf"[-+.,;\d\seE]*\d{ARROW.pattern}")
_EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)


@dataclass
class Sheet:
    """A file being read. `separator` is None unless it is plain separated text."""

    source: str
    records: Iterator[Record]
    lines: Lines | None = None
    log: LogLines | None = None
    separator: str | None = None
    decimal: str | None = None
    # Set when each line names its own cells.
    names: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    # Whether its lines are split just as they stand.
    is_plain: bool = False

    @cached_property
    def is_log(self) -> bool:
        """Whether a program printed it, where a spreadsheet may have been typed."""
        if not (self.lines and self.log):
            return False
        is_printed = self.log.has_prefix or self.separator is None or self.source[-4:] in _LOGS
        return is_printed or bool(RESET_BANNER.search(self.lines.text[:HEAD_SIZE]))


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


def read_content(path: Openable) -> tuple[bytes, str]:
    """With the file's name for messages. A first line that is too long is not read to its end."""
    source = "standard input" if str(path) == "-" else str(path)
    opened = path if isinstance(path, zipfile.Path) else Path(path)
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else opened.open("rb") as file:
            content = file.read(_OPENING_BYTES)
            has_end = re.search(rb"[\r\n]", content)
            if has_end or content.startswith(ZIP_SIGNATURE) or is_signal(content):
                content += file.read()
    except (OSError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"Cannot read {source}: {getattr(error, 'strerror', 0) or error}."
        ) from None
    return content, source


def read_sheet(content: bytes, source: str, separator: str | None, decimal: str | None) -> Sheet:
    if content.startswith(ZIP_SIGNATURE):
        notes: list[str] = []
        return Sheet(source, workbook_rows(io.BytesIO(content), source, notes), notes=notes)
    for signature, kind in _OTHER_FORMATS.items():
        if content.startswith(signature):
            raise InputError(f"{source} is {kind}. Save its table as CSV or .xlsx.")
    return _text_sheet(Lines(content, source), source, separator, decimal)


def _text_sheet(lines: Lines, source: str, separator: str | None, decimal: str | None) -> Sheet:
    if _is_json(lines.text):
        raise NoRowsError(
            f"{source} is a JSON document, but not Edge Impulse's. Save its table as CSV or .xlsx."
        )
    remaining = lines.but_for_stretches()
    head = take_head(remaining)
    _refuse_other_formats(head, source)
    if head and (declared := _EXCEL_SEPARATOR.fullmatch(head[0][1])):
        separator = separator or declared[1]
        del head[0]
    has_commas = has_decimal_commas(head, decimal or (separator and "."), source)
    rows = with_hash_labels(head, chain(head, remaining))
    if has_commas:
        rows = ((row, re.sub(r"(?<=\d),(?=\d)", ".", text)) for row, text in rows)
    head = take_head(remaining := iter(rows))
    log = LogLines(head, source)
    sample = [text for _, text in log.bare(head) if text.strip() and not is_comment(text)]
    bare = log.bare(chain(head, remaining))
    sheet = partial(Sheet, source, lines=lines, log=log, decimal="." if has_commas else decimal)

    form = usual_form(sample) if separator is None else "plain"
    if form == "tuple":
        return sheet(tuple_records(bare))
    if form == "pairs":
        names = pair_names(sample, source)
        return sheet(pair_records(bare, names), names=names)
    arrows = sum(bool(_NUMBERS_AND_ARROW.match(text)) for text in sample)
    if has_arrows := separator is None and 2 * arrows > len(sample):
        gap = find_separator([ARROW.split(text)[0] for text in sample])
        sample = [ARROW.sub(gap, text) for text in sample]
        bare = ((row, ARROW.sub(gap, text)) for row, text in bare)
    separator = find_separator(sample) if separator is None else named_separator(separator)
    is_plain = separator.isascii() and not (
        has_commas or has_arrows or log.has_prefix or log.terminator
    )
    return sheet(split_lines(bare, separator, source), separator=separator, is_plain=is_plain)


def _is_json(text: str) -> bool:
    """One document that holds lists or objects, unlike a log with an object on each line."""
    try:
        return bool(re.match(r"\s*[\[{][^\[{]*[\[{]", text) and json.loads(text))
    except (ValueError, RecursionError):
        return False


def _refuse_other_formats(head: list[Line], source: str) -> None:
    texts = [text.strip() for _, text in head if text.strip()[:1] not in "%#"]
    for kind, line in _OTHER_TEXT_FORMATS.items():
        if any(map(line.fullmatch, texts[:3])):
            raise InputError(f"{source} is in the {kind} format. Save its table as CSV or .xlsx.")
