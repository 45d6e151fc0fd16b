"""Writes a model as one Python file, from a template and the translated core."""

import re
from collections.abc import Iterable
from functools import cache, partial
from typing import Any

import jinja2

from qceptron.exporting import saved, self_test
from qceptron.exporting.facts import facts_of
from qceptron.exporting.single_file_code import Code
from qceptron.exporting.templating import environment, template_text
from qceptron.model.files import load_model
from qceptron.output_files import PathLike
from qceptron.translate import viper_module
from qceptron.translate.c import Place
from qceptron.translate.python import comment, name_of
from qceptron_core import Perceptron, layout
from qceptron_core.native import hatch
from qceptron_core.signals.state import RANGE_WORDS

_TEMPLATE = "single_file.py.in"
_WIDTH = 88


def single_file_text(source: Perceptron | PathLike, name: str, viper: bool, whole: bool) -> str:
    model = load_model(source)
    facts = facts_of(model)
    code = Code(model, viper, re.findall(r"\b_\w+", template_text(_TEMPLATE) or ""))
    tables = [place for place in code.places if not place.owner]
    text = _compiled_template().render(
        facts | self_test.CONSTANTS,
        name=name,
        viper=viper,
        whole=whole,
        model=model,
        code=code,
        tables=tables,
        contents=partial(_contents, code),
        layout=layout,
        hatch=hatch,
        viper_module=viper_module,
        range_words=RANGE_WORDS,
        saved_mark=saved.MARK,
        saved_bytes=saved.saved_size(model),
        right_hash=self_test.right_hash(load_model(model), [n for t in tables for n in t.items]),
    )
    return _tidied(text)


@cache
def _compiled_template() -> jinja2.Template:
    templates = environment().overlay()
    templates.filters = templates.filters | {
        "variable": name_of,
        "comment": lambda text: "\n".join(comment(text)),
        "literal": _literal,
        "items": _items,
        "rows": _rows,
        "part": _part,
    }
    return templates.get_template(_TEMPLATE)


def _contents(code: Code, place: Place) -> str:
    """The expression that makes a buffer. Viper's are all views of one array."""
    words = "" if place.owner else _rows(place)
    if place in code.stored:
        words = f"_EXPORTED[{code.stored.index(place)}]"
    if isinstance(code.module, viper_module.ViperModule):
        start = code.module.starts[place.name]
        end = start + len(place.items)
        return f"_placed({start}, {words})" if words else f"_words[{start}:{end}]"
    return f'array("i", {words or f"bytes({4 * len(place.items)})"})' if place.owner else words


@jinja2.pass_context
def _part(context: jinja2.runtime.Context, text: str, title: str, names: list[str]) -> str:
    """As the template's `_load` reads it."""
    text = _tidied(text).strip("\n")
    if context["whole"]:
        return f"\n\n# {title}.\n\n{text}\n"
    hidden = re.sub(r"(?m)^(?=.)", "#| ", re.sub(r"\n\n(?= )", "\n", text))
    return f"\n\n# {title}.\n# {context['identity']}: {' '.join(names)}\n\n{hidden}\n"


def _tidied(text: str) -> str:
    """The macros leave blank lines, also within functions."""
    return re.sub(r"\n{4,}", "\n\n\n", re.sub(r"\n\n+(?= +(?! |def |@))", "\n", text))


def _literal(value: Any) -> str:
    """Users' text appears only here. `_load` would take a # in it for a comment."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= layout.READING_LIMIT:
        value = int(value)
    return ascii(value).replace("#", r"\x23")


def _items(values: Iterable[Any], indent: int = 0) -> str:
    return _tuple([list(map(_literal, values))], indent)


def _rows(place: Place) -> str:
    words, length = list(map(str, place.items)), place.row_length or len(place.items)
    return _tuple([words[at : at + length] for at in range(0, len(words), length)], 0)


def _tuple(rows: list[list[str]], indent: int) -> str:
    """Each row starts a line, and an item is never split."""
    if len(rows) == 1 and len(line := ", ".join(rows[0])) < _WIDTH - 16:
        return f"({line}{',' * (len(rows[0]) == 1)})"
    lines = []
    for row in rows:
        lines.append("")
        for item in row:
            if lines[-1] and len(lines[-1] + item) > _WIDTH:
                lines.append("")
            lines[-1] += f" {item},"
    return "\n".join(["(", *(" " * (indent + 3) + line for line in lines), " " * indent + ")"])
