"""The commands that deal with a board."""

import contextlib
import importlib.util
import signal
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import qceptron
from qceptron.cli.options import Board, Device, Json, Keywords
from qceptron.cli.terminal import print_json, progress_bar, say, table, warn
from qceptron.data.option import Heading


def record(
    options: Keywords,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.csv", help="The file to append to.")
    ],
    device: Board = "auto",
    label: Annotated[str | None, typer.Option(help="The class or value of these rows.")] = None,
    count: Annotated[
        int | None, typer.Option(metavar="ROWS", help="Stop after this many rows.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="Stop after this long.")
    ] = None,
    events: Annotated[
        bool,
        typer.Option(
            "--events",
            help="Make a recording of each movement in the stream.",
            rich_help_panel=Heading.SIGNAL,
        ),
    ] = False,
    run: Annotated[
        Path | None,
        typer.Option(metavar="SCRIPT.py", help="Run this script on the board while recording."),
    ] = None,
    columns: Annotated[
        str, typer.Option(metavar="A,B,...", help="Column names for a new file.")
    ] = "",
    target: Annotated[
        str, typer.Option(metavar="COL", help="The name of the label's column.")
    ] = "label",
    json: Json = False,
) -> None:
    """Append the rows that a board prints to a CSV file."""
    with progress_bar("Recording (Ctrl-C stops)") as progress:
        result = qceptron.record(
            output,
            device=device,
            label=label,
            target=target,
            columns=[name.strip() for name in columns.split(",")] if columns else (),
            count=count,
            seconds=seconds,
            events=events,
            run=run,
            progress=lambda rows: progress(rows, count),
            notify=warn,
            **options,
        )
    if json:
        print_json(asdict(result) | {"path": str(output)})
    else:
        last = result.number + result.movements - 1
        numbers = f"s {result.number} to {last}" if last > result.number else f" {result.number}"
        say(
            f"Added {result.rows:,} rows to {output} as recording{numbers}. Left out "
            f"{result.skipped} other lines, and {result.refused} rows with other columns."
        )


def flash(
    options: Keywords,
    device: Board = "auto",
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Store this model too.")
    ] = None,
    source: Annotated[bool, typer.Option("--source", help="Install .py files, not .mpy.")] = False,
    drive: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A CircuitPython board's drive, if it is not found."),
    ] = None,
    json: Json = False,
) -> None:
    """Install qceptron on a board, and test it there."""
    result = qceptron.flash(device, model=model, source=source, drive=drive, notify=warn, **options)
    if json:
        print_json(asdict(result))
        return
    form = "compiled" if result.compiled else "source"
    rows = [
        ("Board", f"{result.port}: {result.runtime} {result.micropython} on {result.platform}"),
        (
            "Files",
            f"{result.written} written, {result.removed} removed; {form}, in {result.folder}",
        ),
        (
            "Self-test",
            f"passed on the {result.kernel} kernel; {result.free_bytes:,} bytes of RAM free",
        ),
    ]
    if result.model_stored:
        kept = f"; the one before it is kept as {result.previous_model}" * bool(
            result.previous_model
        )
        rows.append(("Model", f"stored as model.qcp{kept}"))
    say(*table(rows, 2))


def bundle(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write into.")],
    arch: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Add native code for this architecture, such as armv6m."),
    ] = None,
    source: Annotated[bool, typer.Option("--source", help="Write .py files, not .mpy.")] = False,
    json: Json = False,
) -> None:
    """Write the files that `flash` would send, to install with mip or to freeze."""
    files = qceptron.bundle(folder, arch=arch, source=source)
    if json:
        print_json({"folder": str(folder), "files": files})
        return
    say(
        f"Wrote {len(files)} files for a board's lib folder to {folder}.",
        f"Install them with `mpremote mip install {folder / 'package.json'}`, or include "
        f"{folder / 'manifest.py'} in a firmware.",
    )
    if not arch:
        say("They have no native code, which is many times as fast. --arch adds it.")


def pull(
    options: Keywords,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The file to save it in.")
    ],
    device: Board = "auto",
    json: Json = False,
) -> None:
    """Fetch the model that a board has learned."""
    from qceptron.model.files import HOLDS_READINGS, holds_readings

    model = qceptron.pull(device, output=output, notify=warn, **options)
    counts = {"steps": model.steps, "clipped": model.clipped, "saturated": model.saturated}
    counts["holds_readings"] = holds_readings(model)
    if json:
        print_json({"path": str(output)} | counts)
    else:
        say(f"Saved {output}: {model.steps:,} steps learned, {model.clipped:,} inputs clipped.")
        if counts["holds_readings"]:
            say(HOLDS_READINGS)


def devices(json: Json = False) -> None:
    """List serial ports, without writing to any."""
    from qceptron.link.discovery import find_ports

    ports = find_ports()
    if json:
        print_json({"ports": [asdict(port) for port in ports]})
    elif ports:
        rows = [
            (port.name, port.micropython, port.usb_id or "", port.description) for port in ports
        ]
        say(*table([("Port", "Board", "USB id", "Description"), *rows], 4))
    else:
        say("No serial ports. Plug a board in with a cable that carries data.")


def bench(
    options: Keywords,
    device: Device = "sim",
    inputs: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="Inputs of a classifier to time. Default: 4, 16 and 64."),
    ] = None,
    classes: Annotated[
        int | None, typer.Option(metavar="N", help="Its classes. Default: 3.")
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="Time this model.")] = None,
    json: Json = False,
) -> None:
    """Time the default classifier or your model on a device, beside floats in plain Python."""
    options |= {"model": model, "inputs": inputs, "classes": classes}
    result = qceptron.bench(device, notify=warn, **options)
    if json:
        facts = asdict(result)
        print_json(facts | {"device": facts["device"] | {"kernel": facts.pop("kernel")}})
        return
    heads = "Inputs classes learn float predict float teach batched bytes float"
    rows: list[tuple[object, ...]] = [tuple(heads.split())]
    for row in result.timings:
        times = row.learn_us, row.float_learn_us, row.predict_us, row.float_predict_us
        cells = ("-" if us is None else f"{us:.2f}" for us in (*times, row.teach_us, row.batch_us))
        sizes = row.bytes or "-", row.float_bytes or "-"
        rows.append((row.inputs, row.classes or "-", *cells, *sizes))
    free = f", {result.free_bytes:,} bytes free" if result.free_bytes else ""
    say(
        f"{result.device.runtime} {result.device.release} on {result.device.platform}, "
        f"{result.kernel} kernel{free}",
        "Microseconds a sample by the device's own clock, and the model's heap.",
        "Each `float` column is the column on its left, for a float model in plain Python.",
        *table(rows, 0),
    )


def doctor(options: Keywords, device: Board = "auto", json: Json = False) -> None:
    """Test a board in RAM, and print a block to paste into a board report."""
    result = qceptron.doctor(device, notify=warn, **options)
    if json:
        print_json({"passed": result.passed} | asdict(result))
    else:
        say(str(result))
    raise typer.Exit(int(not result.passed))


def sim(
    tcp: Annotated[bool, typer.Option("--tcp", help="Listen on loopback, not on a pty.")] = False,
) -> None:
    """Run a virtual board until stopped. The first line printed is its port."""
    from qceptron.link import simulator
    from qceptron.translate.bundle import Target, write_bundle

    has_pty = importlib.util.find_spec("termios") is not None
    serve = simulator.serve_pty if has_pty and not tcp else simulator.serve_tcp
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # Its "flash" is a scratch folder, never the user's own.
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.suppress(KeyboardInterrupt),
    ):
        write_bundle(Path(folder), Target())
        simulator.use_flash(folder)
        serve(say)
