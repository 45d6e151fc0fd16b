"""Bytes to numbered lines, streamed so that a large file is never held whole."""

import io
import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import BinaryIO

from charset_normalizer import from_bytes

from qceptron.data.limits import MAX_LINE_CHARS, LimitError
from qceptron.data.phrases import listed_rows
from qceptron.errors import InputError

Line = tuple[int, str]

# The first that fits wins: other text is hardly ever valid UTF-8 by chance.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
HEAD_BYTES = 1 << 20


class Lines:
    """The lines of a seekable stream, without their line ends. Can be iterated once."""

    def __init__(self, stream: BinaryIO, source: str) -> None:
        # No threshold: the noise of a board's boot must not disqualify its log.
        matches = from_bytes(
            _sample(stream), cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        fitting = [name for match in matches for name in match.could_be_from_charset]
        if not fitting:
            raise InputError(f"{source} is not text. Save it as CSV or .xlsx.")
        stream.seek(0)
        self.encoding = min(fitting, key=ENCODINGS.index)
        self._garbled: list[int] = []
        self.ended_mid_line = False
        self._source = source
        self._text = io.TextIOWrapper(stream, self.encoding, errors="replace")

    def __iter__(self) -> Iterator[Line]:
        self._text.seek(0)
        self._garbled, line = [], "\n"
        for row, line in enumerate(iter(partial(self._text.readline, MAX_LINE_CHARS + 1), ""), 1):
            text = line.removesuffix("\n")
            if len(text) > MAX_LINE_CHARS:
                raise LimitError(
                    f"{self._source}, row {row}: the line is longer than the limit of "
                    f"{MAX_LINE_CHARS:,} characters. Give a text file with one sample a line."
                )
            if "\ufffd" in text:
                self._garbled.append(row)
            yield row, text.lstrip("\ufeff")
        self.ended_mid_line = not line.endswith("\n")

    def text_of(self, row: int) -> str:
        """Reads a line again, for a message. Ends the iteration."""
        self._text.seek(0)
        return next(islice(self._text, row - 1, None)).strip()

    def notes(self) -> list[str]:
        notes = []
        if self.encoding in ("cp1252", "latin_1"):
            notes.append("Read the text as Western European, since it is not valid UTF-8.")
        if self._garbled:
            notes.append(
                f"Some characters could not be decoded ({listed_rows(self._garbled)}), so a label "
                "there may be misspelt. Retype them, and save the file as UTF-8."
            )
        return notes


def _sample(stream: BinaryIO) -> bytes:
    """The first block of whole lines that can tell encodings apart, as ASCII cannot."""
    while len(block := stream.read(HEAD_BYTES)) == HEAD_BYTES:
        # A line end at an even offset splits no character in any of the encodings.
        end = (max(block.rfind(b"\n"), block.rfind(b"\r")) + 1) & ~1
        if not end or not block[:end].isascii():
            return block[:end]
        stream.seek(end - HEAD_BYTES, io.SEEK_CUR)
    return block
