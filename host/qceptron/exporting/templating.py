"""Loads the templates of exported files, and writes numbers and names for them as C."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import jinja2

from qceptron.translate.c import Place

_WIDTH = 100
# All else in a name is escaped, and so is the start of the templates' own prefix.
_UNSAFE = re.compile(rb"[^A-Za-z0-9 _.,:;+=<>()\[\]%#!'|&~^/-]|(?<=[qQ][cC])_")


def template_text(name: str) -> str | None:
    """Jinja's own line statements would swallow the blank lines that follow them."""
    if not (path := Path(__file__).with_name("templates") / name).exists():
        return None
    return re.sub(r"(?m)^//% (.*)", r"{% \1 %}", re.sub(r"(?m)^//#.*\n", "", path.read_text()))


@cache
def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(template_text),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        variable_start_string="${",
        variable_end_string="}",
        keep_trailing_newline=True,
    )
    templates.filters |= {"table": _table, "listed": _numbers, "strings": _strings}
    templates.filters["bytes"] = lambda parts: wrapped(map(str, b"".join(parts)), 4)
    templates.tests["bytes"] = lambda piece: isinstance(piece, bytes)
    return templates


def wrapped(items: Iterable[str], indent: int) -> str:
    margin = " " * (indent + 4)
    lines = textwrap.wrap(", ".join(items), _WIDTH, initial_indent=margin, subsequent_indent=margin)
    return "\n".join(["{", *lines, " " * indent + "}"])


def _table(place: Place, indent: int = 0) -> str:
    """Each row starts a line."""
    words, margin = [f"{word}," for word in place.items], " " * (indent + 4)
    length = place.row_length or len(words)
    rows = (" ".join(words[at : at + length]) for at in range(0, len(words), length))
    lines = (
        textwrap.fill(row, _WIDTH, initial_indent=margin, subsequent_indent=margin) for row in rows
    )
    return "\n".join(["{", *lines, " " * indent + "}"])


def _initialiser(items: Iterable[str]) -> str:
    """As a macro's text. An item is never split."""
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1] + item) > _WIDTH - 36:
            lines.append("")
        lines[-1] += f" {item},"
    return "{" + " \\\n   ".join(lines).strip(" ,") + "}"


def _numbers(values: Sequence[float]) -> str:
    return _initialiser(
        [str(int(n)) if n == int(n) and abs(n) < 2**15 else repr(n) for n in values]
    )


def _strings(names: Sequence[str]) -> str:
    """Users' text appears only here, where three octal digits leave no byte any meaning to C."""
    escaped = (_UNSAFE.sub(lambda found: b"\\%03o" % found[0][0], name.encode()) for name in names)
    return _initialiser([f'"{text.decode()}"' for text in escaped])
