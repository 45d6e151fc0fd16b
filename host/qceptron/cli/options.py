"""Gives each command the options that are declared for it, and lays out its `--help`."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from qceptron.data.option import Heading, Option
from qceptron.errors import InputError
from qceptron.learning.options import OPTIONS

Keywords = dict[str, Any]
# A range that ends above this only guards against nonsense, so --help leaves it out.
_LARGEST_LIMIT_SHOWN = 10_000

Data = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...", help="CSV, .xlsx, log, WAV or JSON files, or folders; - for stdin."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Device = Annotated[
    str, typer.Option(metavar="DEVICE", help="sim, micropython, c, auto, a port or a pyserial URL.")
]
Board = Annotated[str, typer.Option(metavar="PORT", help="auto, a serial port or a pyserial URL.")]
ModelOutput = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="MODEL", help="Save the model.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page of charts.")]


class HeadedCommand(TyperCommand):
    """Typer by itself shows headings only through rich, which is slow to import."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """After DATA, `--test later/*.csv` means all those files: none may be trained on."""
        starts = [at for at, word in enumerate(args) if word == "--test"]
        if starts and self.make_parser(ctx).parse_args(args[: starts[0]])[0].get("data"):
            args = _with_flag_repeated(args, "--test")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {title: [] for title in ("Arguments", *Heading)}
        for entry in self.get_params(ctx):
            heading = getattr(entry, "rich_help_panel", None) or Heading.COMMON
            title = "Arguments" if entry.param_type_name == "argument" else heading
            sections[title].append(help_row(entry, ctx))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=24)


def help_row(entry: Any, context: Any) -> tuple[str, str]:
    """Typer would put an argument's Python type after its name."""
    flags, text = entry.get_help_record(context)
    return entry.metavar if entry.param_type_name == "argument" else flags, text


def _with_flag_repeated(words: list[str], flag: str) -> list[str]:
    """The flag is put before each further word that follows its value, up to the next option."""
    repeated: list[str] = []
    for word in words:
        repeated += [flag] * (repeated[-2:-1] == [flag] and not word.startswith("-")) + [word]
    return repeated


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that name this command. Those that were given reach it as `options`."""
    taken = {name: known for name, known in OPTIONS.items() if known.goes_with(command.__name__)}

    @functools.wraps(command)
    def collect(**arguments: Any) -> None:
        options = {}
        for name, known in taken.items():
            if (given := arguments.pop(name)) is not None:
                try:
                    options[name] = known.parse(given)
                except ValueError:
                    raise InputError(f"{known.flag} takes {known.metavar}, not {given!r}") from None
        command(options=options, **arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = inspect.signature(command).parameters.values()
    parameters = [
        inspect.Parameter(name, keyword, default=None, annotation=_annotation(known))
        for name, known in taken.items()
    ] + [entry.replace(kind=keyword) for entry in own if entry.name != "options"]
    collect.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    collect.__annotations__ = {entry.name: entry.annotation for entry in parameters}
    return collect if taken else command


def _annotation(known: Option) -> Any:
    flags, text = known.flag, known.help
    if known.kind is bool and known.default is not False:
        flags += "/" + known.flag.replace("--", "--no-")
    if known.choices:
        text += f" One of {', '.join(known.choices)}."
    if known.kind is int and known.within and known.within[1] <= _LARGEST_LIMIT_SHOWN:
        text += " From {} to {}.".format(*known.within)
    option = typer.Option(
        flags, metavar=known.metavar, help=text, show_default=False, rich_help_panel=known.heading
    )
    return Annotated[known.kind | None, option]
