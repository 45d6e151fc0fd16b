"""Lets a model that was trained on whole numbers take and give values that lie between them."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.data.phrases import listed_names
from qceptron.model.view import table_of, units_of
from qceptron_core import Perceptron


def refined(table: Ints, units: Floats, data: Dataset, answers: bool) -> tuple[Ints, Floats]:
    """With a smaller unit for each whole column that has fractions in `data`.

    With `answers`, whole targets get one too. The scaled values keep their meaning.
    """
    table, units, inputs = table.copy(), units.copy(), len(data.schema.features)
    is_coarse = _are_rounded(units, data)
    is_coarse[inputs:] |= answers & (units[inputs:] == (1, 0)).all(axis=1)
    for at in np.flatnonzero(is_coarse):
        low, span, middle, multiplier, shift = table[at].tolist()
        # Down to a quarter of a scaled step, as far as the multiplier and the span allow.
        size = multiplier.bit_length()
        bits = min(size - shift + 1, size - 1, 29 - span.bit_length())
        if bits > 0:
            units[at] = 2.0**-bits, low + middle
            table[at] = -middle << bits, span << bits, middle << bits, multiplier >> bits, shift
    return table, units


def _are_rounded(units: Floats, data: Dataset) -> Flags:
    """Which columns the model takes as whole numbers, though they have fractions here."""
    has_fractions, is_whole = np.zeros(len(units), np.bool_), (units == (1, 0)).all(axis=1)
    for first, part in ((0, data.values), (len(data.schema.features), data.targets)):
        if part is not None and is_whole[first : first + part.shape[1]].any():
            cells = np.floor(part) < part
            has_fractions[first : first + part.shape[1]] = cells.any() and cells.any(axis=0)
    return np.asarray(is_whole & has_fractions)


def rounding_notes(model: Perceptron, data: Dataset) -> tuple[str, ...]:
    """For a job that cannot read finely: lessons, or firmware whose scaling is built in."""
    columns = zip(model.features + model.targets, _are_rounded(units_of(model), data), strict=False)
    names = [name for name, is_rounded in columns if is_rounded]
    note = (
        f"Rounded {listed_names(names)} to whole numbers, as this model takes no fractions there. "
        "If those matter, multiply the readings up, here and on the board."
    )
    return (note,) * bool(names)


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
