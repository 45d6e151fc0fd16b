"""The forms in which boards print a sample: plain, as a tuple, or as name:value pairs."""

import math
import re
from dataclasses import dataclass

from qceptron.data.cells import is_number, parse_number, tidy

# The Arduino monitor's "12:00:01.123 -> ", or what a cut-off first line has left of it.
PREFIX = re.compile(r"[\d:. ]{0,30}-> ?")
UNIT = re.compile(
    r"[(\[].*[)\]]|.*[°%µμ²³℃].*|[a-z]{1,3}/[a-z]{1,3}(?:\^?\d)?|-|units?"
    r"|[kmcunh]?(?:m|g|s|v|a|w|pa|hz|l|t|ohm|bar)|\*?[cf]|k|h|n|min|sec|deg[cf]?|rad|dps|lux|lx"
    r"|ppm|ppb|rpm|dbm?|psi|pcs|eur|usd",
    re.IGNORECASE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TUPLE_START = re.compile(r"""\s*[(\[]|[^"(\[;]*[(\[]\s*[-+.\d]+,""")
_TUPLE_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,()\[\]]+)""")
_PAIR = re.compile(r"(?<![\w.+-])([^\W\d][^:=]{0,80}?)\s*[:=]\s*([^\s:=]*)(?!\S)")
_WITH_UNIT = re.compile(r"([-+\u2212]?[\d.,]+(?:[eE][-+]?\d+)?)(\D.*)")
_DICT_MARKS = str.maketrans("", "", "{}'\"")


@dataclass(frozen=True)
class Reading:
    """One printed sample. `names` is None unless the line named its numbers."""

    names: tuple[str, ...] | None
    numbers: tuple[float, ...]


def parse_line(line: str) -> Reading | None:
    """The finite numbers on a line, or None if it holds anything else or is visibly cut off."""
    text = bare_line(line).strip()
    names = None
    if pairs := split_pairs(text):
        names = tuple(name for name, _ in pairs)
        cells = [split_unit(cell)[0] for _, cell in pairs]
        if not all(names):
            return None
    else:
        cells = split_tuple(text) or re.split(r"\s*[,;]\s*|\s+", text.rstrip(",; \t"))
    numbers = [parse_number(cell) for cell in cells]
    finite = tuple(number for number in numbers if number is not None and math.isfinite(number))
    return Reading(names, finite) if len(finite) == len(cells) else None


def bare_line(line: str) -> str:
    """What the board printed, without the monitor's time, colours or padding."""
    if "\x1b" in line or "\0" in line:
        line = _COLOUR.sub("", line).replace("\0", "")
    prefix = PREFIX.match(line) if ">" in line else None
    return line[prefix.end() :] if prefix else line


def split_tuple(line: str) -> list[str] | None:
    """The items of "(1, 2.5, 'up')" or "[1, 2]", flattened. None unless the brackets are whole."""
    if not _TUPLE_START.match(line):
        return None
    if line.count("(") != line.count(")") or line.count("[") != line.count("]"):
        return None
    items = ("".join(groups) for groups in _TUPLE_ITEM.findall(line))
    return [item for item in items if not item.endswith(":")]  # a caption, as in "gyro: (1, 2)"


def split_pairs(line: str, decimal_commas: bool = False) -> list[tuple[str, str]] | None:
    """The (name, cell) pairs of "x:1, y = 2 cm, up"; a cell that stands alone is named ""."""
    if (":" not in line and "=" not in line) or line.count("{") != line.count("}"):
        return None
    pairs: list[tuple[str, str]] = []
    comma = r"(?<!\d),|,(?!\d)" if decimal_commas else ","
    for field in re.split(rf"{comma}|[;|]|(?<![:=])\t", line.translate(_DICT_MARKS)):
        parts = _PAIR.split(field)
        before = ""
        for loose, name, cell in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
            if is_number(before) and re.fullmatch(r" [°*(\[]?", loose):
                pairs.append((_without_unit(loose[1:] + name, parts[1]), cell))
            else:
                pairs += [*_loose_cells(loose), (tidy(name), cell)]
            before = cell
        pairs += _loose_cells(parts[-1])
    named = sum(is_number(split_unit(cell)[0]) for name, cell in pairs if name)
    unnamed = sum(is_number(cell) for name, cell in pairs if not name)
    # A colon in a date or a remark does not make a line of pairs.
    starts_named = bool(pairs and pairs[0][0] and not re.search(r"\s\d+$", pairs[0][0]))
    return pairs if named > unnamed or (named and starts_named) else None


def split_unit(cell: str) -> tuple[str, str]:
    """The number and the unit of "1.5C" or "40%". Any other cell comes back whole, with ""."""
    parts = None if cell.endswith("-") else _WITH_UNIT.fullmatch(cell)
    if parts and is_number(parts[1]) and UNIT.fullmatch(parts[2]):
        return parts[1], parts[2]
    return cell, ""


def _without_unit(name: str, first_name: str) -> str:
    """A name without the unit of the number before it, as in "Temp: 20 C  Light: 300"."""
    _, gap, rest = name.partition("  ")
    if gap:
        return tidy(rest)
    words = tidy(name).split()
    # These open a name instead: "min temp", or "T out" after "T in".
    openers = ("min", *first_name.lower().split()[:1])
    while len(words) > 1 and UNIT.fullmatch(words[0]) and words[0].lower() not in openers:
        del words[0]
    return " ".join(words)


def _loose_cells(text: str) -> list[tuple[str, str]]:
    return [("", word) for word in text.split() if not UNIT.fullmatch(word)]
