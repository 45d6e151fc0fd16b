"""Units after numbers, as in 2.05lbs. They are known by their shape, and never converted."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from qceptron.data.cells import is_number

# A word that stands alone could be a name or a label, so only these pass for a unit there.
COMMON_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[°%µμ²³℃].*|[a-z]{1,3}/[a-z]{1,3}(?:\^?\d)?|-|units?"
    r"|[kmcunh]?(?:m|g|s|v|a|w|pa|hz|l|t|ohm|bar)|\*?[cf]|k|h|n|min|sec|deg[cf]?|rad|dps|lux|lx"
    r"|ppm|ppb|rpm|dbm?|psi|pcs|eur|usd",
    re.IGNORECASE,
)
_SYMBOL = r"(?:[^\W\d_]|[°%‰℃℉€$£/*'\"\ufffd])"
# Not 0x1F or 2nd. A unit's only digits are powers, as in m/s^2.
_QUANTITY = re.compile(
    r"\s*(?!0[xb][\da-fA-F])([-+\u2212]?[\d.,]*\d(?:[eE][-+]?\d+)?+)\s?(?!(?i:st|nd|rd|th)\s*$)"
    rf"({_SYMBOL}(?:{_SYMBOL}|[·^()\u207b]|-?[1-4](?!\d))*)\s*"
)
# Whole numbers with more different endings than this allows are labels, such as 1A, 2A and 2C.
_SHARE_OF_ONE_UNIT = 0.8
_ALIASES = {"lux": "lx", "%rh": "%", "mbar": "hpa", "dps": "°/s", "deg/s": "°/s"}
CONVERT = "Convert one of them, or pass --as-is to go on."


def split_unit(cell: str) -> tuple[str, str]:
    """The number and the unit of "1.5C" or "40 %". Any other cell comes back whole, with ""."""
    parts = _QUANTITY.fullmatch(cell)
    return (parts[1], parts[2]) if parts and is_number(parts[1]) else (cell, "")


def is_quantity(cell: str) -> bool:
    """Whether the cell is a number, with or without a unit."""
    return is_number(split_unit(cell)[0])


def column_unit(cells: Sequence[str]) -> str:
    """The commonest unit of a column of measurements, or "" for any other column."""
    quantities = [parts for parts in map(split_unit, cells) if parts[1]]
    if 2 * len(quantities) <= len(cells):
        return ""
    units = Counter(unit for _, unit in dict.fromkeys(quantities))
    ((unit, count),) = units.most_common(1)
    has_fractions = any(re.search(r"[.,]", number) for number, _ in quantities)
    base = min(units, key=len)
    are_related = all(other.endswith(base) for other in units)  # as mV and V are
    is_measured = has_fractions or are_related or count >= _SHARE_OF_ONE_UNIT * units.total()
    return unit if is_measured else ""


def same_unit(one: str, other: str) -> bool:
    """As °C and degC are, or m/s2 and m/s². Letter case tells only milli from mega."""
    texts = (unicodedata.normalize("NFKC", _ALIASES.get(x.casefold(), x)) for x in (one, other))
    bare = (re.sub(r"deg(?=[CFcf])|[°*](?=\w)|[ ^]", "", text).replace("μ", "u") for text in texts)
    return len({(text.casefold(), text[:1] == "M" and len(text) == 2) for text in bare}) == 1


def mixed_units(unit: str, usual: str) -> str:
    """Why a number in another unit than its column's is refused."""
    others = f"are in {usual!r}" if usual else "have no unit"
    return f"It is in {unit!r} where the others {others}, and units are never converted."
