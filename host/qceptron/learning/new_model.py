"""Makes a new model that suits the training rows."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset, Schema
from qceptron.errors import InputError
from qceptron.learning import filter_format, number_format, scaling, schedule
from qceptron.learning.curve_choice import sample_of
from qceptron.learning.curve_fit import fit_curves
from qceptron.learning.new_framing import least_deviations
from qceptron.learning.options import Options
from qceptron.learning.scaling import ColumnScaling, Range
from qceptron.learning.schedule import Course, Schedule
from qceptron.learning.spread import Spread, standardised, survey
from qceptron.model.curves import term_names
from qceptron.model.view import words_of
from qceptron_core import Perceptron, configure
from qceptron_core.building import settings as core_settings
from qceptron_core.rules.table import RULES, Rule, default_rule, rules_that

OUTPUT_RANGES = {"sigmoid": (0.0, 1.0), "tanh": (-1.0, 1.0)}
_SIZING_ROWS = 20_000
# Curves are fitted with at most so many knots in all, and so many rows times knots.
_MOST_KNOTS, _FITTING_WORK = 2200, 4_000_000
_MAGNITUDES = (1e-100, 1e100)


@dataclass(frozen=True)
class Design:
    """A model, and what it was asked to be: the float reference works from the latter."""

    model: Perceptron
    # The keywords that the model was made with.
    request: dict[str, Any]
    course: Course
    schedule: Schedule
    columns: tuple[ColumnScaling, ...]
    spreads: tuple[Spread, ...]
    # The starting weights as `--init` has them; and any knots, as whole scaled inputs.
    init: Sequence[float] | None
    knots: Ints | None


def spreads_of(data: Dataset, options: Options) -> tuple[Spread, ...]:
    """For each input, and then each regression target."""
    check_magnitudes(data)
    # Centring would move a plane that must pass through the origin, or a fixed threshold.
    spreads = survey(data, centred=options.trains_bias)
    if options.lags and not data.schema.classes:
        return filter_format.shared_spreads(spreads, options.lags, len(data.schema.features))
    if options.window and data.schema.classes:
        floors = least_deviations(data).tolist()
        pairs = zip(spreads, floors, strict=True)
        return tuple(replace(one, deviation=max(one.deviation, least)) for one, least in pairs)
    return spreads


def design(
    data: Dataset, course: Course, options: Options, spreads: Sequence[Spread] | None = None
) -> Design:
    try:
        return _design(data, course, options, spreads or spreads_of(data, options))
    except InputError:
        raise
    except core_settings.FormatError as error:
        hint = "change --rate, or the --input and --weight options"
        raise InputError(f"cannot build this model: {error} ({hint})") from error
    except ValueError as error:
        raise InputError(f"cannot build this model: {error}") from error


def _columns(data: Dataset) -> tuple[tuple[str, ...], list[Floats]]:
    """The names and values of all that is scaled."""
    if data.schema.classes or data.targets is None:
        return data.schema.features, list(data.values.T)
    return data.schema.features + data.schema.targets, [*data.values.T, *data.targets.T]


def _design(data: Dataset, course: Course, options: Options, spreads: Sequence[Spread]) -> Design:
    schema, regress = data.schema, data.schema.task == "regress"
    assert data.targets is not None
    name = options.rule or default_rule(regress)
    rule = _check_rule(name, options, regress)
    names, values = _columns(data)
    wanted = _ranges(names, options)
    inputs = len(schema.features)
    if options.lags and regress and options.scale and rule.is_damped:
        options = filter_format.with_format(data, spreads, wanted[:inputs], options)
        wanted[:inputs] = filter_format.unheld(spreads[:inputs], wanted[:inputs], options)

    if options.scale:
        bits, frac = number_format.scaled_inputs(spreads[:inputs], options, regress)
        columns = [
            scaling.standardising(values[at], spreads[at], wanted[at], frac, bits)
            for at in range(inputs)
        ]
    else:
        bits, frac = number_format.unscaled_inputs(data.values, options, regress)
        columns = [scaling.unscaled(column, frac) for column in values[:inputs]]

    every = max(1, len(data) // _SIZING_ROWS)
    seen, extremes = (
        _as_weights_see_them(rows, columns, bits, frac, options.trains_bias)
        for rows in (data.values[::every], schedule.extreme_rows(data))
    )
    energy, steps = float(np.mean(np.sum(seen**2, axis=1))) or 1.0, course.epochs * len(data)
    rate = options.rate or schedule.default_rate(rule, seen, extremes, options)
    knots = None
    if options.curves:
        rate /= 1 if options.rate else 2**schedule.CURVE_HALVINGS
    usual = 0 if options.rate else course.halvings
    rates = schedule.spanning(
        rate, usual if options.halvings is None else options.halvings, steps, options
    )
    linear = regress and options.activation in (None, "linear")
    targets = data.targets[::every] if linear else None
    if targets is not None and options.scale:
        targets = standardised(targets, spreads[inputs:])

    settings = _settings(schema, name, options)
    settings.update(input_bits=bits, input_frac=frac)
    if options.curves:
        knots, init = _start_of_curves(data, columns, spreads, wanted, settings)
        options = replace(options, curves=None, init=init)
    settings["weight_frac"] = number_format.weight_frac(rule, rates, steps, seen, targets, options)
    if rule.is_damped:
        settings["damping"] = options.damping or energy / 16
    if targets is not None:
        settings["error_frac"] = _error_frac(settings, targets, energy, options)
    model = Perceptron(**(settings | vars(rates)))

    columns += [
        _target_scaling(values[at], spreads[at], wanted[at], model.settings["target_frac"], options)
        for at in range(inputs, len(names))
    ]
    apply_scaling(model, columns)
    if knots is not None:
        words_of(model, "knots")[:] = knots.ravel()
    if options.init is not None:
        _initialise(model, options.init)
    return Design(
        model, settings, course, rates, tuple(columns), tuple(spreads), options.init, knots
    )


def _start_of_curves(
    data: Dataset,
    inputs: Sequence[ColumnScaling],
    spreads: Sequence[Spread],
    wanted: Sequence[Range | None],
    settings: dict[str, Any],
) -> tuple[Ints, list[float]]:
    """The knots, and the weights of the best smooth fit."""
    bits, frac, count = settings["input_bits"], settings["input_frac"], settings["curves"]
    if count * len(inputs) > _MOST_KNOTS:
        raise InputError(
            f"--curves {count} gives {len(inputs)} inputs over {_MOST_KNOTS:,} knots: ask for fewer"
        )
    some = sample_of(data, max(2000, _FITTING_WORK // (count * len(inputs))))
    assert data.targets is not None and some.targets is not None
    targets = some.targets.copy()
    for at, spread in enumerate(spreads[len(inputs) :]):
        how = scaling.standardising_target(data.targets[:, at], spread, wanted[len(inputs) + at], 0)
        targets[:, at] = how.scaled(targets[:, at])
    scaled = _as_weights_see_them(some.values, inputs, bits, frac, False)
    fit = fit_curves(scaled, targets, some, count)
    knots, weights = fit.as_weights((2 ** (bits - 1) - 1) / 2**frac, 2.0**-frac, data.schema.task)
    return np.rint(knots * 2**frac).astype(np.int64), weights.ravel().tolist()


def apply_scaling(model: Perceptron, columns: Sequence[ColumnScaling]) -> None:
    for at, column in enumerate(columns):
        configure.set_scaling(model, at, column.centre, column.multiplier, column.shift)
    if any((column.unit, column.origin) != (1, 0) for column in columns):
        model.units = b"".join(struct.pack("<dd", column.unit, column.origin) for column in columns)


def _check_rule(name: str, options: Options, regress: bool) -> Rule:
    rule = RULES[name]
    if regress and not rule.regresses:
        others = rules_that(lambda other: other.regresses)
        raise InputError(f"the {name} rule learns classes: add --task classify, or use {others}")
    if rule.regresses and not regress:
        raise InputError(f"the {name} rule learns real values, but the target holds classes")
    if options.activation in OUTPUT_RANGES and not regress:
        raise InputError(
            "--activation shapes a regression's output; hidden neurons are always ReLU"
        )
    if regress and options.offset and options.scale:
        raise InputError("in a regression --offset needs --no-scale, to be in the target's units")
    if regress and (options.follow or options.persistence):
        raise InputError(
            "--follow and --persistence set an alarm, which a regression does not have"
        )
    if options.damping is not None and not rule.is_damped:
        raise InputError(f"--damping goes with --rule {rules_that(lambda r: r.is_damped)}")
    return rule


def check_magnitudes(data: Dataset) -> None:
    for name, column in zip(*_columns(data), strict=True):
        peak = float(np.abs(column).max())
        if peak and not _MAGNITUDES[0] <= peak <= _MAGNITUDES[1]:
            raise InputError(
                f"{data.source}, column {name!r}: {peak:g} is too large or too small to scale"
            )


def _position(name: str, names: Sequence[str], option: str) -> int:
    if name in names:
        return names.index(name)
    matches = [at for at, known in enumerate(names) if known.casefold() == name.strip().casefold()]
    if len(matches) != 1:
        raise InputError(f"{option} names {name!r}, which is not one of: {', '.join(names)}")
    return matches[0]


def _ranges(names: Sequence[str], options: Options) -> list[Range | None]:
    wanted: list[Range | None] = [None] * len(names)
    for name, span in options.ranges.items():
        wanted[_position(name, names, "--range")] = span
    return wanted


def _settings(schema: Schema, rule: str, options: Options) -> dict[str, Any]:
    outputs = schema.outputs
    settings: dict[str, Any] = {
        "inputs": len(schema.features),
        "outputs": len(outputs),
        "independent": len(schema.targets) == len(outputs) and schema.task_name != "novelty",
        "rule": rule,
        "bias": options.trains_bias,
        "features": schema.features,
        "targets": schema.targets,
        "classes": [name for classes in schema.classes for name in classes],
    }
    for name in ("hidden", "activation", "offset", "margin", "reject", "seed", "weight_bits"):
        if getattr(options, name) is not None:
            settings[name] = getattr(options, name)
    settings |= {
        name: getattr(options, name) for name in ("curves", "follow") if getattr(options, name)
    }
    if options.zero_is_mistake:
        settings["zero_is_mistake"] = True
    if options.connect:
        mask = np.ones((len(outputs), len(schema.features)), dtype=bool)
        for output, features in options.connect.items():
            row = mask[_position(output, outputs, "--connect")]
            row[:] = False
            row[[_position(name, schema.features, "--connect") for name in features]] = True
        settings["mask"] = mask.tolist()
    return settings


def _as_weights_see_them(
    values: Floats, columns: Sequence[ColumnScaling], bits: int, frac: int, bias: bool
) -> Floats:
    seen = []
    for column, how in zip(values.T, columns, strict=True):
        seen.append(np.clip(how.scaled(column), -(2 ** (bits - 1)), 2 ** (bits - 1)) / 2.0**frac)
    return np.column_stack([np.ones(len(values))] * bias + seen)


def _error_frac(settings: dict[str, Any], targets: Floats, energy: float, options: Options) -> int:
    """An error has 17 bits. These hold the largest that an untrained model makes."""
    largest = max(8.0 * options.scale, 2 * float(np.abs(targets).max())) or 1.0
    if not options.scale and options.init is not None:
        largest += float(np.linalg.norm(options.init)) * math.sqrt(energy)
    if RULES[settings["rule"]].is_damped:
        finer = filter_format.FINER_ERROR_BITS if options.lags else 0
        return 17 + finer - math.ceil(math.log2(4 * largest / energy))
    score_frac = int(core_settings.resolve(settings)["score_frac"])
    return min(score_frac, max(score_frac - 20, 17 - math.ceil(math.log2(largest))))


def _target_scaling(
    column: Floats, spread: Spread, wanted: Range | None, frac: int, options: Options
) -> ColumnScaling:
    outputs = OUTPUT_RANGES.get(options.activation or "")
    if not outputs:
        if options.scale:
            return scaling.standardising_target(column, spread, wanted, frac)
        return scaling.unscaled(column, frac)
    ends = [spread.low, spread.high, *(wanted or ())]
    if not options.scale:
        ends += [float(column.min()), float(column.max())]
    if outputs[0] <= min(ends) and max(ends) <= outputs[1]:
        return scaling.unscaled(column, frac)
    if not options.scale:
        raise InputError(
            f"targets from {min(ends):g} to {max(ends):g} lie outside the range of "
            f"{options.activation}: leave out --no-scale"
        )
    return scaling.squeezing_target((min(ends), max(ends)), outputs, frac)


def _initialise(model: Perceptron, numbers: Sequence[float]) -> None:
    """A row of weights per output, each followed by its bias if the count says so."""
    outputs, inputs = model.settings["outputs"], len(term_names(model))
    if model.settings["hidden"]:
        raise InputError("--init cannot go with --hidden, whose weights start from --seed")
    counts = [outputs * inputs] + [outputs * (inputs + 1)] * model.settings["bias"]
    if len(numbers) not in counts:
        with_bias = f" ({counts[-1]} with each output's bias last)" if len(counts) > 1 else ""
        raise InputError(f"--init has {len(numbers)} weights, but needs {counts[0]}{with_bias}")
    rows = np.reshape(numbers, (outputs, -1))
    biases = rows[:, inputs].tolist() if rows.shape[1] > inputs else None
    configure.set_weights(model, rows[:, :inputs].tolist(), biases)
