"""Repeats a hand calculation on a device.

A binary format holds no tenths. But the rule is unchanged when inputs, or weights and rate, are
multiplied by a constant, so the device works in whole numbers and meets the same ties.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qceptron.array_types import Floats
from qceptron.comparison.comparing import Observer, compare_plan
from qceptron.comparison.result import Comparison
from qceptron.data.dataset import Dataset
from qceptron.demonstration.by_hand import Exercise, Working
from qceptron.learning.options import sort_keywords
from qceptron.learning.plan import make_plan
from qceptron.link.compiled import reach
from qceptron.model.gates import Gates
from qceptron.reference.audit import Audit

# A net input uses a weight's top bits only. Beyond these, whole numbers gain nothing.
_LARGEST_INPUT, _LARGEST_WEIGHT = 2**13, 2**16


@dataclass(frozen=True)
class DeviceRun:
    comparison: Comparison
    # In the user's units, ordered as the exercise's are.
    weights: tuple[float, ...]
    # The first step, from 1, at which it decided otherwise than the hand calculation.
    departure: int | None
    # The most that a weight differed from the hand calculation's before that.
    largest_difference: float


def compare_table(
    rows: ArrayLike, labels: ArrayLike, link: dict[str, Any], *observers: Observer, **options: Any
) -> Comparison:
    """`compare` on every row and column of a table of classes."""
    options |= {"task": "classify", "holdout": 0}
    plan = make_plan((rows, labels), *sort_keywords(options | {"keep_all": True}))
    request = options | {"device": link["device"]}
    with reach(link["device"], link["timeout"], link["notify"]) as device:
        return compare_plan(plan, device, Gates(), request, [*observers])


def repeat(exercise: Exercise, working: Working, **link: Any) -> DeviceRun:
    input_scale, weight_scale, number_format = _whole_units(exercise, working)
    outputs: list[Floats] = []
    weights: list[Floats] = []

    def observe(_: Dataset, audit: Audit) -> None:
        outputs.append(np.sign(audit.nets.fixed[:, 0]))
        weights.append(audit.layers["weights"].weights[:, 0, 1:] / float(weight_scale))

    comparison = compare_table(
        np.array([[float(x * input_scale) for x in row] for row in exercise.rows]),
        np.array(exercise.targets),
        link,
        observe,
        rule="perceptron",
        rate=float(exercise.rate * weight_scale / input_scale),
        init=[float(weight * weight_scale) for weight in exercise.start],
        offset=float(exercise.threshold * weight_scale * input_scale) or None,
        zero_is_mistake=exercise.zero_is_mistake,
        bias=False,
        scale=False,
        shuffle=False,
        epochs=working.epochs,
        **number_format,
    )
    if not outputs:
        return DeviceRun(comparison, tuple(map(float, exercise.start)), 1, 0.0)
    signs, found = np.concatenate(outputs), np.concatenate(weights)
    steps = working.steps[: len(signs)]
    differs = (signs >= 0) != [step.output for step in steps]
    if exercise.zero_is_mistake:
        differs |= (signs == 0) != [step.is_tie for step in steps]
    agreed = int(differs.argmax()) if differs.any() else len(steps)
    by_hand = np.array([step.weights for step in steps], dtype=np.float64)
    # Dividing by the scale has a float rounding of its own, which is not the device's.
    gaps = np.abs(found - by_hand) * ~np.isclose(found, by_hand, rtol=1e-14, atol=0)
    departure = agreed + 1 if agreed < len(working.steps) else None
    return DeviceRun(
        comparison, tuple(found[-1].tolist()), departure, float(gaps[:agreed].max(initial=0))
    )


def _whole_units(exercise: Exercise, working: Working) -> tuple[int, Fraction, dict[str, Any]]:
    """What to multiply the inputs and the weights by, and a format that holds the results."""
    inputs = [x for row in exercise.rows for x in row]
    input_scale = math.lcm(*(x.denominator for x in inputs))
    weight_scale = input_scale / exercise.rate
    fixed = [*exercise.start, exercise.threshold * input_scale]
    rate = math.lcm(*((weight * weight_scale).denominator for weight in fixed))
    weight_scale *= rate
    reached = [*fixed, *(weight for step in working.steps for weight in step.weights)]
    peak = max(map(abs, inputs)) * input_scale
    # The core takes no rate that is large beside the weights' range.
    room = max(2 * max(abs(weight) for weight in reached) * weight_scale, Fraction(16 * rate))
    if peak >= _LARGEST_INPUT or room > _LARGEST_WEIGHT:
        return 1, 1 / exercise.rate, {}
    bits = max(4, int(peak).bit_length() + 1)
    weight_frac = 29 - math.ceil(math.log2(room))
    return (
        input_scale,
        weight_scale,
        {"input_bits": bits, "input_frac": 0, "weight_frac": weight_frac},
    )
