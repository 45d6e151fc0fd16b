"""The commands that answer questions before anything is flashed."""

from pathlib import Path
from typing import Annotated

import typer

import qceptron
from qceptron.cli.options import Data, Device, Json, Keywords, Report
from qceptron.cli.terminal import print_result, progress_bar, table, warn
from qceptron.errors import InputError

Lengths = Annotated[str | None, typer.Option(metavar="N,N,...", help="The word lengths to try.")]


def check(options: Keywords, data: Data, json: Json = False, report: Report = None) -> None:
    """Can a simple perceptron fit these rows at all?"""
    from qceptron.report import wording

    result = qceptron.check(data, report=report, **options)
    warn(*result.notes)
    lines = [wording.check_verdict(result)]
    for section in wording.check_sections(result):
        lines += ["", *section.lines, *("  " + line for line in table(section.table))]
    print_result(result, json, lines)


def sweep(
    options: Keywords,
    data: Data,
    tolerance: Annotated[
        float, typer.Option(metavar="T", help="How much accuracy, coverage or R2 may be lost.")
    ] = 0.01,
    input_bits: Lengths = None,
    weight_bits: Lengths = None,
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
    warn(*result.notes)
    section, verdict = wording.sweep_section(result), wording.sweep_verdict(result)
    print_result(result, json, [*table(section.table, 0), "", verdict, *section.lines])


def demo(
    options: Keywords,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE...]", help="A small table with two classes."),
    ] = None,
    device: Device = "sim",
    json: Json = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write the lab, a page for pupils' browsers."),
    ] = None,
) -> None:
    """Work through textbook examples, or your own table, step by step.

    A table is worked at a --rate of 1, for at most 100 --epochs, unless you give others.
    """
    from qceptron.demonstration.narration import narrate

    result = qceptron.demo(files or None, report=report, device=device, notify=warn, **options)
    warn(*result.notes)
    lines = []
    for section in narrate(result):
        lines += [*section.lines, *("  " + line for line in table(section.table, 0)), ""]
    print_result(result, json, lines)
    raise typer.Exit(not result.passed)


def _lengths(text: str | None, option: str) -> list[int] | None:
    try:
        return None if text is None else [int(number) for number in text.split(",")]
    except ValueError:
        raise InputError(f"{option} takes whole numbers between commas, not {text!r}") from None
