"""The rate over the course of training, and how long training runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.learning import convergence
from qceptron.learning.options import Options
from qceptron.learning.spread import Spread, standardised
from qceptron_core.rules.table import RULES, Rule, default_rule

# At a rate above this over |x|^2, an lms step leaves its own row's error larger than it was.
_STABLE_GAIN = 2
FEWEST_HALVINGS = {"classify": 4, "regress": 6}
_MOST_HALVINGS = 12
# Curves start so many halvings below the usual rate, and then have as many more.
CURVE_HALVINGS = 2
_WINDOW_INTERVAL = 300
_ONE_EPOCH_ROWS = 100_000
# Training is not made longer than this, in steps or in steps times weights: about half a minute.
_MOST_STEPS, _MOST_WORK = 400_000, 3e7
_FORECAST_ROWS, _FORECAST_WORK = 10_000, 2e7


@dataclass(frozen=True)
class Schedule:
    """The rate halves every `interval` steps, `halvings` times."""

    rate: float
    interval: int = 0
    halvings: int = 0

    @property
    def mean_rate(self) -> float:
        """If each of its rates has an equal share of the steps."""
        return self.rate * (2 - 2.0**-self.halvings) / (self.halvings + 1)


@dataclass(frozen=True)
class Course:
    epochs: int
    halvings: int
    # False if the best model is forecast to be out of reach in the time that training may take.
    enough: bool = True


def course_for(data: Dataset, spreads: Sequence[Spread] | None, options: Options) -> Course:
    """The shortest course that is forecast to end at the best model, where one can be forecast."""
    regress = not data.schema.classes
    fewest = FEWEST_HALVINGS[data.schema.task]
    interval = 3600 if regress or options.hidden else 2400

    def course(steps: int, halvings: int) -> Course:
        least = 2 if len(data) < _ONE_EPOCH_ROWS else 1
        return Course(options.epochs or max(math.ceil(steps / len(data)), least), halvings)

    if options.curves:  # they start from their best fit
        return course(0, CURVE_HALVINGS)
    usual = course(interval * (fewest + 1), fewest)
    shaped = options.hidden or options.activation not in (None, "linear") or not options.scale
    if not spreads or shaped or options.rate or options.rule not in (None, default_rule(regress)):
        # A longer run can afford a lower floor, which leaves less noise in a classifier.
        doublings = (usual.epochs * len(data) // (interval * (fewest + 1)) >> 1).bit_length()
        return Course(usual.epochs, fewest if regress else min(fewest + doublings, _MOST_HALVINGS))

    forecast, rate, weights = _forecast(data, spreads, options)
    most = max(usual.epochs * len(data), min(_MOST_STEPS, _MOST_WORK / weights))
    halvings = range(fewest, _MOST_HALVINGS + 1) if options.halvings is None else [options.halvings]
    shortfalls: dict[Course, float] = {}
    if options.window and not regress:
        # Windows of one recording are much alike, so training on past the best model fits quirks.
        interval = _WINDOW_INTERVAL
    while interval <= most:
        for each in (course(interval * (max(count, fewest) + 1), count) for count in halvings):
            if (steps := each.epochs * len(data)) <= most or not shortfalls:
                shortfalls[each] = forecast.shortfall(
                    rate, steps // (each.halvings + 1), each.halvings
                )
                if shortfalls[each] <= 1:
                    return each
        interval *= 2
    best = min(shortfalls, key=shortfalls.__getitem__, default=usual)
    return Course(best.epochs, best.halvings, enough=bool(options.epochs) or shortfalls[best] < 4)


def _forecast(
    data: Dataset, spreads: Sequence[Spread], options: Options
) -> tuple[convergence.Forecast, float, int]:
    """The forecast for a linear model, its starting rate, and its number of weights."""
    assert data.targets is not None
    count, classes = len(data.schema.features), data.schema.classes
    outputs = len(data.schema.outputs)
    weights = outputs * (count + 1)
    every = math.ceil(len(data) / min(_FORECAST_ROWS, _FORECAST_WORK / weights))
    rows = np.random.default_rng(0).permutation(len(data))[::every]
    inputs, extremes = (
        np.c_[np.ones((len(part), int(options.trains_bias))), standardised(part, spreads[:count])]
        for part in (data.values[rows], extreme_rows(data))
    )
    targets = data.targets[rows]
    if classes:
        wanted, independent = convergence.wanted_of(data.schema, targets)
        forecast = convergence.for_classes(
            inputs, wanted, independent, len(data), bool(options.window)
        )
    else:
        forecast = convergence.for_values(inputs, standardised(targets, spreads[count:]), len(data))
    rate = default_rate(RULES[default_rule(not classes)], inputs, extremes, options)
    return forecast, rate, weights


def extreme_rows(data: Dataset) -> Floats:
    """The rows that hold each input's least and greatest value, which a sample might miss."""
    columns = map(np.ascontiguousarray, data.values.T)
    rows: Ints = np.transpose([(one.argmin(), one.argmax()) for one in columns]).ravel()
    return data.values[rows]


def spanning(rate: float, halvings: int, steps: int, options: Options) -> Schedule:
    """A schedule that by default gives each of its rates an equal share of the steps."""
    if not halvings:
        return Schedule(rate)
    return Schedule(rate, options.interval or min(2**24, max(1, steps // (halvings + 1))), halvings)


def default_rate(rule: Rule, inputs: Floats, extremes: Floats, options: Options) -> float:
    """Both tables have rows as the weights see them. Once scaled, |x|^2 averages their width."""
    energy = float(np.mean(np.sum(inputs**2, axis=1))) or 1.0
    if rule.is_damped:
        return 0.5
    if not rule.regresses:
        rate = 0.5 * math.sqrt(inputs.shape[1]) / energy
        return min(rate / 2, 0.06) if options.hidden else rate
    # A curve's slope enters a step twice, and the sigmoid's is a quarter at most.
    boost = {"sigmoid": 16, "tanh": 2}.get(options.activation or "", 1)
    rate = 0.4 * boost / (2 * max(energy, options.hidden) if options.hidden else energy)
    peak = float(np.sum(np.r_[inputs, extremes] ** 2, axis=1).max()) or 1.0
    return rate if boost > 1 else min(rate, _STABLE_GAIN / peak)
