"""Decodes the bytes of a text file, and numbers its lines as an editor does."""

import logging
import re
from collections.abc import Callable, Iterator

from bs4.dammit import UnicodeDammit

from qceptron.data.limits import MAX_LINE_CHARS, LimitError
from qceptron.data.phrases import listed_rows

Line = tuple[int, str]

# Tried in this order, unless there is a byte-order mark. Latin-1 takes the five bytes that
# Windows-1252 leaves undefined, so that the noise of a board's boot cannot disqualify its log.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]

# str.splitlines() would also break at form feeds and other characters that such noise holds.
# A match ends one character past the limit, so that a huge line is refused without a full scan.
_LINE = re.compile(rf"(?!\Z)([^\r\n]{{0,{MAX_LINE_CHARS + 1}}})\r?\n?")

_STRETCH_CHARS, _LAST_ROWS = 400_000, 1000

# The library would tell the terminal that it cannot decode an empty file.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class Lines:
    """The lines of a text file, without their line ends."""

    def __init__(self, content: bytes, source: str) -> None:
        decoded = UnicodeDammit(content, user_encodings=ENCODINGS)
        self.text = decoded.unicode_markup or ""
        self._source = source
        self.encoding = str(decoded.original_encoding)
        # It gets a first row and the text from there, and says whether it has dealt with them.
        self.take_stretch: Callable[[int, str], bool] | None = None
        self.ended_mid_line = not self.text.endswith(("\n", "\r"))

    def __iter__(self) -> Iterator[Line]:
        return self._numbered(0, len(self.text), 1)

    def but_for_stretches(self) -> Iterator[Line]:
        """Without the stretches that `take_stretch` takes, once that is set.

        It is offered none near the end, whose last rows are judged by those before them.
        """
        start, row, last = 0, 1, len(self.text)
        for _ in range(_LAST_ROWS):
            last = max(0, self.text.rfind("\n", 0, last))
        # A quoted cell can run over lines, and so over a stretch.
        last_quote = self.text.rfind('"')
        while (end := self.text.find("\n", start + _STRETCH_CHARS, last)) >= 0:
            text = self.text[start:end]
            if self.take_stretch and start > last_quote and self.take_stretch(row, text):
                row += text.count("\n") + 1
            else:
                for line in self._numbered(start, end + 1, row):
                    yield line
                    row += 1
            start = end + 1
        yield from self._numbered(start, len(self.text), row)

    def _numbered(self, start: int, end: int, first_row: int) -> Iterator[Line]:
        for row, line in enumerate(_LINE.finditer(self.text, start, end), first_row):
            if len(text := line[1]) > MAX_LINE_CHARS:
                raise LimitError(
                    f"{self._source}, row {row}: the line is longer than the limit of "
                    f"{MAX_LINE_CHARS:,} characters. Give a text file with one sample a line."
                )
            yield row, text.lstrip("\ufeff")  # files joined end to end keep their marks

    def text_of(self, row: int) -> str:
        return next(text.strip() for number, text in self if number == row)

    def notes(self) -> list[str]:
        notes = []
        if not self.encoding.startswith("utf"):
            notes.append("Read the text as Western European, since it is not valid UTF-8.")
        if "\ufffd" in self.text:  # left by a serial monitor or an editor
            rows = listed_rows([row for row, text in self if "\ufffd" in text])
            notes.append(
                f"Some characters could not be decoded ({rows}), so a label there may be "
                "misspelt. Retype them, and save the file as UTF-8."
            )
        return notes
