"""The commands that answer questions before anything is flashed."""

from typing import Annotated

import typer

import qceptron
from qceptron.cli.options import (
    COLUMNS,
    FILE_FORM,
    TRAINING,
    Data,
    Device,
    Json,
    Keywords,
    Report,
    with_options,
)
from qceptron.cli.terminal import print_json, progress_bar, say, table, warn
from qceptron.errors import InputError

_SET_BY_SWEEP = ("model", "input_bits", "input_frac", "weight_bits", "weight_frac", "rehearsal")


@with_options(*COLUMNS, "bias", "activation", "scale", "ranges", "input_bits", "input_frac")
def check(options: Keywords, data: Data, json: Json = False, report: Report = None) -> None:
    """Can a simple perceptron fit these rows at all?"""
    from qceptron.report import wording

    result = qceptron.check(data, report=report, **options)
    warn(*result.notes)
    if json:
        print_json(result.to_json())
        return
    say(wording.check_verdict(result))
    for section in wording.check_sections(result):
        say("", *section.lines, *("  " + line for line in table(section.table)))


@with_options(*(name for name in TRAINING if name not in _SET_BY_SWEEP))
def sweep(
    options: Keywords,
    data: Data,
    tolerance: Annotated[
        float, typer.Option(metavar="T", help="The accuracy or R2 that may be given up.")
    ] = 0.01,
    input_bits: Annotated[
        str | None, typer.Option(metavar="N,N,...", help="Input word lengths to try.")
    ] = None,
    weight_bits: Annotated[
        str | None, typer.Option(metavar="N,N,...", help="Weight word lengths to try.")
    ] = None,
    json: Json = False,
    report: Report = None,
) -> None:
    """Find the narrowest number format that keeps the float score."""
    from qceptron.report import wording

    with progress_bar("Sweeping") as progress:
        result = qceptron.sweep(
            data,
            input_bits=_lengths(input_bits, "--input-bits"),
            weight_bits=_lengths(weight_bits, "--weight-bits"),
            tolerance=tolerance,
            report=report,
            progress=progress,
            **options,
        )
    warn(*result.plan.notes)
    if json:
        print_json(result.to_json())
        return
    section = wording.sweep_section(result)
    say(*table(section.table, 0), "", wording.sweep_verdict(result), *section.lines)


@with_options("target", "drop", "init", "offset", "bias", "zero_is_mistake", *FILE_FORM, "timeout")
def demo(
    options: Keywords,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A small table with two classes.")
    ] = None,
    rate: Annotated[float | None, typer.Option(metavar="R", help="The learning rate (1).")] = None,
    epochs: Annotated[
        int | None, typer.Option(metavar="N", help="Give up after this many (100).")
    ] = None,
    device: Device = "sim",
    json: Json = False,
) -> None:
    """Work through textbook examples, or your own table, step by step."""
    from qceptron.demonstration.narration import narrate

    given = {
        name: value for name, value in (("rate", rate), ("epochs", epochs)) if value is not None
    }
    result = qceptron.demo(file, device=device, notify=warn, **given, **options)
    warn(*result.notes)
    if json:
        print_json(result.to_json())
    else:
        for section in narrate(result):
            say(*section.lines, *("  " + line for line in table(section.table, 0)), "")
    raise typer.Exit(not result.passed)


def _lengths(text: str | None, option: str) -> list[int] | None:
    try:
        return None if text is None else [int(number) for number in text.split(",")]
    except ValueError:
        raise InputError(f"{option} takes whole numbers between commas, not {text!r}") from None
