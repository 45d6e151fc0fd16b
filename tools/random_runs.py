"""Runs `compare` with random data and options, to show that a right core raises no false alarm.

python tools/random_runs.py COUNT [DEVICE]
"""

import sys
from collections import Counter
from typing import Any

import numpy as np

import qceptron

_CHOICES: dict[str, list[Any]] = {
    "input_bits": list(range(3, 17)),
    "weight_bits": list(range(6, 31)),
    "rate": [0.001, 0.1, 1, 30],
    "scale": [False],
    "bias": [False],
    "shuffle": [False],
    "interval": [7, 50],
    "curves": [2, 3, 9],
}
_CLASSES: dict[str, list[Any]] = {
    "reject": [0, 0.5],
    "teach": [True],
    "offset": [-0.5, 1],
    "follow": [1, 4],
}
_HIDDEN: dict[str, list[Any]] = {"hidden": [1, 2, 5]}
_MARGINS = {"margin": [0, 0.3, 4]}
_BY_RULE: dict[str, dict[str, list[Any]]] = {
    "perceptron": _CLASSES | _HIDDEN | {"zero_is_mistake": [True]},
    "margin": _CLASSES | _HIDDEN | _MARGINS,
    "averaged": _CLASSES | _MARGINS,
    "pa": _CLASSES | _MARGINS,
    "logistic": _CLASSES | _HIDDEN,
    "lms": _HIDDEN | {"activation": ["sigmoid", "tanh"]},
    "nlms": {"damping": [0.01, 5]},
}


def run(seed: int, device: str, steps: int) -> qceptron.Comparison | None:
    """None if the options were refused."""
    random = np.random.default_rng(seed)
    rule = list(_BY_RULE)[seed % len(_BY_RULE)]
    options = {
        name: values[random.integers(len(values))]
        for name, values in (_CHOICES | _BY_RULE[rule]).items()
        if random.random() < 0.3
    }
    # A few rows learned many times over are the hardest case for the test of rounding.
    rows, inputs = int(random.choice([2, 4, 40, 40, 40])), int(random.integers(1, 7))
    values = random.standard_t(2, (rows, inputs)) * 10.0 ** random.integers(-2, 3)
    values = np.round(values) if seed % 3 == 0 else values
    targets = np.c_[values.sum(axis=1) + 0.5, values[:, 0]][:, : 1 + (seed % 5 == 0)]
    if "lms" not in rule:
        targets = targets > 0.5 if seed % 5 == 0 else np.arange(rows) % random.integers(2, 6)
    if random.random() < 0.15:
        options["connect"] = {"y" if np.ndim(targets) < 2 or targets.shape[1] < 2 else "y1": ["x1"]}
    try:
        return qceptron.compare(
            values,
            targets,
            device=device,
            rule=rule,
            task="regress" if "lms" in rule else "classify",
            epochs=-(-steps // rows),
            **options,
        )
    except qceptron.InputError:
        return None


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    counts: Counter[str] = Counter()
    while counts["passed"] + counts["failed"] < int(sys.argv[1]):
        seed = counts.total()
        result = run(seed, [*sys.argv, "micropython"][2], 3000 if seed % 4 == 0 else 300)
        counts["refused" if result is None else "passed" if result.passed else "failed"] += 1
        if result and not result.passed:
            print(seed, result.request, *result.failures, flush=True)
    print(dict(counts))
    sys.exit(counts["failed"] > 0)
