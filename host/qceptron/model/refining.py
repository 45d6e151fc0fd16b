"""Lets a model that was trained on whole numbers take and give values that lie between them."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.model.view import table_of, units_of
from qceptron_core import Perceptron


def refined(table: Ints, units: Floats, data: Dataset, answers: bool) -> tuple[Ints, Floats]:
    """With a smaller unit for each whole column that has fractions in `data`.

    With `answers`, whole targets get one too. The scaled values keep their meaning.
    """
    table, units = table.copy(), units.copy()
    for at, (low, span, middle, multiplier, shift) in enumerate(table.tolist()):
        # Down to a quarter of a scaled step, as far as the multiplier and the span allow.
        size = multiplier.bit_length()
        bits = min(size - shift + 1, size - 1, 29 - span.bit_length())
        if bits <= 0 or tuple(units[at]) != (1, 0):
            continue
        has_fractions = at < len(data.columns) and (data.columns[at] % 1 > 0).any()
        if (answers and at >= len(data.schema.features)) or has_fractions:
            units[at] = 2.0**-bits, low + middle
            table[at] = -middle << bits, span << bits, middle << bits, multiplier >> bits, shift
    return table, units


@contextmanager
def reading_finely(model: Perceptron, data: Dataset, answers: bool = False) -> Iterator[bool]:
    """Within the block the model is `refined`. Yields whether that changed anything."""
    table = table_of(model)
    saved, saved_units = table.astype(np.int64), model.units
    finer, units = refined(saved, units_of(model), data, answers)
    changed = not np.array_equal(finer, saved)
    try:
        if changed:
            table[:], model.units = finer, units.astype("<f8").tobytes()
        yield changed
    finally:
        if changed:
            table[:], model.units = saved, saved_units
