"""Splits one line that a board printed: plain, as a tuple, or as name:value pairs."""

import math
import re
from dataclasses import dataclass, field
from itertools import takewhile

from qceptron.data.cells import is_number, parse_number, tidy
from qceptron.data.reading.prefixes import split_prefix, split_terminator
from qceptron.data.units import COMMON_UNIT, is_quantity, split_unit

_TUPLE_START = re.compile(r"""\s*[(\[]|[^"(\[;]*[(\[]\s*[-+.\d]+,""")
_TUPLE_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,()\[\]]+)""")
_PAIR = re.compile(r"(?<![\w.+-])([^\W\d][^:=]{0,80}?)\s*[:=]\s*([^\s:=]*)(?!\S)")
ARROW = re.compile(r"\s*(?:-+>|=>|→)\s*")
_CELL_GAP = re.compile(rf"{ARROW.pattern}|\s*[,;]\s*|\s+(?=[-+.\d])")
# Times of day, the names of values and indices are matched only to be passed over.
_WORD = re.compile(
    r"""\d+:\d\d[\d:.]*|[^\W\d][\w.]*+['"]? ?[:=]|(?<=\w\[)\d+|([^\s,;:=|()\[\]{}'"]+)"""
)
# What sets a second reading apart, as in "20C (68F)" or "20C / 68F".
_ASIDE = re.compile(r"(?<= )(?:\(([-+]?\d[^(),]*)\)(?!\s*[:=])|/(?= ))")
_DICT_MARKS = str.maketrans("", "", "{}'\"")


@dataclass(frozen=True)
class Reading:
    """One printed sample. `names` is None unless the line named its numbers."""

    names: tuple[str, ...] | None
    numbers: tuple[float, ...]
    # One for each number, "" where it has none.
    units: tuple[str, ...] = field(default=(), compare=False)
    tag: tuple[str, ...] = field(default=(), compare=False)


def parse_line(line: str) -> Reading | None:
    """The finite numbers on a line, or None if it holds anything else or is visibly cut off."""
    split = split_prefix(line)
    text = split_terminator(split.body)[0].strip()
    names = None
    if pairs := split_pairs(text):
        names = tuple(name or f"column{at}" for at, (name, _) in enumerate(pairs, 1))
        cells = [cell for _, cell in pairs]
        if not pairs[0][0]:
            return None
    else:
        cells = split_tuple(text) or _CELL_GAP.split(text.rstrip(",; \t"))
    digits, units = zip(*map(split_unit, cells), strict=True)
    numbers = map(parse_number, digits)
    finite = tuple(number for number in numbers if number is not None and math.isfinite(number))
    return Reading(names, finite, units, split.tag) if len(finite) == len(cells) else None


def printed_numbers(line: str) -> list[str]:
    """The numbers on a line of any form."""
    return [word for word in _words(line) if _is_reading(word)]


def is_mostly_numbers(line: str) -> bool:
    """Whether a line of any form looks like a sample, and not like a message."""
    return len(printed_numbers(line)) > 1 and share_of_numbers(line) > 0.5


def share_of_numbers(line: str) -> float:
    return len(printed_numbers(line)) / max(1, len(_words(line)))


def _words(line: str) -> list[str]:
    return [word for word in _WORD.findall(line) if word and not _is_lone_unit(word)]


def _is_lone_unit(word: str) -> bool:
    return bool(COMMON_UNIT.fullmatch(word)) and not re.match(r"\W*\d(?!/)", word)


def _is_reading(word: str) -> bool:
    return is_quantity(word) and not re.match(r"0\d{4}", word)  # an address in a boot log


def split_tuple(line: str) -> list[str] | None:
    """The items of "(1, 2.5, 'up')" or "[1, 2]", flattened. None unless the brackets are whole."""
    if line.lstrip().startswith("{") and not re.search(r"[:=]", line):
        line = line.replace("{", "(").replace("}", ")")  # a row of a C array
    if not _TUPLE_START.match(line):
        return None
    if line.count("(") != line.count(")") or line.count("[") != line.count("]"):
        return None
    items = ("".join(groups) for groups in _TUPLE_ITEM.findall(line))
    return [item for item in items if not item.endswith(":")]  # a caption, as in "gyro: (1, 2)"


def split_pairs(line: str) -> list[tuple[str, str]] | None:
    """The (name, cell) pairs of "x:1, y = 2 cm, up"; a cell that stands alone is named ""."""
    if (":" not in line and "=" not in line) or line.count("{") != line.count("}"):
        return None
    pairs: list[tuple[str, str]] = []
    line = _ASIDE.sub(r"\1", line.translate(_DICT_MARKS))
    fields = re.split(r"[,;|]|(?<![:=])\t", line)
    for text, following in zip(fields, [*fields[1:], ""], strict=True):
        parts = _PAIR.split(text)
        before = ""
        for loose, name, cell in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
            if numbers := _opening_numbers(loose + name):
                _add_loose_words(pairs, before, numbers, ends_pairs=False)
                before, rest = numbers.split()[-1], (loose + name).removeprefix(numbers)
                name = re.sub(r"^\W+", "", rest)
                loose = rest.removesuffix(name)
            if is_number(before) and re.fullmatch(r" [°%*(\[]?", loose):
                loose, name = _unit_and_name(loose[1:] + name, parts[1])
            _add_loose_words(pairs, before, loose, ends_pairs=False)
            pairs.append((tidy(name), cell))
            before = cell
        _add_loose_words(pairs, before, parts[-1], ends_pairs=not _PAIR.search(following))
    named = sum(is_quantity(cell) for name, cell in pairs if name)
    unnamed = sum(is_number(cell) for name, cell in pairs if not name)
    # A colon in a date or a remark does not make a line of pairs.
    starts_named = bool(pairs and pairs[0][0] and not re.search(r"\s\d+$", pairs[0][0]))
    return pairs if named > unnamed or (named and starts_named) else None


def _opening_numbers(text: str) -> str:
    """The unnamed readings before a name: "C 68" of "C 68 F  Light"."""
    words = list(re.finditer(r"\S+", text))[:-1]
    run = takewhile(lambda word: is_quantity(word[0]) or _is_lone_unit(word[0]), words)
    return text[: max((word.end() for word in run if is_quantity(word[0])), default=0)]


def _unit_and_name(text: str, first_name: str) -> tuple[str, str]:
    """Parts a name from the unit of the number before it, as in "Temp: 20 C  Light: 300"."""
    unit, gap, name = text.partition("  ")
    if gap:
        return (unit if re.search(r" [-+]?\d", unit) else unit.split()[0]), name
    words = text.split()
    # These open a name instead: "min temp", or "T out" after "T in".
    openers = ("min", *first_name.lower().split()[:1])
    at = 0
    while (
        at + 1 < len(words)
        and COMMON_UNIT.fullmatch(words[at])
        and words[at].lower() not in openers
    ):
        at += 1
    return " ".join(words[:at]), " ".join(words[at:])


def _add_loose_words(
    pairs: list[tuple[str, str]], before: str, text: str, ends_pairs: bool
) -> None:
    """The word after a number is its unit, but after the last name it may be a label."""
    for word in text.split():
        is_unit = before and split_unit(f"{before} {word}")[1] == word
        if is_unit and (not ends_pairs or _is_lone_unit(word)):
            pairs[-1] = (pairs[-1][0], f"{before} {word}")
        elif not _is_lone_unit(word):
            pairs.append(("", word))
        before = word
