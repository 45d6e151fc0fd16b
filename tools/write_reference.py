"""Writes the manual's pages of options and of the Python API, from the code."""

import inspect
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import typer

import qceptron
from qceptron.cli import app
from qceptron.cli.options import help_row
from qceptron.data.option import Heading
from qceptron.learning.options import OPTIONS

FOLDER = Path(__file__).resolve().parents[1] / "docs/reference"
_ORIGIN = "<!-- Written by tools/write_reference.py. Change the code, and run that. -->"
_OPTIONS = """# Options

`qceptron COMMAND --help` prints the same. [Commands](commands.md) says what each one does.

In [Python](python.md), an option is a keyword with `_` in place of `-`. A flag such as `--no-scale`
is `scale=False`, `--range` is `ranges`, and an option that can be repeated takes a list."""
_API = """# The Python API

Every name here is in the package `qceptron`, and `help` prints the same. The
[guide](../guides/python.md) has examples, and [options](options.md) lists the keywords that
`options` stands for.

The package also has `Perceptron`, `Window`, `DelayLine` and `UNSURE`, which are
[the same as on a board](board-api.md)."""


def _row(*cells: str) -> str:
    return "| " + " | ".join(re.sub(r"([|*])", r"\\\1", cell) for cell in cells) + " |"


def _table(heads: str, rows: list[str]) -> str:
    return "\n".join([f"| {heads} |", "|---" * len(heads.split("|")) + "|", *rows])


def options_page() -> str:
    parts = [_ORIGIN, _OPTIONS]
    shared: dict[str, dict[tuple[str, str], list[str]]] = {
        title: defaultdict(list) for title in Heading
    }
    group: Any = typer.main.get_command(app)
    for name, command in group.commands.items():
        context, rows = command.context_class(command), []
        for entry in command.params:
            flags, text = help_row(entry, context)
            if entry.name in OPTIONS and OPTIONS[entry.name].goes_with(name):
                shared[entry.rich_help_panel][flags, text].append(name)
            else:
                rows.append(_row(f"`{flags}`", " ".join(text.split())))
        parts += [f"## {name}", inspect.cleandoc(command.help), _table("Option | Meaning", rows)]
    parts += ["## Options that commands share"]
    for title, options in shared.items():
        rows = [
            _row(f"`{flags}`", text, ", ".join(names)) for (flags, text), names in options.items()
        ]
        parts += [f"### {title}", _table("Option | Meaning | Commands", rows)]
    return "\n\n".join(parts) + "\n"


def _markdown(docstring: str | None) -> str:
    text = re.sub(r"\n {8}", " ", inspect.cleandoc(docstring or ""))
    text = re.sub(r"^ {4}([\w, ]+):", r"- `\1`:", text, flags=re.MULTILINE)
    text = re.sub(r"^(Args|Attributes|Raises):", r"**\1**\n", text, flags=re.MULTILINE)
    return text.replace("Returns:\n    ", "**Returns:** ")


def _call(function: Any) -> str:
    """Its parameters as the source has them, but for their types."""
    words = []
    for entry in inspect.signature(function).parameters.values():
        if entry.kind is entry.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if entry.name in function.__annotations__:
            words.append(str(entry.replace(annotation=entry.empty)))
    words += ["**options"] * ("options" in function.__annotations__)
    return f"{function.__name__}({', '.join(words)})"


def api_page() -> str:
    public = [getattr(qceptron, name) for name in dir(qceptron)]
    ours = [value for value in public if getattr(value, "__module__", "").startswith("qceptron.")]
    parts = [_ORIGIN, _API, "## Functions"]
    ours.sort(key=lambda value: value is not qceptron.train)  # the others refer to it
    for function in filter(inspect.isfunction, ours):
        parts += [f"### {function.__name__}", f"`{_call(function)}`", _markdown(function.__doc__)]
    parts += ["## Classes"]
    for kind in filter(inspect.isclass, ours):
        members = [
            f"- `{name if isinstance(member, property) else _call(member)}`: {member.__doc__}"
            for name, member in vars(kind).items()
            if name[0] != "_" and (isinstance(member, property) or inspect.isfunction(member))
        ]
        parts += [f"### {kind.__name__}", _markdown(kind.__doc__)]
        parts += ["**Properties and methods**", "\n".join(members)] * bool(members)
    return "\n\n".join(parts) + "\n"


PAGES = {"options.md": options_page, "python.md": api_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        (FOLDER / file).write_text(page(), "utf-8")
