"""`demo`: the built-in examples, or a teacher's own table."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from qceptron.analysis.exact import decimal_of
from qceptron.analysis.separation import Separation, Separator
from qceptron.comparison.result import Comparison
from qceptron.data.dataset import Dataset
from qceptron.data.load import load
from qceptron.data.phrases import counted
from qceptron.data.selection import Selection
from qceptron.demonstration.by_hand import Exercise, Working, float_departure, work_out
from qceptron.demonstration.lab import write_lab
from qceptron.demonstration.lab_lessons import own_lesson, textbook_lessons
from qceptron.demonstration.on_device import DeviceRun, compare_table, repeat
from qceptron.errors import InputError
from qceptron.learning.keywords import Data, DemoKeywords, spelled_out
from qceptron.learning.options import Options, flag, sort_keywords
from qceptron.learning.plan import source_of
from qceptron.link.connection import DEFAULT_TIMEOUT, Notify
from qceptron.output_files import REPORT, PathLike, check_outputs

_DEFAULT_EPOCHS, _MOST_ROWS, _MOST_STEPS = 100, 500, 100_000
_HIDDEN_UNITS, _HIDDEN_STEPS = 8, 4000

_CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]
_EXAMPLES: dict[str, tuple[ArrayLike, ArrayLike, Options]] = {
    "One step": ([[0.8, 0.5]], [1], Options(init=(0.1, -0.4), rate=0.1, bias=False, epochs=1)),
    "AND": (_CORNERS, [0, 0, 0, 1], Options(init=(0.3, -0.1), rate=0.1, offset=0.2)),
    "XOR": (_CORNERS, [0, 1, 1, 0], Options()),
}


@dataclass(frozen=True)
class WorkedExample:
    """One table that `demo` worked through. `to_json` has its steps.

    Attributes:
        title: its name.
        float_departure: the first step that float64 would decide otherwise, or None.
        separation: if the rule did not converge, the Separation that says whether it could.
        hidden: if it could not, the Comparison of the same rows with a hidden layer.
    """

    title: str
    data: Dataset
    exercise: Exercise
    working: Working
    float_departure: int | None
    on_device: DeviceRun
    separation: Separation | None
    hidden: Comparison | None

    @property
    def failures(self) -> tuple[str, ...]:
        """A sentence for each check that the device failed."""
        return self.on_device.comparison.failures + (self.hidden.failures if self.hidden else ())

    def to_json(self) -> dict[str, Any]:
        """This part of the object that `--json` prints."""
        count, run = len(self.data.schema.features), self.on_device

        def split(weights: tuple[Fraction, ...]) -> dict[str, Any]:
            bias = weights[count] if self.exercise.bias else -self.exercise.threshold
            return {"weights": [float(weight) for weight in weights[:count]], "bias": float(bias)}

        steps = [
            {
                "epoch": step.epoch,
                **self.data.place(step.position).to_json(),
                "net": float(step.net),
                "output": step.output,
                "error": step.error,
                "tie": step.is_tie,
            }
            | split(step.weights)
            for step in self.working.steps
        ]
        return split(self.working.steps[-1].weights) | {
            "title": self.title,
            "features": list(self.data.schema.features),
            "converged": self.working.ending == "converged",
            "ending": self.working.ending,
            "epochs": self.working.epochs,
            "steps": steps,
            "float_departure": self.float_departure,
            "device": {
                "runtime": run.comparison.identity.runtime,
                "identical": run.comparison.identical,
                "departure": run.departure,
                "weights": list(run.weights[:count]),
            },
            "check": self.separation and self.separation.to_json(),
            "hidden": self.hidden and self.hidden.to_json(),
        }


@dataclass(frozen=True)
class Demo:
    """What `demo` returns.

    Attributes:
        lessons: each WorkedExample.
        notes: what was noticed in the data.
    """

    lessons: tuple[WorkedExample, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether the device computed what the host did. Not converging is no failure."""
        return not any(lesson.failures for lesson in self.lessons)

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints, as a dictionary."""
        return {"passed": self.passed, "lessons": [lesson.to_json() for lesson in self.lessons]}


@spelled_out
def demo(
    data: Data | None = None,
    y: ArrayLike | None = None,
    *,
    report: PathLike | None = None,
    device: str = "sim",
    timeout: float = DEFAULT_TIMEOUT,
    notify: Notify | None = None,
    **options: Unpack[DemoKeywords],
) -> Demo:
    """Work through the perceptron rule in exact fractions, and repeat it on a device.

    Args:
        data, y: a small table with two classes, which is taken in order and unscaled.
            With none, the examples are a single step, AND and XOR.
        report: where to write the lab, a page on which pupils move the points and step the rule.
            It needs no network. A table for it has two inputs.
        device, timeout, notify: as for `compare`.
        options: those of `qceptron demo`, such as `rate` and `init`. They need a table.

    Returns:
        A Demo, with every step of each example.

    Raises:
        InputError: the table is too large or has other than two classes, or an option is wrong.
        DeviceError: the device or the link to it failed.
    """
    link = {"device": device, "timeout": timeout, "notify": notify}
    selection, chosen = sort_keywords(options, "demo")
    if data is None:
        if options:
            raise InputError(f"{flag(next(iter(options)))} goes with a table: demo FILE")
        check_outputs([(report, REPORT)], [])
        lessons = tuple(
            _lesson(title, load((rows, targets), Selection(task="classify")), chosen, link)
            for title, (rows, targets, chosen) in _EXAMPLES.items()
        )
        if report is not None:
            one_step, both, either = (lesson.exercise for lesson in lessons)
            write_lab(textbook_lessons(one_step, both, either, _HIDDEN_UNITS), report)
        return Demo(lessons)
    table = load(source_of(data, y), replace(selection, keep_all=True))
    if [len(classes) for classes in table.schema.classes] != [2]:
        raise InputError(f"{table.source}: demo needs one target with two classes; use compare")
    if len(table) > _MOST_ROWS or len(table) * (chosen.epochs or 0) > _MOST_STEPS:
        raise InputError(
            f"demo works through at most {_MOST_ROWS} rows and {_MOST_STEPS:,} steps: use compare"
        )
    check_outputs([(report, REPORT)], table.files.paths)
    if report is not None and len(table.schema.features) != 2:
        inputs = counted(len(table.schema.features), "input")
        raise InputError(
            f"{table.source} has {inputs}, but the lab draws two: choose two, or leave out --report"
        )
    lesson = _lesson(table.source, table, chosen, link)
    if report is not None:
        write_lab([own_lesson(table, lesson.exercise)], report)
    return Demo((lesson,), table.notes)


def _lesson(title: str, data: Dataset, options: Options, link: dict[str, Any]) -> WorkedExample:
    exercise = _exercise(data, options)
    working = work_out(exercise)
    try:
        run = repeat(exercise, working, **link)
    except InputError as error:
        if not isinstance(error.__cause__, ValueError):
            raise
        # The core's own message would quote the rate and weights in the device's units.
        raise InputError(
            f"{data.source}: no fixed-point format holds these inputs, weights and rate together. "
            "Bring the columns, --rate, --init and --offset nearer in size"
        ) from error
    separation = hidden = None
    if working.ending != "converged":
        has_bias = exercise.bias or bool(exercise.threshold)
        separation = Separator(data, has_bias, None).two_classes(0)
        if separation.separable is False:
            hidden = compare_table(
                data.values,
                np.array(exercise.targets),
                link,
                hidden=_HIDDEN_UNITS,
                epochs=-(-_HIDDEN_STEPS // len(data)),
            )
    departure = float_departure(exercise, working)
    return WorkedExample(title, data, exercise, working, departure, run, separation, hidden)


def _exercise(data: Dataset, options: Options) -> Exercise:
    assert data.targets is not None
    count, bias = len(data.schema.features), options.trains_bias
    start = [0.0] * count if options.init is None else list(options.init)
    if len(start) not in (count, count + bias):
        with_bias = f" ({count + 1} with the bias last)" * bias
        raise InputError(f"--init has {len(start)} weights, but needs {count}{with_bias}")
    start += [0.0] * (count + bias - len(start))
    return Exercise(
        rows=tuple(tuple(map(decimal_of, row + [1] * bias)) for row in data.values.tolist()),
        targets=tuple(int(target) for target in data.targets[:, 0]),
        start=tuple(map(decimal_of, start)),
        rate=decimal_of(options.rate or 1),
        bias=bias,
        threshold=decimal_of(options.offset or 0),
        zero_is_mistake=options.zero_is_mistake,
        most_epochs=options.epochs or _DEFAULT_EPOCHS,
    )
