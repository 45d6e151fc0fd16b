"""`demo`: the built-in examples, or a teacher's own table."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qceptron.analysis.exact import decimal_of
from qceptron.analysis.separation import Separation, Separator
from qceptron.comparison.comparing import compare
from qceptron.comparison.result import Comparison
from qceptron.data.dataset import Dataset
from qceptron.data.load import load
from qceptron.data.selection import Selection
from qceptron.demonstration.by_hand import Exercise, Working, float_departure, work_out
from qceptron.demonstration.on_device import DeviceRun, repeat
from qceptron.errors import InputError
from qceptron.learning.options import Options, flag, sort_keywords
from qceptron.learning.plan import source_of
from qceptron.link.connection import DEFAULT_TIMEOUT, Notify

_DEFAULT_EPOCHS, _MOST_ROWS, _MOST_STEPS = 100, 500, 100_000
_HIDDEN_UNITS, _HIDDEN_STEPS = 8, 4000

_CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]
_EXAMPLES: dict[str, tuple[ArrayLike, ArrayLike, Options]] = {
    "One step": ([[0.8, 0.5]], [1], Options(init=(0.1, -0.4), rate=0.1, bias=False, epochs=1)),
    "AND": (_CORNERS, [0, 0, 0, 1], Options(init=(0.3, -0.1), rate=0.1, offset=0.2)),
    "XOR": (_CORNERS, [0, 1, 1, 0], Options()),
}


@dataclass(frozen=True)
class Lesson:
    title: str
    data: Dataset
    exercise: Exercise
    working: Working
    float_departure: int | None
    on_device: DeviceRun
    # If it did not converge: whether any weights would do, with a bias that is free to move.
    separation: Separation | None
    # If none would: the same rows with a hidden layer.
    hidden: Comparison | None

    @property
    def failures(self) -> tuple[str, ...]:
        return self.on_device.comparison.failures + (self.hidden.failures if self.hidden else ())

    def to_json(self) -> dict[str, Any]:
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
    lessons: tuple[Lesson, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether the device computed what the host did. Not converging is no failure."""
        return not any(lesson.failures for lesson in self.lessons)

    def to_json(self) -> dict[str, Any]:
        return {"passed": self.passed, "lessons": [lesson.to_json() for lesson in self.lessons]}


def demo(
    data: Any = None,
    y: Any = None,
    *,
    device: str = "sim",
    timeout: float = DEFAULT_TIMEOUT,
    notify: Notify | None = None,
    **options: Any,
) -> Demo:
    """Work the perceptron rule by hand and on a device: in file order, unscaled, on every row."""
    link = {"device": device, "timeout": timeout, "notify": notify}
    selection, chosen = sort_keywords(options, "demo")
    if data is None:
        if options:
            raise InputError(f"{flag(next(iter(options)))} goes with a table: demo FILE")
        return Demo(
            tuple(
                _lesson(title, load((rows, targets), Selection(task="classify")), chosen, link)
                for title, (rows, targets, chosen) in _EXAMPLES.items()
            )
        )
    table = load(source_of(data, y), replace(selection, keep_all=True))
    if [len(classes) for classes in table.schema.classes] != [2]:
        raise InputError(f"{table.source}: demo needs one target with two classes; use compare")
    if len(table) > _MOST_ROWS or len(table) * (chosen.epochs or 0) > _MOST_STEPS:
        raise InputError(
            f"demo works through at most {_MOST_ROWS} rows and {_MOST_STEPS:,} steps: use compare"
        )
    return Demo((_lesson(table.source, table, chosen, link),), table.notes)


def _lesson(title: str, data: Dataset, options: Options, link: dict[str, Any]) -> Lesson:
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
            hidden = compare(
                data.values,
                np.array(exercise.targets),
                task="classify",
                keep_all=True,
                hidden=_HIDDEN_UNITS,
                epochs=-(-_HIDDEN_STEPS // len(data)),
                holdout=0,
                **link,
            )
    departure = float_departure(exercise, working)
    return Lesson(title, data, exercise, working, departure, run, separation, hidden)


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
