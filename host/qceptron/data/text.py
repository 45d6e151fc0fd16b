"""Bytes to numbered lines, streamed so that a large file is never held whole."""

import io
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from charset_normalizer import from_bytes

from qceptron.data.limits import MAX_LINE_CHARS, LimitError
from qceptron.errors import InputError

Line = tuple[int, str]

ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
HEAD_BYTES = 1 << 20


class Lines:
    """The lines of a seekable stream, without their line ends. Can be iterated once."""

    def __init__(self, stream: BinaryIO, source: str) -> None:
        head = stream.read(HEAD_BYTES)
        if len(head) == HEAD_BYTES:
            # A line end at an even offset splits no character in any of the encodings.
            head = head[: (head.rfind(b"\n") + 1) & ~1]
        stream.seek(0)
        # No threshold: the noise of a board's boot must not disqualify its log.
        match = from_bytes(head, cp_isolation=ENCODINGS, threshold=float("inf")).best()
        if match is None:
            raise InputError(f"{source} is not text. Save it as CSV or .xlsx.")
        self.encoding = match.encoding
        self.ended_mid_line = False
        self._source = source
        self._text = io.TextIOWrapper(stream, self.encoding, errors="backslashreplace")

    def __iter__(self) -> Iterator[Line]:
        line = "\n"
        for row, line in enumerate(iter(partial(self._text.readline, MAX_LINE_CHARS + 1), ""), 1):
            text = line.removesuffix("\n")
            if len(text) > MAX_LINE_CHARS:
                raise LimitError(
                    f"{self._source}, row {row}: the line is longer than the limit of "
                    f"{MAX_LINE_CHARS:,} characters. Give a text file with one sample a line."
                )
            yield row, text.lstrip("\ufeff")
        self.ended_mid_line = not line.endswith("\n")
