"""The `qceptron` command. It only parses, calls the library and prints.

Nothing heavy is imported until a command runs, so that `--help` is quick.
"""

import io
import os
import signal
import sys
from typing import Annotated

import typer

from qceptron.cli import analysis, boards, learning
from qceptron.cli.options import HeadedCommand, with_options
from qceptron.cli.terminal import print_json, say, warn
from qceptron.errors import DeviceError, QceptronError
from qceptron_core import __version__

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    learning.compare,
    learning.train,
    learning.predict,
    learning.show,
    learning.export,
    analysis.check,
    analysis.sweep,
    analysis.demo,
    boards.record,
    boards.flash,
    boards.bundle,
    boards.pull,
    boards.devices,
    boards.bench,
    boards.doctor,
    boards.sim,
):
    app.command(cls=HeadedCommand)(with_options(command))


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A fixed-point perceptron for MicroPython boards, checked update by update against float.

    Exit status: 0 done, 1 a comparison or a gate failed, 2 bad input, 3 device trouble.
    """
    if version or not context.invoked_subcommand:
        say(f"qceptron {__version__}" if version else context.get_help())
        raise typer.Exit


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    try:
        return int(app(arguments, prog_name="qceptron", standalone_mode=False) or 0)
    except (QceptronError, typer.TyperException, MemoryError) as error:
        status, message = 2, str(error)
        if isinstance(error, QceptronError):
            status = error.exit_status
        elif isinstance(error, MemoryError):
            message = "this computer has too little memory for that: use fewer rows or inputs"
        elif hasattr(error, "format_message"):
            message = f"{error.format_message()} (see --help)"
        partial = error.partial if isinstance(error, DeviceError) else None
        warn(f"error: {message}")
        if partial and "steps" in partial:
            warn(
                f"Not a pass: only {partial['steps']} of {partial['planned_steps']} "
                "steps were checked."
            )
        if "--json" in arguments:
            print_json({"error": message} | ({"partial": partial} if partial else {}))
        return status


def main() -> None:
    # The matrices are small, and on a busy machine BLAS threads only wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A Windows console may lack some of a column name's characters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Like Ctrl-C, these then let a board have its program and its model back.
    for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():
        if signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    sys.exit(run(sys.argv[1:]))
