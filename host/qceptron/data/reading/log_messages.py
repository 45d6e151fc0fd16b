"""Keeps a log's samples, without their prefixes, and blanks out its other messages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qceptron.data.cells import is_comment
from qceptron.data.phrases import counted, listed_rows, quoted
from qceptron.data.reading.prefixes import (
    SplitLine,
    split_prefix,
    split_terminator,
    without_colours,
)
from qceptron.data.reading.printed_line import (
    is_mostly_numbers,
    printed_numbers,
    share_of_numbers,
    split_pairs,
)
from qceptron.data.reading.printed_log import line_form
from qceptron.data.reading.text import Line
from qceptron.errors import InputError

# Stands for a line that is not the table's. As a comment, it is counted and never read.
_MESSAGE = "//"
# More lines of numbers than a board prints as it starts.
_BOOT_LINES = 100
_BANNER = re.compile(r"\s*[-=~*]{3,}+(?: ?[^\W\d]{2}|\W*+\w.*[-=~*]{3}\s*$)")
_WARNING = re.compile(r"\b(?:[WE]|(?i:warn(?:ing)?|wrn|err(?:or)?|critical))\b")
# These are part of a label, as in "stop!" or "->". A file's head may hold that one label alone.
_SIGNS = "$!>&~@*"
_LAST_IS_LABEL = re.compile(r"[,;\t|](?! *[-+.]?\d)[^,;\t|:=]+$")

# The names on a line, and how many numbers it has.
Shape = tuple[frozenset[str], int]
Numbered = tuple[int, SplitLine]


class _Rival(NamedTuple):
    """A line of numbers under another tag than the samples'."""

    row: int
    prefix: str
    is_alike: bool
    samples_before: int


class LogLines:
    """The head shows which tag the samples have. Lines with any other tag are messages."""

    def __init__(self, head: Sequence[Line], source: str) -> None:
        self._source = source
        lines = [(row, split_prefix(text)) for row, text in head if not is_comment(text)]
        self._head_end = head[-1][0] if head else 0
        samples = (_usual_lines(lines) if any(line.prefix for _, line in lines) else []) or lines
        self._first_row, self._usual = samples[0] if samples else (0, SplitLine("", ""))
        self._shape = _shape(self._usual.body)
        self.terminator = _usual_terminator([line.body for _, line in samples])
        self.has_prefix = self._is_prefix([line for _, line in samples], lines)
        self._refuse_numbered_labels(samples)
        self._tag = self._usual.tag if self.has_prefix else ()
        self.example = next((line.prefix for _, line in samples if line.prefix), "")
        self._rivals: list[_Rival] = []
        self._own = 0

    def bare(self, lines: Iterable[Line]) -> Iterator[Line]:
        self._rivals, self._own = [], 0
        for row, text in lines:
            is_marked = ">" in text or ": " in text or "\x1b" in text or "\0" in text
            if self.has_prefix or is_marked or row <= self._head_end:
                text = self._body(row, text)
            else:
                self._own += 1  # the common case, settled without a closer look
            if self.terminator:
                text = text.rstrip().removesuffix(self.terminator)
            yield row, text
        # A status line, or a boot log, comes now and then. Lines like the samples are more suspect.
        bursts = {rival.samples_before for rival in self._rivals if not rival.is_alike}
        suspicion = len(bursts) + 2 * sum(rival.is_alike for rival in self._rivals)
        if suspicion > max(2, self._own / 2) or len(self._rivals) > max(_BOOT_LINES, self._own):
            self._refuse_rivals(self._rivals[0].row, self._rivals[0].prefix)

    def count_samples(self, count: int) -> None:
        """Those that are read without passing through here."""
        self._own += count

    def notes(self) -> list[str]:
        notes = []
        if self.has_prefix:
            notes.append(f"Dropped each line's prefix, such as {quoted(self.example.strip())}.")
        if rows := [rival.row for rival in self._rivals]:
            lines = counted(len(rows), "line")
            notes.append(f"Did not read {lines} of numbers with another tag ({listed_rows(rows)}).")
        return notes

    def _is_prefix(self, samples: list[SplitLine], lines: list[Numbered]) -> bool:
        if 2 * sum(bool(line.prefix) and not line.may_be_cell for line in samples) > len(samples):
            return True
        # What could be a cell is none if it is a tag or a mark that every sample has.
        tag = self._usual.tag
        is_closed = re.fullmatch(r"\D*[:\]$<>@!]", self._usual.prefix)
        return bool(tag and is_closed) and all(
            line.tag == tag or _shape(line.body) != self._shape for _, line in lines
        )

    def _refuse_numbered_labels(self, samples: list[Numbered]) -> None:
        """Numbers as in "0: 1,2" and "1: 3,4" are no counter or time if a few come again."""
        prefixes = {line.prefix for _, line in samples}
        if 1 < len(prefixes) <= len(samples) / 3 and all(
            re.fullmatch(r"\W*\d{1,2}\W+", line.prefix) and not line.body[:1].isalpha()
            for _, line in samples
        ):
            row, other = next(item for item in samples if item[1].prefix != self._usual.prefix)
            self._refuse_rivals(row, other.prefix)

    def _body(self, row: int, text: str) -> str:
        line = split_prefix(text)
        # An odd quote ends a cell of several lines.
        if line.prefix and not self.has_prefix and (line.may_be_cell or text.count('"') % 2):
            line = SplitLine("", without_colours(text))
        if is_comment(line.body):
            return line.body
        if _BANNER.match(line.body) and not is_mostly_numbers(line.body):
            return _MESSAGE
        if line.tag != self._tag:
            return self._under_another_tag(row, line)
        if _WARNING.search(line.prefix) and _shape(line.body) != self._shape:
            return _MESSAGE
        self._own += row >= self._first_row and bool(line.body.strip())
        return line.body

    def _under_another_tag(self, row: int, line: SplitLine) -> str:
        is_dense = share_of_numbers(line.body) >= share_of_numbers(self._usual.body) > 0
        is_alike = is_dense and _shape(line.body) == self._shape
        if is_alike or (row > self._first_row and is_mostly_numbers(line.body)):
            self._rivals.append(_Rival(row, line.prefix, is_alike, self._own))
            return _MESSAGE
        # A header may come from another function than the samples, or from a bare print.
        is_akin = line.tag[:1] in ((), self._tag[:1]) or re.search(r"[,;\t]", line.body)
        is_header = row < self._first_row and is_akin and not re.search(r"[:=]|\b\d", line.body)
        return line.body if is_header or not line.body.strip() else _MESSAGE

    def _refuse_rivals(self, row: int, prefix: str) -> None:
        usual = quoted(self._usual.prefix.strip())
        raise InputError(
            f"{self._source}: row {self._first_row} opens with {usual} and row {row} with "
            f"{quoted(prefix.strip())}, and both hold numbers. If those are labels, print them as "
            "cells, as in wave,1,2. If not, keep the lines of one kind, or print all the readings "
            "of a sample on one line."
        )


def _shape(body: str) -> Shape:
    return frozenset(name for name, _ in split_pairs(body) or []), len(printed_numbers(body))


def _usual_lines(lines: list[Numbered]) -> list[Numbered]:
    """The lines of one tag and shape that are least like a boot log: varied, numeric and late."""
    groups: defaultdict[object, list[Numbered]] = defaultdict(list)
    for row, line in lines:
        if line_form(line.body):
            groups[line.tag, _shape(line.body)].append((row, line))

    def likeness(group: list[Numbered]) -> float:
        readings = {tuple(printed_numbers(line.body)) for _, line in group}
        body = group[0][1].body
        density = min(3, len(printed_numbers(body))) * share_of_numbers(body)
        return min(4, len(readings)) * density**2 * sum(row for row, _ in group)

    return max(groups.values(), key=likeness, default=[])


def _usual_terminator(texts: list[str]) -> str:
    """The mark that ends most rows. One that also parts their cells is a trailing separator."""
    rows = [split_terminator(text) for text in texts if re.search(r"\d", text)]
    marks = Counter(
        mark.lstrip(_SIGNS) if _LAST_IS_LABEL.search(rest) else mark
        for rest, mark in rows
        if not (mark[-1:] in ",;|" and mark[-1:] in rest)
    )
    return next((mark for mark, count in marks.items() if 2 * count > len(rows)), "")
