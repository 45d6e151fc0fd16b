"""What the text of one cell means: a number, a word or nothing."""

import math
import re
import unicodedata
from functools import lru_cache

# A row's number in its file, and its cells.
Record = tuple[int, list[str]]
# Stands for the cells of a line that is visibly cut off. No real cell holds a NUL.
CUT_OFF = ["\0"]

_SPREADSHEET_ERROR = r"\#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|NV|WERT!)"
# "Na" is left out on purpose: it is sodium.
_MISSING = re.compile(rf"|\?|NA|na|(?i:n/a|<na>|[+-]?(?:nan|inf|infinity)|{_SPREADSHEET_ERROR})")
_COMMENT = re.compile(rf"\s*(?!{_SPREADSHEET_ERROR})(?:\#|//)")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff]")
# The typographic minus, and the signs that go with full-width digits.
_PLAIN_SIGNS = str.maketrans("\u2212\uff0d\uff0b\uff0e", "--+.")

# Gaps in a column of numbers, but fair names for a class. Arduino prints "ovf" on overflow.
GAP_WORDS = ("none", "null", "na", "-", "--", ".", "ovf", "missing")
# Numbers in a feature, but names of classes in a target.
SWITCH_WORDS = {"false": 0, "true": 1, "no": 0, "yes": 1, "off": 0, "on": 1}


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '\u2019]\d{{3}})+)"
    # "5." is a number, but "5," is a number and a separator.
    fraction = r"\.\d*" if decimal == "." else r",\d+"
    return re.compile(rf"[+-]?(?:{whole}(?:{fraction})?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '\u2019"), ",": str.maketrans(",", ".", ". '\u2019")}


def tidy(text: str) -> str:
    """Text without stray spaces, control characters or invisible marks."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _CONTROLS.sub(" ", _INVISIBLE.sub("", text)))
    return " ".join(text.split())


def name_key(text: str) -> str:
    """Equal for names and labels that differ only in letter case or spaces."""
    return tidy(text).replace(" ", "").casefold()


def _plain_signs(cell: str) -> str:
    return cell.strip() if cell.isascii() else tidy(cell).translate(_PLAIN_SIGNS)


def parse_number(cell: str, decimal: str = ".") -> float | None:
    """What float() gives for the same digits written plainly, or None for anything else."""
    text = _plain_signs(cell)
    if not _NUMBER[decimal].fullmatch(text):
        return None
    number = float(text.translate(_TO_PYTHON[decimal]))
    return number if math.isfinite(number) else math.nan


@lru_cache(maxsize=1 << 16)  # the head of a file is gone over several times
def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    text = _plain_signs(cell)
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip()))


def is_word(cell: str) -> bool:
    """Whether the cell holds text that has no place in a column of numbers."""
    return not (is_number(cell) or is_missing(cell) or cell.strip().lower() in GAP_WORDS)


def is_switch(cell: str) -> bool:
    return cell.strip().lower() in SWITCH_WORDS


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text))


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that a trailing separator leaves."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def number_name(number: float) -> str:
    """A number as a label, so that 1, +1 and 1.0 are spelled alike."""
    return str(int(number)) if number.is_integer() else repr(number)
