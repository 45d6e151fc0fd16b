"""Picks the rows that have every cell needed, and gathers them into a data set."""

from collections.abc import Sequence

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.columns.labels import distinct_labels
from qceptron.data.columns.roles import Roles
from qceptron.data.dataset import Dataset, Schema
from qceptron.data.phrases import counted, listed_names, listed_rows
from qceptron.data.selection import RECORDING_COLUMN
from qceptron.data.table import Column, Table
from qceptron.errors import InputError


class CompleteRows:
    """`mask` marks the rows with all features, a group, a time, and the given target cells."""

    def __init__(self, table: Table, roles: Roles, targets: dict[Column, Flags]) -> None:
        self._table = table
        self._roles = roles
        present = {column: column.present(False) for column in roles.features} | targets
        if roles.group:
            present.setdefault(roles.group, roles.group.present(True))
        if roles.time and table.times is not None:
            present[roles.time] = ~np.isnan(table.times)
        self.mask: Flags = np.logical_and.reduce(list(present.values()))
        gappy = [column for column in present if not present[column].all()]
        gappy.sort(key=lambda column: int(present[column].sum()))
        self._gappy = tuple(column.name for column in gappy)
        if not self.mask.any():
            raise InputError(
                f"{table.source}: every row has a missing cell, in {listed_names(self._gappy)}. "
                "Fill them in, or choose other columns with --drop and --target."
            )

    def dataset(self, schema: Schema, targets: Sequence[Floats], notes: Sequence[str]) -> Dataset:
        table, roles, mask = self._table, self._roles, self.mask
        incomplete = table.places(~mask)
        account = [*table.notes, *roles.notes]
        if incomplete:
            account.append(
                f"Skipped {counted(len(incomplete), 'row')} with a missing cell in "
                f"{listed_names(self._gappy)} ({listed_rows(incomplete)})."
            )
        if lost := self._lost_classes() if incomplete and targets and schema.classes else {}:
            account.append(f"That leaves no row of class {listed_names(lost)}.")
        # Filled column by column, so that a large table is never copied twice.
        values = np.empty((len(mask) - len(incomplete), len(roles.features)))
        for index, column in enumerate(roles.features):
            values[:, index] = column.numbers[mask]
        (groups, group_names, group_column), changes = self._groups(), self._changes()
        # Where a column numbers the recordings, a blank line is only a stray one.
        is_numbered = roles.group is not None and roles.group is table.find(RECORDING_COLUMN)
        parts = table.file_numbers if is_numbered else table.takes
        takes = changes if parts is None else parts[mask] + changes
        sizes = np.unique(takes, return_counts=True)[1]
        columns = zip(
            schema.features + schema.targets, roles.features + roles.targets, strict=False
        )
        return Dataset(
            source=table.source,
            schema=schema,
            values=values,
            targets=np.column_stack(targets) if targets else None,
            file_rows=table.file_rows[mask],
            beats=table.beats[mask] + changes,
            groups=groups,
            group_column=group_column,
            group_names=group_names,
            clock=table.clock,
            times=None if table.times is None else table.times[mask],
            units={name: column.unit for name, column in columns if column.unit},
            gappy=self._gappy,
            lost_classes=lost,
            skipped=table.skipped + len(incomplete),
            notes=(*account, *notes),
            files=table.files,
            file_numbers=None if table.file_numbers is None else table.file_numbers[mask],
            takes=takes,
            take_sizes=np.repeat(sizes, sizes),
        )

    def _lost_classes(self) -> dict[str, int]:
        target = self._roles.targets[0]
        labels = distinct_labels(target, with_words=not target.is_numeric)
        lost = np.setdiff1d(labels.codes[labels.codes >= 0], labels.codes[self.mask])
        return {labels.names[code]: int(np.sum(labels.codes == code)) for code in lost}

    def _groups(self) -> tuple[Ints | None, tuple[str, ...], str | None]:
        """A group such as a person may span files, but each file numbers its own recordings."""
        column, files = self._roles.group, self._table.file_numbers
        if column and (files is None or column is not self._table.find(RECORDING_COLUMN)):
            return *_keys(column, self.mask), column.name
        if files is None:
            return None, (), None
        if column is None:
            return files[self.mask], (), None
        within = np.unique(_keys(column, self.mask)[0], return_inverse=True)[1]
        return files[self.mask] * (within.max() + 1) + within, (), None

    def _changes(self) -> Ints:
        """For each row, how often its group or its recording has changed before it."""
        table, roles = self._table, self._roles
        recording = table.find(RECORDING_COLUMN)
        if recording in roles.features + roles.targets:
            recording = None
        changes = np.zeros(np.count_nonzero(self.mask), np.int64)
        for column in filter(None, {roles.group, recording}):
            keys, _ = _keys(column, self.mask)
            changes[1:] += np.cumsum(keys[1:] != keys[:-1])
        return changes


def _keys(column: Column, rows: Flags) -> tuple[Ints, tuple[str, ...]]:
    """Whole numbers stay as they are; anything else is numbered from 0, and has names."""
    numbers = column.numbers[rows]
    if np.all((numbers == np.floor(numbers)) & (np.abs(numbers) < 2**53)):
        return numbers.astype(np.int64), ()
    labels = distinct_labels(column, rows, with_words=True)
    return labels.codes, tuple(labels.names)
