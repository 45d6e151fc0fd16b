"""The perceptron rule as on paper: w += rate * (target - output) * x, in exact fractions."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Literal, TypeVar

Numbers = tuple[Fraction, ...]
Ending = Literal["converged", "cycles", "unfinished"]
Number = TypeVar("Number", Fraction, float)


@dataclass(frozen=True)
class Exercise:
    """With a bias, each row ends with a 1 and `start` with the bias."""

    rows: tuple[Numbers, ...]
    targets: tuple[int, ...]
    start: Numbers
    rate: Fraction
    bias: bool
    # The output is 1 when w·x reaches this.
    threshold: Fraction
    zero_is_mistake: bool
    most_epochs: int


@dataclass(frozen=True)
class Step:
    epoch: int
    position: int
    # w·x less the threshold.
    net: Fraction
    error: int
    # After the step.
    weights: Numbers

    @property
    def output(self) -> int:
        return int(self.net >= 0)

    @property
    def is_tie(self) -> bool:
        return self.net == 0


@dataclass(frozen=True)
class Working:
    steps: tuple[Step, ...]
    ending: Ending
    # If it cycles: the epoch that began with the weights that the last one ended with.
    repeats: int | None = None

    @property
    def epochs(self) -> int:
        return self.steps[-1].epoch


def work_out(exercise: Exercise) -> Working:
    """Until an epoch makes no mistake, or ends where an earlier one began."""
    run, count = _run(exercise, Fraction), len(exercise.rows)
    steps: list[Step] = []
    began = {exercise.start: 1}
    for epoch in range(1, exercise.most_epochs + 1):
        steps += [Step(epoch, at, *step) for at, step in enumerate(islice(run, count))]
        if not any(step.error for step in steps[-count:]):
            return Working(tuple(steps), "converged")
        if steps[-1].weights in began:
            return Working(tuple(steps), "cycles", began[steps[-1].weights])
        began[steps[-1].weights] = epoch + 1
    return Working(tuple(steps), "unfinished")


def float_departure(exercise: Exercise, working: Working) -> int | None:
    """The first step, from 1, at which the same sums in float64 would decide otherwise."""
    pairs = enumerate(zip(working.steps, _run(exercise, float), strict=False), 1)
    return next((number for number, (step, (_, error, _)) in pairs if error != step.error), None)


def _run(
    exercise: Exercise, kind: type[Number]
) -> Iterator[tuple[Number, int, tuple[Number, ...]]]:
    weights, rate = tuple(map(kind, exercise.start)), kind(exercise.rate)
    while True:
        for row, target in zip(exercise.rows, exercise.targets, strict=True):
            net = kind(0)
            for weight, x in zip(weights, row, strict=True):  # newer Pythons' sum hides rounding
                net += weight * kind(x)
            net -= kind(exercise.threshold)
            error = 2 * target - 1 if net == 0 and exercise.zero_is_mistake else target - (net >= 0)
            weights = tuple(w + rate * error * kind(x) for w, x in zip(weights, row, strict=True))
            yield net, error, weights
