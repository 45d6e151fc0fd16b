"""Turns a log of tuples or name:value lines into rows of cells."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from qceptron.data.cells import CUT_OFF, Record, is_comment, is_number
from qceptron.data.phrases import listed_names
from qceptron.data.serial_lines import PREFIX, split_pairs, split_tuple
from qceptron.data.text import Line
from qceptron.errors import InputError

Form = Literal["plain", "tuple", "pairs"]


def lost_its_prefix(head: Sequence[Line]) -> bool:
    first, second, third = (text for _, text in head[:3])
    starts_with_number = re.match(r"[\s,;>]*[-+.\d]|> ", first)
    return bool(starts_with_number and not PREFIX.match(first)) and all(
        PREFIX.match(text) for text in (second, third)
    )


def usual_form(sample: Sequence[str]) -> Form:
    """The form of most lines with numbers. Messages have no vote, however many there are."""
    votes = Counter(map(_form, sample))
    forms: tuple[Form, ...] = ("plain", "tuple", "pairs")
    return max(forms, key=lambda form: votes[form])


def _form(text: str) -> Form | None:
    # "[12:00:01] 3,4" has brackets too, but only one item in them.
    if re.search(r"[(\[][^)\]]{0,40}[,\s]", text) and any(map(is_number, split_tuple(text) or [])):
        return "tuple"
    if split_pairs(text):
        return "pairs"
    words = text.split()
    has_cell = any(is_number(cell.strip('" ')) for cell in re.split(r"[,;|\t]", text))
    return "plain" if has_cell or 2 * sum(map(is_number, words)) >= len(words) > 0 else None


def _other_line(text: str) -> list[str]:
    """A line that is not in the log's form: a remnant of a sample, or a message."""
    remnant = re.search(r"(?:^|[(\[,:=])\s*[-+.]?\d[\d.]*\s*(?:[,)\]\s]|$)", text)
    return CUT_OFF if remnant and not is_comment(text) else [f"# {text}" if text.strip() else ""]


def tuple_records(lines: Iterable[Line]) -> Iterator[Record]:
    for row, text in lines:
        cells = split_tuple(text)
        if cells is None and re.fullmatch(r"[^\W\d][\w ]*(?:,\s*[^\W\d][\w ]*)+", text.strip()):
            cells = text.split(",")  # column names, printed once and plainly
        yield row, cells or _other_line(text)


def pair_names(sample: Sequence[str], source: str) -> list[str]:
    """The names on most lines."""
    spelled = [[name for name, _ in pairs] for text in sample if (pairs := split_pairs(text))]
    counts = Counter(tuple(sorted(names)) for names in spelled)
    (usual, count), *others = sorted(counts.items(), key=lambda item: (-item[1], -len(item[0])))
    if others and others[0][1] > max(2, count / 2):
        raise InputError(
            f"{source}: some lines name {listed_names(usual)} and others "
            f"{listed_names(others[0][0])}. Print all the readings of a sample on one line."
        )
    return next(names for names in spelled if tuple(sorted(names)) == usual)


def pair_records(lines: Iterable[Line], names: list[str]) -> Iterator[Record]:
    for row, text in lines:
        pairs = (None if is_comment(text) else split_pairs(text)) or []
        found = [name for name, _ in pairs]
        if found == names:
            yield row, [cell for _, cell in pairs]
        elif len(set(found)) == len(found) and sorted(found) == sorted(names):
            yield row, [dict(pairs)[name] for name in names]
        else:
            yield row, _other_line(text)
