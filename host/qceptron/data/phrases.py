"""Pieces of the sentences in notes and errors."""

from collections.abc import Iterable, Sequence
from typing import SupportsFloat

LISTED = 5
QUOTED_CHARS = 60


def quoted(text: str) -> str:
    """The user's text, short and with no control character that could drive a terminal."""
    return repr(text if len(text) <= QUOTED_CHARS else text[:QUOTED_CHARS] + "...")


def in_full(number: SupportsFloat) -> str:
    """Every digit that a float has, since a thin margin or a code needs them."""
    return repr(float(number) + 0.0).removesuffix(".0")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: Sequence[object], most: int = LISTED) -> str:
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def listed_names(names: Iterable[str], most: int = LISTED) -> str:
    return listed([quoted(name) for name in names], most)


def listed_rows(rows: Sequence[object]) -> str:
    return ("row " if len(rows) == 1 else "rows ") + listed(rows)
