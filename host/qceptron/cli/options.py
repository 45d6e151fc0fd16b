"""Options that several commands share. Each has the name of the library keyword that it sets."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from qceptron.errors import InputError

Keywords = dict[str, Any]

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A CSV, .xlsx or serial log; - for stdin.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Device = Annotated[
    str, typer.Option(metavar="DEVICE", help="sim, micropython, auto, a port or a pyserial URL.")
]
Board = Annotated[str, typer.Option(metavar="PORT", help="auto, a serial port or a pyserial URL.")]
ModelOutput = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="MODEL", help="Save the model.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page of charts.")]


def _option(kind: Any, flags: str, metavar: str | None, text: str) -> Any:
    option = typer.Option(*flags.split(), metavar=metavar, help=text, show_default=False)
    return Annotated[kind | None, option]


# In the order of --help: the common ones first.
SHARED = {
    "target": _option(
        list[str], "--target", "COL", "The column to learn (default: the last). Repeat for several."
    ),
    "drop": _option(list[str], "--drop", "COL", "Leave a column out."),
    "keep": _option(list[str], "--keep", "COL", "Use a column that looks like an id or a time."),
    "task": _option(str, "--task", "classify|regress", "Default: judged from the target."),
    "missing": _option(
        list[str], "--missing", "[COL=]VALUE", "A number that means 'no reading'. Repeat for more."
    ),
    "test": _option(str, "--test", "FILE", "Score on this file instead of a holdout."),
    "holdout": _option(float, "--holdout", "FRACTION", "The share of rows to score on (0.25)."),
    "epochs": _option(int, "--epochs", "N", "Passes over the rows (default: enough to converge)."),
    "seed": _option(int, "--seed", "N", "Seeds the holdout, the order and hidden weights (0)."),
    "hidden": _option(
        int, "--hidden", "UNITS", "Add a hidden layer, for data that no line separates."
    ),
    "model": _option(Path, "--model", "FILE", "Go on from a saved model."),
    "min_score": _option(float, "--min-score", "S", "Exit 1 below this accuracy or R2."),
    "max_error": _option(
        float, "--max-error", "E", "Exit 1 if any error is larger, in the target's units."
    ),
    "ranges": _option(
        list[str], "--range", "COL=LO:HI", "Values that a column must hold without clipping."
    ),
    "reject": _option(float, "--reject", "T", "Answer 'unsure' when the lead is at most T."),
    "group": _option(str, "--group", "COL", "Hold out whole groups of this column."),
    "time": _option(str, "--time", "COL", "Hold out the latest rows by this column."),
    "split": _option(
        str, "--split", "shuffle|group|time", "How to hold out; time alone means file order."
    ),
    "rule": _option(
        str, "--rule", "NAME", "logistic, perceptron, margin, averaged, pa; lms, nlms."
    ),
    "rate": _option(float, "--rate", "R", "A constant learning rate."),
    "halvings": _option(int, "--halvings", "N", "Halve the rate this many times."),
    "interval": _option(int, "--interval", "STEPS", "Steps between halvings."),
    "init": _option(str, "--init", "W1,W2,...", "Starting weights, each output's in turn."),
    "activation": _option(
        str, "--activation", "NAME", "A regression's output: linear, sigmoid or tanh."
    ),
    "offset": _option(float, "--offset", "T", "A fixed threshold instead of a trained bias."),
    "bias": _option(bool, "--bias/--no-bias", None, "No bias: a plane through the origin."),
    "scale": _option(bool, "--scale/--no-scale", None, "No scaling: use values as they are."),
    "shuffle": _option(bool, "--shuffle/--no-shuffle", None, "No shuffling: train in file order."),
    "margin": _option(float, "--margin", "M", "The lead that margin, averaged and pa aim for."),
    "zero_is_mistake": _option(
        bool, "--zero-is-mistake", None, "A net input of 0 is wrong for both classes."
    ),
    "damping": _option(float, "--damping", "D", "Added to |x|^2 by nlms."),
    "connect": _option(
        list[str], "--connect", "OUTPUT=COL,...", "Let an output see only these columns."
    ),
    "rehearsal": _option(
        int, "--rehearsal", "ROWS", "Samples a class that the model keeps for teaching."
    ),
    "input_bits": _option(int, "--input-bits", "N", "Word length of scaled inputs, 2 to 16."),
    "input_frac": _option(int, "--input-frac", "N", "Their fraction bits."),
    "weight_bits": _option(int, "--weight-bits", "N", "Word length of weights, 4 to 30."),
    "weight_frac": _option(int, "--weight-frac", "N", "Their fraction bits."),
    "separator": _option(str, "--separator", "CHAR", "Between cells, if the file is ambiguous."),
    "decimal": _option(str, "--decimal", "CHAR", "The decimal mark, if the file is ambiguous."),
    "header": _option(bool, "--header/--no-header", None, "Whether the first row has names."),
    "kernel": _option(str, "--kernel", "NAME", "Insist on thumb, viper or portable."),
    "timeout": _option(float, "--timeout", "SECONDS", "How long a device may be silent (8)."),
}

FILE_FORM = ("separator", "decimal", "header")
COLUMNS = ("target", "drop", "keep", "task", "missing", *FILE_FORM)
GATES = ("min_score", "max_error")
TRAINING = tuple(name for name in SHARED if name not in (*GATES, "kernel", "timeout"))


def with_options(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add shared options to a command. Those that were given reach it as `options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def collect(**arguments: Any) -> None:
            given = {name: arguments.pop(name) for name in set(names)}
            options = {
                name: _PARSERS.get(name, lambda value: value)(value)
                for name, value in given.items()
                if value is not None
            }
            command(options=options, **arguments)

        keyword = inspect.Parameter.KEYWORD_ONLY
        own = inspect.signature(command).parameters.values()
        parameters = [entry.replace(kind=keyword) for entry in own if entry.name != "options"]
        parameters += [
            inspect.Parameter(name, keyword, default=None, annotation=annotation)
            for name, annotation in SHARED.items()
            if name in names
        ]
        collect.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        collect.__annotations__ = {entry.name: entry.annotation for entry in parameters}
        return collect

    return decorate


def _weights(text: str) -> list[float]:
    try:
        return [float(number) for number in text.split(",")]
    except ValueError:
        raise InputError(f"--init takes numbers between commas, not {text!r}") from None


def _ranges(texts: list[str]) -> dict[str, tuple[float, float]]:
    ranges = {}
    for text in texts:
        column, _, span = text.rpartition("=")
        try:
            low, high = map(float, span.split(":"))
        except ValueError:
            raise InputError(f"--range takes COL=LO:HI, not {text!r}") from None
        ranges[column] = low, high
    return ranges


def _connections(texts: list[str]) -> dict[str, list[str]]:
    connections: dict[str, list[str]] = {}
    for text in texts:
        output, _, columns = text.partition("=")
        if not columns:
            raise InputError(f"--connect takes OUTPUT=COL,COL, not {text!r}")
        connections.setdefault(output, []).extend(columns.split(","))
    return connections


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "init": _weights,
    "ranges": _ranges,
    "connect": _connections,
}
