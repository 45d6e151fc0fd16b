"""Finds the form that most lines of a log share, and turns tuples or pairs into rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from qceptron.data.cells import CUT_OFF, Record, is_comment
from qceptron.data.phrases import listed_names
from qceptron.data.reading.printed_line import is_mostly_numbers, split_pairs, split_tuple
from qceptron.data.reading.text import Line
from qceptron.data.units import is_quantity
from qceptron.errors import InputError

Form = Literal["plain", "tuple", "pairs"]

# One number beside an address, as in "load:0x3fff0030,len:1184".
_BOOT_SETTING = re.compile(r"\w+: ?(?:0x\w{8}, ?\w+:\d+|\d, ?\w+:0x\w+)\s*$")
# Opens with a number, or ends within a bracket that did.
_REMNANT = re.compile(r"^\W*\d|[(\[][-+.\d][^)\]]*$")


def usual_form(sample: Sequence[str]) -> Form:
    """The form of most lines with numbers. Messages have no vote, however many there are."""
    votes = Counter(map(line_form, sample))
    forms: tuple[Form, ...] = ("plain", "tuple", "pairs")
    return max(forms, key=lambda form: votes[form])


def line_form(text: str) -> Form | None:
    # "[12:00:01] 3,4" has brackets too, but only one item in them.
    if re.search(r"[(\[{][^)\]]{0,40}[,\s]", text) and any(
        map(is_quantity, split_tuple(text) or [])
    ):
        return "tuple"
    if split_pairs(text):
        return None if _BOOT_SETTING.match(text) else "pairs"
    words = text.split()
    has_cell = any(is_quantity(cell.strip('" ')) for cell in re.split(r"[,;|\t]", text))
    return "plain" if has_cell or 2 * sum(map(is_quantity, words)) >= len(words) > 0 else None


def _other_line(text: str, has_known_name: bool = False) -> list[str]:
    """A line that is not in the log's form: a remnant of a sample, or a message."""
    is_remnant = has_known_name or _REMNANT.search(text) or is_mostly_numbers(text)
    if [text] == CUT_OFF or (is_remnant and not is_comment(text)):
        return CUT_OFF
    return [f"# {text}" if text.strip() else ""]


def tuple_records(lines: Iterable[Line]) -> Iterator[Record]:
    for row, text in lines:
        cells = split_tuple(text)
        if cells is None and re.fullmatch(r"[^\W\d][\w ]*(?:,\s*[^\W\d][\w ]*)+", text.strip()):
            cells = text.split(",")  # column names, printed once and plainly
        yield row, cells or _other_line(text)


def pair_names(sample: Sequence[str], source: str) -> list[str]:
    """The names on most lines."""
    lines = (split_pairs(text) for text in sample if not _BOOT_SETTING.match(text))
    spelled = [[name for name, _ in pairs] for pairs in lines if pairs]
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
            yield row, _other_line(text, any(name in names for name in found if name))
