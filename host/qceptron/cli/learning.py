"""The commands that train, apply and describe models."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import qceptron
from qceptron.cli import summaries
from qceptron.cli.options import Data, Device, Json, Keywords, ModelOutput, Report
from qceptron.cli.terminal import print_json, print_result, progress_bar, say, table, warn
from qceptron.data.option import Heading
from qceptron.data.phrases import counted

_training = partial(typer.Option, rich_help_panel=Heading.TRAINING)
_answers = partial(typer.Option, rich_help_panel=Heading.ANSWERS)
Teach = Annotated[bool, _training("--teach", help="Pass the rows to teach in place of learn.")]
Trace = Annotated[
    Path | None, _training(metavar="FILE.csv", help="Write a CSV with a row for each step.")
]


def compare(
    options: Keywords,
    data: Data,
    device: Device = "sim",
    teach: Teach = False,
    json: Json = False,
    output: ModelOutput = None,
    report: Report = None,
    trace: Trace = None,
) -> None:
    """Train on a device, and check every weight update."""
    with progress_bar("Comparing") as progress:
        result = qceptron.compare(
            data,
            device=device,
            teach=teach,
            trace=trace,
            report=report,
            output=output,
            progress=progress,
            notify=warn,
            **options,
        )
    warn(*result.notes)
    print_result(result, json, summaries.comparison(result))
    raise typer.Exit(not result.passed)


def train(
    options: Keywords,
    data: Data,
    output: ModelOutput = None,
    device: Annotated[
        str | None, typer.Option(metavar="DEVICE", help="Train on this device, as compare does.")
    ] = None,
    report: Report = None,
    json: Json = False,
) -> None:
    """Train a model on this computer, in the board's arithmetic."""
    result: qceptron.Comparison | qceptron.Training
    with progress_bar("Training") as progress:
        options |= {"output": output, "report": report, "progress": progress}
        if device:
            result = qceptron.compare(data, device=device, notify=warn, **options)
            lines = summaries.comparison(result)
        else:
            options.pop("timeout", None)
            result = qceptron.train(data, **options)
            lines = summaries.training(result, output)
    warn(*result.notes)
    print_result(result, json, lines)
    raise typer.Exit(not result.passed)


def predict(
    options: Keywords,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="[MODEL] DATA...", help="With no MODEL, use the one stored on --device."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE.csv", help="The file for the answers. Default: stdout."
        ),
    ] = None,
    device: Annotated[
        str | None,
        typer.Option(metavar="DEVICE", help="Predict on this device, and check its answers."),
    ] = None,
    confidence: Annotated[
        bool, _answers("--confidence", help="Add a column with each answer's confidence.")
    ] = False,
    alarm: Annotated[
        bool, _answers("--alarm", help="Add columns for the alarm, and the input to blame.")
    ] = False,
    novelty: Annotated[
        bool, _answers("--novelty", help="Add a column with each row's novelty.")
    ] = False,
    by_recording: Annotated[
        bool, _answers("--by-recording", help="Give one answer for each recording.")
    ] = False,
    report: Report = None,
    json: Json = False,
) -> None:
    """Apply a model to rows, and score it if they have the target."""
    from qceptron.model.files import is_model_file

    has_model = len(files) > 1 and (device is None or is_model_file(files[0]))
    model, data = (files[0], files[1:]) if has_model else (None, files)
    with progress_bar("Predicting") as progress:
        result = qceptron.predict(
            model,
            data,
            device=device,
            confidence=confidence,
            novelty=novelty,
            alarm=alarm,
            by_recording=by_recording,
            report=report,
            output=output,
            progress=progress,
            notify=warn,
            **options,
        )
    warn(*result.notes)
    if json:
        print_json(result.to_json())
    elif output:
        say(*summaries.prediction(result))
    else:
        result.write_csv(sys.stdout)
        sys.stdout.flush()
        warn(*summaries.prediction(result))
    raise typer.Exit(not result.passed)


def show(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")],
    json: Json = False,
) -> None:
    """Describe a model, with its equation in your own units."""
    description = qceptron.describe(model)
    print_result(description, json, summaries.description(description))


def export(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="NAME.py for Python, or NAME.h for C."),
    ],
    viper: Annotated[
        bool, typer.Option("--viper", help="Write far faster Python, for MicroPython only.")
    ] = False,
    whole: Annotated[
        bool, typer.Option("--whole", help="Write an ordinary module, to compile or freeze.")
    ] = False,
    teach: Annotated[
        bool, typer.Option("--teach", help="Add lessons to a classifier, or trims to a regression.")
    ] = False,
    spare: Annotated[
        str, typer.Option(metavar="N|NAME,...", help="With --teach: classes to teach later.")
    ] = "",
    chip: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="With --teach: size the memory for a chip, such as uno."),
    ] = None,
    agent: Annotated[
        bool, typer.Option("--agent", help="Add the serial agent for compare, predict and pull.")
    ] = False,
) -> None:
    """Write a model as one Python file or C header that predicts and keeps learning."""
    from qceptron.exporting.teachable import teachable
    from qceptron.model.files import HOLDS_READINGS, holds_readings
    from qceptron.model.footprint import chip_named, doubts_about
    from qceptron_core.rehearsal import capacity

    names = [*filter(None, map(str.strip, spare.split(",")))]
    later = int(spare) if spare.removeprefix("-").isdecimal() else names
    name = qceptron.export(
        model, output, viper=viper, whole=whole, teach=teach, spare=later, chip=chip, agent=agent
    )
    if output.suffix == ".py":
        say(f"Wrote {output}. Import {name}, and prove your board with {name}.self_test().")
        say(*table(summaries.single_file(qceptron.load_model(model), output, viper, whole), 2))
        return
    say(f"Wrote {output}. Start with {name}_init, and prove your chip with {name}_self_test.")
    exported = teachable(model, later, chip, agent) if teach else qceptron.load_model(model)
    rows = summaries.sizes(exported, teach, agent)
    if teach and exported.classes:
        memory = f"{counted(capacity(exported), 'row')} for each of {', '.join(exported.classes)}"
        rows.insert(0, ("Memory", memory))
        warn(*[HOLDS_READINGS] * holds_readings(exported))
    say(*table(rows, 2))
    warn(*doubts_about(exported, chip_named(chip), agent) if chip else ())
