"""Chooses word lengths and binary points from the training rows."""

import math
from collections.abc import Sequence

import numpy as np

from qceptron.array_types import Floats
from qceptron.errors import InputError
from qceptron.learning.options import Options
from qceptron.learning.scaling import is_whole
from qceptron.learning.schedule import Schedule
from qceptron.learning.spread import Spread
from qceptron_core.rules.table import Rule

_HEAVY_TAIL = 10  # deviations
# Weights get room for a net input of this many margins, or log-odds, from one input at its peak.
_LARGEST_NET = 64
# And for this many steps one way. Mistakes go on moving a weight, where smooth errors die down.
_MISTAKES, _SMOOTH_STEPS = 256, 32
_SIZING_ROWS = 5000


def scaled_inputs(spreads: Sequence[Spread], options: Options, regress: bool) -> tuple[int, int]:
    """Bits and fraction bits for standardised inputs."""
    room, bits = 8.0, 12
    if regress:
        # Clipping a heavy tail leaves a class as it was, but spoils a real value.
        tail = max(spread.reach / (spread.deviation or math.inf) for spread in spreads)
        room = min(256.0, 8 * tail) if tail > _HEAVY_TAIL else max(room, 2 * tail)
        bits = 16 if tail > _HEAVY_TAIL else 14
        if options.curves:  # where a curve is steep, it magnifies the rounding
            room, bits = min(256.0, max(8.0, 1.25 * tail)), 16
    bits = options.input_bits or bits
    room = min(room, 4 if bits <= 6 else max(8, 2 ** (bits - 8)))
    frac = max(0, bits - 1 - math.ceil(math.log2(room)))
    return bits, frac if options.input_frac is None else options.input_frac


def unscaled_inputs(values: Floats, options: Options, regress: bool) -> tuple[int, int]:
    """The finest format that holds every value, and the bias input if there is one."""
    peak = max([float(np.abs(values).max()), *(abs(e) for r in options.ranges.values() for e in r)])
    needs_one = bool(options.trains_bias or options.offset or options.hidden)
    held = max(peak, needs_one) or 1.0
    exact = is_whole(values) and not options.hidden
    bits = options.input_bits or (15 if regress else 13)
    if options.input_bits is None and (exact or held >= 2 ** (bits - 1) - 1):
        bits = min(16, max(8, math.ceil(math.log2(held + 1)) + 2))
    frac = math.floor(math.log2((2 ** (bits - 1) - 1) / held))
    if exact or options.hidden:
        frac = min(frac, 0 if exact else 8)
    if options.input_frac is not None:
        return bits, options.input_frac
    if frac < 0 and needs_one:
        raise InputError(
            f"values up to {peak:g} do not fit {bits} bits beside a bias: leave out --no-scale"
        )
    if 0 < peak * 2.0**frac < 0.5:
        raise InputError(
            f"values up to {peak:g} all round to 0 beside a bias: leave out --no-scale"
        )
    return bits, frac


def weight_frac(
    rule: Rule,
    rates: Schedule,
    steps: int,
    inputs: Floats,
    targets: Floats | None,
    options: Options,
) -> int:
    """The finest binary point that leaves the weights room to grow.

    `inputs` are as the weights see them, bias input included. `targets` are given for a linear
    regression only.
    """
    if options.weight_frac is not None:
        return options.weight_frac
    bits, rate = options.weight_bits or 30, rates.rate
    peak = 2.0 if options.scale else float(np.abs(inputs).max()) or 1.0
    # A short word cannot afford the room that a long one keeps for rare cases.
    thrift = 1 if bits >= 16 else 2 if bits >= 10 else 4
    if targets is not None and not options.hidden:
        room = _regression_room(inputs, targets, rates.mean_rate * steps) / thrift
        room = max(room, 16 / thrift**2) if options.scale else room
    elif rule.mistake_driven:
        # These rules are unchanged when the rate and the weights are scaled together.
        margin = options.margin if options.margin is not None else rule.margin or 0
        room = max(_MISTAKES * rate * peak / thrift**2, _LARGEST_NET * margin / peak / thrift)
    else:
        room = max(_LARGEST_NET / peak, _SMOOTH_STEPS * rate * peak) / thrift
    starts = () if options.init is None else options.init
    room = max(room, 2 * abs(options.offset or 0), *(2 * abs(weight) for weight in starts))
    return bits - 1 - math.ceil(math.log2(room))


def _regression_room(inputs: Floats, targets: Floats, effort: float) -> float:
    """Four times the weights of least squares, but for directions too weak to be learned.

    `effort` is the sum of the rate over all steps.
    """
    every = max(1, len(inputs) // _SIZING_ROWS)
    inputs, targets = inputs[::every], targets[::every]
    largest = float(np.linalg.norm(inputs, 2)) / math.sqrt(len(inputs)) or 1.0
    weakest = min(1e-2, 0.3 / (largest * math.sqrt(effort)))
    weights = np.linalg.lstsq(inputs, targets, rcond=weakest)[0]
    least = float(np.abs(targets).max() / (np.abs(inputs).max() or 1.0))
    return 4 * max(float(np.abs(weights).max()), least / 2) or 1.0
