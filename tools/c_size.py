"""Sets the estimated size of exported models beside that which the compilers give.

python tools/c_size.py
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import c_targets
import qceptron
from qceptron.model.footprint import c_size
from qceptron_core import Perceptron

# The AVR is an ATmega2560, which has room for them all.
COMPILERS = {
    "avr": ("avr-gcc", "-std=c99", "-mmcu=atmega2560", "-Os"),
    "arm": c_targets.CORTEX_M0.compiler,
}
# Inputs, classes or 0, and the options of `train`.
MODELS: dict[str, tuple[int, int, dict[str, Any]]] = {
    "a thermistor's curve": (1, 0, {"curves": 33}),
    "9 inputs, 4 classes": (9, 4, {}),
    "6 inputs, 2 classes, 12 hidden neurons": (6, 2, {"hidden": 12}),
    "an alarm on 5 inputs": (5, 1, {"task": "novelty"}),
    "a filter of 24 lags": (1, 0, {"lags": 24}),
    "bands of 2 axes, 3 classes": (2, 3, {"window": 64, "features": "bands", "bands": 8}),
}


def made(inputs: int, classes: int, options: dict[str, Any]) -> Perceptron:
    values = np.random.default_rng(0).normal(2000, 300, (1200, inputs)).round()
    target = np.arange(1200) * classes // 1200 if classes else values.sum(axis=1) + 0.5
    return qceptron.train(
        values, None if classes == 1 else target, holdout=0, epochs=1, **options
    ).model


def measured(
    model: Perceptron, folder: Path, *flags: str, **options: Any
) -> Iterator[tuple[int, int]]:
    """For each compiler, the bytes of flash and of static RAM that the model adds to a program."""
    qceptron.export(model, folder / "model.h", **options)
    for compiler in COMPILERS.values():
        whole, bare = (
            c_targets.size_of(compiler, c_targets.SOURCES / "size.c", folder, *more)
            for more in (flags, ["-DNO_MODEL"])
        )
        yield whole[0] - bare[0], whole[1] - bare[1]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, recipe in MODELS.items():
            size, (avr, arm) = c_size(model := made(*recipe)), measured(model, Path(scratch))
            pairs = (size.ram, avr[1]), (size.flash["avr"], avr[0]), (size.flash["arm"], arm[0])
            print(f"| {name} |", " | ".join(f"{ours:,} / {real:,}" for ours, real in pairs), "|")
