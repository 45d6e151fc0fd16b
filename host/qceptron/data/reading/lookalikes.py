"""Marks that may mean two things in a line: a comma between digits, and a # at its start."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from qceptron.data.cells import is_number
from qceptron.data.phrases import quoted
from qceptron.data.reading.text import Line
from qceptron.errors import InputError

# As in "T:23,5", or in "23,59, 53,6", where a space follows only some of the commas.
_COMMA_NUMBER = re.compile(
    r"[^\W\d]\s*[:=]\s*[-+\u2212]?\d+,\d+(?![.,]?\w)|\d,\s+[-+]?\d+,\d|^\W*\d+,\d+,\s+[-+]?\d"
)
_HASH_LABEL = re.compile(r"\s*#([^\s,;|]+|(?! ))[\s,;|]+[-+.]?\d")


def has_decimal_commas(head: Sequence[Line], decimal: str | None, source: str) -> bool:
    """Raises if most lines may have them, and no mark was named."""
    texts = [text for _, text in head if re.search(r"\d", text)]
    suspects = list(filter(_COMMA_NUMBER.search, texts))
    if decimal is None and 2 * len(suspects) > len(texts):
        raise InputError(
            f"{source}: in {quoted(suspects[0])}, a comma may be a decimal comma or a separator. "
            "Pass --decimal , if it is the first, or --separator , if it is the second."
        )
    return decimal == "," and bool(suspects)


def with_hash_labels(head: Sequence[Line], lines: Iterable[Line]) -> Iterable[Line]:
    """A label such as #ff0000 comes again, and is no other row's label or number commented out."""
    firsts = {re.split(r"[\s,;|]", text.strip())[0] for _, text in head}

    def label_of(text: str) -> str | None:
        found = _HASH_LABEL.match(text)
        is_label = found and not is_number(found[1]) and (found[1] or "\0") not in firsts
        return found[1] if found and is_label else None

    def shielded(start: int) -> Iterator[Line]:
        for row, text in lines:  # no comment opens with this invisible mark, and no name keeps it
            yield row, "\u200b" * (row >= start and label_of(text) is not None) + text

    counts = Counter(label_of(text) for _, text in head)
    rows = [row for row, text in head if label_of(text) is not None and counts[label_of(text)] > 1]
    return shielded(rows[0]) if rows else lines
