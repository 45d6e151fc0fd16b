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
    table, units, inputs = table.copy(), units.copy(), len(data.schema.features)
    has_fractions = np.zeros(len(table), np.bool_)
    is_whole = (units == (1, 0)).all(axis=1)
    for first, part in ((0, data.values), (inputs, data.targets)):
        if part is not None and is_whole[first : first + part.shape[1]].any():
            cells = np.floor(part) < part
            has_fractions[first : first + part.shape[1]] = cells.any() and cells.any(axis=0)
    has_fractions[inputs:] |= answers
    for at in np.flatnonzero(is_whole & has_fractions):
        low, span, middle, multiplier, shift = table[at].tolist()
        # Down to a quarter of a scaled step, as far as the multiplier and the span allow.
        size = multiplier.bit_length()
        bits = min(size - shift + 1, size - 1, 29 - span.bit_length())
        if bits > 0:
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
