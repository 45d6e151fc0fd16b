"""Spares a folder's many short recordings the search for their form, once one has shown it."""

import re
from dataclasses import dataclass

from qceptron.data.reading.table_shape import Layout

_NUMBER = re.compile(rb"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_BARE_LINE = re.compile(rb"0(?:[,;\t ] ?0)* ?\r?")
_LONGEST = 400_000


@dataclass(frozen=True)
class Form:
    separator: str
    layout: Layout


# By the outline of the files that have them.
Forms = dict[tuple[bytes, bytes], Form]


def outline_of(content: bytes) -> tuple[bytes, bytes] | None:
    """Any header, and what every other line is but for its numbers. None unless all are alike."""
    if len(content) > _LONGEST or not content.endswith(b"\n"):
        return None
    first, *lines, _ = _NUMBER.sub(b"0", content).split(b"\n")
    if len(lines) < 8 or len(set(lines)) > 1 or not _BARE_LINE.fullmatch(lines[0]):
        return None
    return b"" if first == lines[0] else content.partition(b"\n")[0], lines[0]
