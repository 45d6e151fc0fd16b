"""`show`: what a model is, and its fitted equation in the user's own units."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from qceptron.array_types import Floats
from qceptron.model.curves import knot_values, knots_of
from qceptron.model.files import holds_readings, load_model
from qceptron.model.footprint import footprint_of, sizes_json
from qceptron.model.framing import framing_of
from qceptron.model.novelty import has_profile
from qceptron.model.precision import CURVE_ERROR, Dot, Format, dot
from qceptron.model.ranking import ranking_of
from qceptron.model.sensing import Sensing
from qceptron.model.view import (
    columns_of,
    deciding_weights,
    rate_in,
    schema_of,
    weights_in,
    weights_json,
    words_of,
)
from qceptron.output_files import PathLike
from qceptron_core import Perceptron, layout, rehearsal

# Printing a number to few digits may use up this share of an equation's bound.
_PRINTING_SHARE = 0.01
_STEEPEST = {"linear": 1.0, "sigmoid": 0.25, "tanh": 1.0}


@dataclass(frozen=True)
class Equation:
    """name = offset + gain * activation(bias + the sum of weight * input).

    Attributes:
        name, offset, gain, activation, bias: as in that formula.
        weights: each input's weight, by its name.
        bound: how far the integer result may lie from the formula, if no input clips.
        text: the formula with its numbers, as `qceptron show` prints it.
        curves: in place of `weights`, each input's knots: its value, and what that adds.
    """

    name: str
    bias: float
    weights: dict[str, float]
    activation: str
    offset: float
    gain: float
    bound: float
    text: str
    curves: dict[str, list[tuple[float, float]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Description:
    """What `describe` returns.

    Attributes:
        model: the Perceptron.
        equations: an Equation for each hidden neuron, if there are any, and then for each output.
    """

    model: Perceptron
    equations: tuple[Equation, ...]

    @property
    def decision(self) -> str | None:
        """How the equations' results become a class."""
        classes, settings = schema_of(self.model).classes, self.model.settings
        if not classes:
            return None
        if len(self.model.classes) == 1:
            return f"always {classes[0][0]}: `novelty` tells how unlike that a sample is"
        if not settings["independent"]:
            return "the class with the highest score"
        if len(classes) > 1:
            return "each target's second class when its score is 0 or more, else its first"
        return f"{classes[0][1]} when the score is 0 or more, else {classes[0][0]}"

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints, as a dictionary."""
        model, words = self.model, words_of(self.model)
        settings, columns = model.settings, columns_of(model)
        framing, band = framing_of(model), int(words[layout.REJECT])
        names = model.features + (() if model.classes else model.targets)
        return {
            "task": schema_of(model).task_name,
            "features": list(model.features),
            "targets": list(model.targets),
            "classes": list(model.classes),
            **sizes_json(model),
            "ranking": ranking_of(model),
            "window": framing and framing.to_json() | footprint_of(model),
            **Sensing.of(model).to_json(),
            **{
                name: settings[name]
                for name in ("rule", "activation", "hidden", "curves", "follow")
            },
            "persistence": settings["persistence"] or layout.USUAL_PERSISTENCE,
            "format": {
                name: settings[name]
                for name in ("input_bits", "input_frac", "weight_bits", "weight_frac", "score_frac")
            },
            "steps": model.steps,
            "rate": float(rate_in(model, words)),
            "halvings_left": int(words[layout.HALVINGS]),
            "reject": (band - 1) * 2.0 ** -settings["score_frac"] if band else None,
            "counters": {"clipped": model.clipped, "saturated": model.saturated},
            "has_novelty": has_profile(model),
            "trimmed": bool(model.untrimmed),
            "rehearsal_rows": rehearsal.capacity(model),
            "holds_readings": holds_readings(model),
            "columns": [
                {
                    "name": name,
                    "unit": float(columns.unit[at]),
                    "origin": float(columns.origin[at]),
                    "low": float(columns.origin[at] + columns.unit[at] * columns.low[at]),
                    "high": float(columns.origin[at] + columns.unit[at] * columns.high[at]),
                    "clipped": model.span("clips")[at],
                }
                for at, name in enumerate(names)
            ],
            **weights_json(deciding_weights(model)),
            "equations": [asdict(equation) for equation in self.equations],
            "decision": self.decision,
        }


def describe(model: Perceptron | PathLike) -> Description:
    """Give a model's settings, and its equations in the units of the training data.

    Args:
        model: a Perceptron or a model file.

    Returns:
        A Description.

    Raises:
        InputError: the model cannot be read.
    """
    core = load_model(model)
    form, columns = Format(core.settings, not core.classes), columns_of(core)[: len(core.features)]
    # A scaled input is slope * value + intercept.
    slope = columns.factor / columns.unit
    intercept = -columns.factor * (columns.centre + columns.origin / columns.unit)
    largest = (
        np.maximum(columns.high - columns.centre, columns.centre - columns.low) * columns.factor
    )
    # Whole columns are read exactly; any other is first rounded to its unit.
    rounded = (columns.unit != 1) | (columns.origin != 0)
    drift = form.input_step / 2 + rounded * columns.factor / 2
    terms = _Terms(core.features, slope, intercept, largest + drift, drift)

    if core.settings["curves"]:
        return Description(core, tuple(_curve_equations(core, drift, form)))
    equations: list[Equation] = []
    if core.settings["hidden"]:
        weights = weights_in(core, words_of(core), "hidden_weights")
        names = _unit_names(len(weights), core.features)
        bounds = terms.bounds(weights, form.first) + form.input_step / 2
        equations += [
            terms.equation(name, row, float(bound), "relu", ceiling=form.unit_limit)
            for name, row, bound in zip(names, weights, bounds, strict=True)
        ]
        sizes = np.abs(weights[:, 0]) + np.abs(weights[:, 1:]) @ terms.largest + bounds
        ones = np.ones(len(names))
        terms = _Terms(names, ones, 0 * ones, np.minimum(sizes, form.unit_limit), 1.02 * bounds)
    return Description(core, (*equations, *_output_equations(core, terms, form)))


@dataclass(frozen=True)
class _Terms:
    """What a layer multiplies its weights by: scaled = slope * value + intercept, within drift."""

    names: tuple[str, ...]
    slope: Floats
    intercept: Floats
    largest: Floats
    drift: Floats

    def bounds(self, weights: Floats, form: Dot) -> Floats:
        rounding = form.bound(weights[None], np.concatenate([[1], self.largest])[None])
        return np.asarray((rounding + dot(np.abs(weights[None, :, 1:]), self.drift[None]))[0])

    def equation(
        self,
        name: str,
        weights: Floats,
        bound: float,
        activation: str,
        offset: float = 0.0,
        gain: float = 1.0,
        ceiling: float = math.inf,
    ) -> Equation:
        """`bound` is that of the activation's output, before `gain`."""
        bias, factors = float(weights[0] + weights[1:] @ self.intercept), weights[1:] * self.slope
        if activation == "linear":
            bias, factors, bound = offset + gain * bias, gain * factors, gain * bound
            offset, gain = 0.0, 1.0
        tolerance = _PRINTING_SHARE * bound / (len(factors) + 3)
        values = (self.largest + np.abs(self.intercept)) / self.slope
        text = _digits(bias, tolerance) + "".join(
            f" {'-' if factor < 0 else '+'} {_digits(abs(factor), tolerance / value)}*{_term(term)}"
            for term, factor, value in zip(self.names, factors, values, strict=True)
            if factor
        )
        if activation == "relu":
            text = f"min({ceiling:g}, max(0, {text}))"
        elif activation != "linear":
            text = f"{activation}({text})"
            if (offset, gain) != (0, 1):
                shift, stretch = (_digits(number, tolerance * gain) for number in (offset, gain))
                text = f"{shift} + {stretch}*{text}"
        by_name = dict(zip(self.names, factors.tolist(), strict=True))
        bound *= gain * (1 + _PRINTING_SHARE)
        return Equation(name, bias, by_name, activation, offset, gain, bound, f"{name} = {text}")


def _output_equations(model: Perceptron, terms: _Terms, form: Format) -> list[Equation]:
    weights, activation = deciding_weights(model), model.settings["activation"]
    bounds = terms.bounds(weights, form.last) * _STEEPEST[activation] + CURVE_ERROR[activation]
    names = schema_of(model).outputs
    if model.classes:
        rows = zip(_labels(model), weights, bounds.tolist(), strict=True)
        return [terms.equation(label, row, bound, "linear") for label, row, bound in rows]
    targets = columns_of(model)[len(model.features) :]
    # `predict` rounds to the target's unit; only whole values are read more finely.
    bounds = bounds + targets.factor / 2 * (targets.unit != 1)
    offsets, gains = targets.unscale(np.zeros(len(names))), targets.unit / targets.factor
    return [
        terms.equation(
            name,
            weights[at],
            float(bounds[at]),
            activation,
            *map(float, (offsets[at], gains[at])),
        )
        for at, name in enumerate(_labels(model))
    ]


def _curve_equations(model: Perceptron, drift: Floats, form: Format) -> Iterator[Equation]:
    """`drift` is how far rounding may move each scaled input. The bound holds within the knots."""
    knots, activation = knots_of(model), model.settings["activation"]
    targets = columns_of(model)[len(model.features) :]
    summed = "".join(f" + curve({_term(name)})" for name in model.features)
    for at, (name, row) in enumerate(zip(_labels(model), deciding_weights(model), strict=True)):
        heights = row[1:].reshape(knots.shape)
        rises = np.abs(np.diff(heights))
        bound = (rises / np.diff(knots)).max(axis=1) @ drift + rises.max(
            axis=1
        ).sum() * form.input_step / 2
        bound += (2 * len(knots) + 1) * (form.last.weight_step + form.last.step)
        offset, gain = 0.0, 1.0
        if not model.classes:
            offset, gain = (
                float(targets.unscale(np.zeros(1))[at]),
                float((targets.unit / targets.factor)[at]),
            )
            bound = bound * _STEEPEST[activation] + CURVE_ERROR[activation] + targets.factor[at] / 2
        bias, bound = float(row[0]), float(bound * gain)
        text = f"{offset:.7g} + {gain:.7g}*{activation}({bias:.7g}{summed})"
        if activation == "linear":
            bias, heights, offset, gain = offset + gain * bias, gain * heights, 0.0, 1.0
            text = f"{bias:.7g}{summed}"
        points = np.stack([knot_values(model), heights], axis=2).tolist()
        curves = {
            its: list(map(tuple, own)) for its, own in zip(model.features, points, strict=True)
        }
        yield Equation(name, bias, {}, activation, offset, gain, bound, f"{name} = {text}", curves)


def _labels(model: Perceptron) -> list[str]:
    """Of the outputs, as the left sides of their equations."""
    names = schema_of(model).outputs
    if not model.classes:
        return list(map(_term, names))
    return ["score"] if len(names) == 1 else [f"score[{name}]" for name in names]


def _unit_names(count: int, taken: tuple[str, ...]) -> tuple[str, ...]:
    prefix = "h"
    while any(name.startswith(prefix) and name[len(prefix) :].isdigit() for name in taken):
        prefix += "h"
    return tuple(f"{prefix}{number + 1}" for number in range(count))


def _term(name: str) -> str:
    return name if name.isidentifier() else f"[{name}]"


def _digits(number: float, tolerance: float) -> str:
    """The number with the fewest digits, but at least four, that keeps within the tolerance."""
    texts = (f"{number:.{digits}g}" for digits in range(4, 18))
    return next(text for text in texts if abs(float(text) - number) <= tolerance)
