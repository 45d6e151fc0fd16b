"""What a terminal or a logger adds around one printed line: a prefix, colours and a terminator.

A prefix is a run of pieces, each a time, a mark, a log level or a tag. No tool is known by name, so
the pieces may come in any order.
"""

import re
from typing import NamedTuple

_CLOCK = r"\d{1,2}:\d\d:\d\d(?:[.:]\d+)?(?:,\d{3}(?=[\s\]:]))?"
_DATE = r"(?:\d+[-/.]\d+(?:[-/.]\d+)?|[A-Z][a-z]{2} +\d+)"
_LEVEL = r"\b(?:[IWEDV]|(?i:info?|warn(?:ing)?|wrn|err(?:or)?|debug|dbg|trace|verbose|critical))\b"
_NAME = r"[^\W\d][\w./-]*+(?:\(\)|\[\d+\])?"
_TOPIC = r"[^\W\d][\w-]*+(?:/[\w-]+)+"  # home/env/1
_PIECES = {
    "time": (
        r"[\d:.]* ?(?:->|>+(?=\s))",  # 12:00:01.123 ->, or what a cut has left of it
        rf"(?:{_DATE}[ T])?{_CLOCK}(?:Z|[+-]\d\d:?\d\d| [AP]M)?(?::?(?=\s)|:(?=[A-Z]))",
        rf"[\[(][\w ./-]*?{_CLOCK}[\w :+-]*[\])]:?",
        r"\[ *\d[\d.]* ?[mu]?s?\]:?|\d[\d.]*(?: ?m?s)?:(?= )",  # [ 12.345] or 1300:
        r"(?i:sample|reading|measurement|row|line|frame|packet) #?\d+:(?= )",  # not "Sensor 2:"
    ),
    "logger": (
        r"[IWEDV] \(\d[\d:.]*\)",
        rf"\d+ +\d+ [IWEDV](?= {_NAME} *: )",  # the ids of a process and a thread
        _TOPIC + r"""(?= (?:[(\[]?[-+.\d]+,|\{"))""",
        rf"<{_LEVEL} *>|{_LEVEL}:{_NAME}:|(?=\w\w){_LEVEL}(?= +[^\s:=])",
        r"\[[^\W\d][^\[\],=]{0,60}\]:?",  # [I] or [main.cpp:42]
        rf"(?<=[-|] ){_NAME}(?::[\w<>]+)*(?= +[-|] )",  # - sensors -
    ),
    "mark": (r"(?<= )[-|](?= )", r"^[$<>@!](?=[-+.(\w])"),
    # Without a space after it, not the start of a path or a MAC address.
    "tag": (rf"{_NAME}(?: {_NAME}){{0,2}} ?:(?=\s|[^\s:/\\]+[,;=\s])", rf"{_NAME}>(?= )"),
}
_ANY_PIECE = "|".join(f"(?P<{kind}>{'|'.join(forms)})" for kind, forms in _PIECES.items())
# Before a separator it is a cell instead.
_PIECE = re.compile(rf"\s*+(?>{_ANY_PIECE})(?!\s*[,;=])")
# A monitor may show the escape character as a symbol, or lose it.
_COLOUR = re.compile(r"(?:[\x1b\u241b]|\^\[)\[[0-9;?]*[A-Za-z]|\[[01];\d\dm|\[0m\s*$|\0")
# Not the # of a label like C#.
_TERMINATOR = re.compile(
    r"(?:[,;|$!>&~@]|(?<![A-Za-z])[#*]|(?<=[\d)])\.|\\[rn]|(?i:<(?:br|cr|lf)>)){1,32}\s*$"
)
_NAMED_NUMBER = re.compile(r"""(?<!\w)[^\W\d][^\s:=]{0,80}+\s*[:=]\s*[-+\u2212.]?\d""")
_TAG_WORD = re.compile(rf"\b(?!{_LEVEL})[^\W\d]\w*(?:/\d+)*")
_NUMBER = re.compile(r"(?<![\w.^])\.?\d[\d.]*")
_ZONE = re.compile(r"(?:[A-Z]{1,3}T|UTC|(?i:[ap]m)|[+-]\d\d:?[03]0)\s*[,;]")
_MAX_PIECES = 12


class SplitLine(NamedTuple):
    prefix: str
    body: str
    # The words of the prefix, which say what printed the line, or else label it.
    tag: tuple[str, ...] = ()
    # Only the other lines can tell, as in "12:00:01 1.5 2" or "Fault: inner,1.5,2".
    may_be_cell: bool = False


def split_prefix(line: str) -> SplitLine:
    line = without_colours(line)
    best = SplitLine("", line, may_be_cell=True)
    prefix = kind = ""
    words: tuple[str, ...] = ()
    for _ in range(_MAX_PIECES):
        follows_logger = kind == "logger" and prefix.endswith((")", "]", ">"))
        piece = _PIECE.match(line, len(prefix))
        if not piece or (piece["tag"] and not _is_tag(line[piece.end() :], follows_logger)):
            break
        prefix, body, kind = line[: piece.end()], line[piece.end() :], piece.lastgroup or ""
        if kind in ("logger", "tag"):
            words += tuple(_TAG_WORD.findall(piece[0]))
        # A lone E or INFO may be a label.
        tag = words if words or re.search(r"\d", prefix) else (prefix.strip(" :"),)
        # The longest that is surely a prefix wins: in "12:00:01 -> INFO 1 2", INFO is a cell.
        if not (may_be_cell := _may_be_cell(prefix, body)) or best.may_be_cell:
            best = SplitLine(prefix, body.lstrip(), tag, may_be_cell)
    return best


def without_colours(line: str) -> str:
    return _COLOUR.sub("", line) if "[" in line or "\0" in line else line


def split_terminator(line: str) -> tuple[str, str]:
    """The line, and the mark such as ";" at its end."""
    mark = _TERMINATOR.search(line)
    return (line[: mark.start()], mark[0].strip()) if mark else (line, "")


def _is_tag(rest: str, follows_logger: bool) -> bool:
    """Whether a word and a colon stand before all of this, and not just before its first cell."""
    if _NAMED_NUMBER.search(rest):
        # In "state: hot temp: 20" the first word is a value; in "I (13) env: air temp: 20", not.
        name = r"[^,;\t:=]*" if follows_logger else r"[^\s,;:=]*"
        return bool(re.match(rf"""\s*(?:{{['"])?[^\W\d]{name}\s*[:=]""", rest))
    return follows_logger or len(_NUMBER.findall(re.sub(_CLOCK, "0", rest))) != 1


def _may_be_cell(prefix: str, body: str) -> bool:
    is_closed = prefix[-1] in ":>)]" or re.search(rf"{_LEVEL}.* -$", prefix)
    if is_closed and not body.startswith("\t"):
        has_number = re.search(r"(?<!\w)\d", prefix) or re.match(r"\s*[-+\u2212.]?\d", body)
        return not (re.search(r"\w", prefix) and (has_number or _is_pairs_or_tuple(body)))
    if re.fullmatch(_TOPIC, prefix):
        return False
    if not re.search(r"\d", prefix):
        return not re.match(r"\s+[-+.\d]+,\S*$", body)
    # A bare time is a column if white space also parts the cells after it.
    is_spaced = re.search(r"[^\s,;]\s+[^\s,;]", body) or not re.search(r"[,;]", body)
    has_year = prefix[0].isalpha() and re.match(r" \d{4}\b", body)
    is_column = is_spaced or has_year or _ZONE.match(body.lstrip())
    return bool(is_column) and not _is_pairs_or_tuple(body)


def _is_pairs_or_tuple(body: str) -> bool:
    return bool(_NAMED_NUMBER.search(body) or re.match(r"\s*[(\[]\W*+(?:\d|\w+')", body))
