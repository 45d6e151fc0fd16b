"""Measures, by least squares, how some far rows stand to the other rows."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.dataset import Schema
from qceptron.data.far.gaps import FarValues

# A pattern is believed if chance would give it this seldom.
_CHANCE = 1e-3
_MOST_ROWS, _MOST_INPUTS = 4000, 64
# The kinds of cell.
ORDINARY, FAR, REPEATED, LIKE_A_CODE = range(4)


def separation(rows: Floats, others: Floats) -> tuple[float, float]:
    """How far the rows' mean is from the others', in the column where it is farthest.

    Returns the least and the most that chance allows, in deviations of the others.
    """
    from scipy.special import stdtrit

    deviation = np.maximum(others.std(axis=0, ddof=1), 1e-9 * np.abs(rows).max(axis=0) + 1e-300)
    shift = float((np.abs(rows.mean(axis=0) - others.mean(axis=0)) / deviation).max())
    error = math.sqrt(1 / len(rows) + 1 / len(others))
    return shift + stdtrit(len(others) - 1, _CHANCE / 2 / rows.shape[1]) * error, shift + error


class Evidence:
    """`far` is one of `groups[at]`. Columns are the inputs and then the targets."""

    def __init__(
        self,
        schema: Schema,
        columns: Sequence[Floats],
        groups: Sequence[Sequence[FarValues]],
        at: int,
        far: FarValues,
    ) -> None:
        self.far, self._columns = far, columns
        self._is_input = np.arange(len(columns)) < len(schema.features)
        self._opposite = self._is_input != self._is_input[at]
        self.classifies, self._is_target = bool(schema.classes), not self._is_input[at]
        self.is_label = self.classifies and self._is_target
        # A far class is only a class, unless its number looks like a code.
        self._groups = [
            [group for group in own if is_input or not self.classifies or group.looks_like_code]
            for own, is_input in zip(groups, self._is_input, strict=True)
        ]
        apart = [group.rows for own in self._groups[len(schema.features) :] for group in own]
        self.other_rows = np.delete(np.arange(len(columns[at])), np.concatenate([far.rows, *apart]))

    @property
    def partner(self) -> int:
        """The most suspect kind of far value that these rows share on their other side."""
        return int(self._rows[2][self._opposite].max()) * (not self.classifies)

    def standing_out(self) -> tuple[float, float]:
        """The `separation` of the rows' inputs for a far target, and of their targets otherwise."""
        own, others, kinds = self._rows
        if self.far.repeats and self.far.low != 0:
            # A failed read often puts one number in every cell of its row.
            own = np.where((own == self.far.low) & (kinds >= REPEATED), others.mean(axis=0), own)
        if self._is_target:
            return separation(own[:, self._is_input], others[:, self._is_input])
        # A target is unusual in itself, or beside what the row's ordinary inputs predict.
        x, y, other_x, other_y = self._standardised(
            own, others, self._is_input & (kinds == ORDINARY)
        )
        weights = np.linalg.lstsq(other_x, other_y)[0]
        return separation(np.c_[y, y - x @ weights], np.c_[other_y, other_y - other_x @ weights])

    def spoils(self, factor: float, beyond: float = 0.0) -> bool:
        """Whether fitting these rows too raises the others' error by more than `factor`.

        It must also cost more than chance would, and than the share `beyond` of their variance.
        """
        x, y, other_x, other_y = self._standardised(*self._rows[:2], self._is_input)
        # Each sample stands for its share of the whole file.
        share = math.sqrt(len(self.far.rows) / len(x) * len(other_x) / len(self.other_rows))
        without, with_them = (
            np.mean((other_y - other_x @ np.linalg.lstsq(*rows)[0]) ** 2)
            for rows in ((other_x, other_y), (np.r_[other_x, share * x], np.r_[other_y, share * y]))
        )
        # Real rows move a fit too: by some rows' worth of error, and by what rounding leaves.
        allowed = max(factor**2 - 1, 16 / (len(other_x) - other_x.shape[1])) * (without + 1e-3)
        return bool(with_them - without > max(allowed, beyond))

    @cached_property
    def _rows(self) -> tuple[Floats, Floats, Ints]:
        """The far rows, the others, and the kind of cell that most far rows have in each column.

        Any other far cell is beside the point, and is replaced by its column's median.
        """
        (own, own_kinds), (others, kinds) = map(self._sample, (self.far.rows, self.other_rows))
        shared = np.sort(own_kinds, axis=0)[(len(own) - 1) // 2]
        ordinary = (
            column[kind == ORDINARY] for column, kind in zip(others.T, kinds.T, strict=True)
        )
        usual = np.array([np.median(cells) if len(cells) else 0 for cells in ordinary])
        return np.where(own_kinds > shared, usual, own), np.where(kinds, usual, others), shared

    def _sample(self, rows: Ints) -> tuple[Floats, Ints]:
        rows = rows[:: -(-len(rows) // _MOST_ROWS)]
        kinds = np.full((len(rows), len(self._columns)), ORDINARY)
        for at, groups in enumerate(self._groups):
            for far in groups:
                kinds[np.isin(rows, far.rows), at] = FAR + far.repeats + far.looks_like_code
        return np.column_stack([column[rows] for column in self._columns]), kinds

    def _standardised(
        self, own: Floats, others: Floats, inputs: Flags
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """These inputs with a bias, and the targets: for the far rows, and then for the others."""
        rows, count = np.r_[own, others], len(own)
        x, y = rows[:, inputs], rows[:, ~self._is_input]
        if self.classifies:
            y = np.column_stack([labels[:, None] == np.unique(labels) for labels in y.T]) * 1.0
        x, y = (
            (part - part[count:].mean(axis=0))
            / np.where(np.ptp(part[count:], axis=0), part[count:].std(axis=0), 1)
            for part in (x, y)
        )
        # With too many inputs for the rows any fit is perfect: keep the far and the telling ones.
        telling = np.abs(x[count:].T @ y[count:]).max(axis=1) / len(others)
        weight = np.abs(x[:count]).mean(axis=0) / 10 + telling
        x = np.c_[np.ones(len(x)), x[:, np.argsort(-weight)[: min(_MOST_INPUTS, len(others) // 4)]]]
        return x[:count], y[:count], x[count:], y[count:]
