"""Lets a model that was trained on whole numbers read values that lie between them."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.view import columns_of, words_of
from qceptron_core import Perceptron, layout


@contextmanager
def reading_finely(model: Perceptron, data: Dataset) -> Iterator[bool]:
    """Within the block, each whole column that has fractions in `data` has a smaller unit.

    The scaled values, and so the weights, keep their meaning. Yields whether anything changed.
    """
    table = words_of(model)[slice(*model.regions["table"])].reshape(-1, layout.SCALER_WORDS)
    saved, saved_units, columns = table.copy(), model.units, columns_of(model)
    units = list(zip(columns.unit.tolist(), columns.origin.tolist(), strict=True))
    for at, (entry, column) in enumerate(zip(table, data.columns, strict=False)):
        low, span, middle, multiplier, shift = entry.tolist()
        # Down to a quarter of a scaled step, as far as the multiplier and the span allow.
        size = multiplier.bit_length()
        bits = min(size - shift + 1, size - 1, 29 - span.bit_length())
        if bits > 0 and units[at] == (1, 0) and (column % 1 > 0).any():
            units[at] = 2.0**-bits, low + middle
            entry[:] = -middle << bits, span << bits, middle << bits, multiplier >> bits, shift
    changed = not np.array_equal(table, saved)
    try:
        if changed:
            model.units = b"".join(struct.pack("<dd", *pair) for pair in units)
        yield changed
    finally:
        table[:], model.units = saved, saved_units
