"""Empties the cells whose number means "no reading": those that are named, and those found."""

import math
import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from qceptron.data.cells import name_key
from qceptron.data.columns.roles import Roles
from qceptron.data.dataset import Dataset, Schema, Verdict
from qceptron.data.far.verdicts import Ranges, judge
from qceptron.data.phrases import in_full, listed_names
from qceptron.data.selection import RECORDING_COLUMN, Selection
from qceptron.data.table import Column, Table

_MINUS_NINES = re.compile(r"-9{3,}(?:\.9+)?")
# In a raw signal, a code lies this share of the other readings' span below them all.
_RAW_GAP = 0.25


def screened(
    table: Table,
    assemble: Callable[[Table], tuple[Dataset, Roles]],
    selection: Selection,
    vouched: Ranges,
    training: Dataset | None = None,
) -> Dataset:
    """The table's data set, with its codes as empty cells and its other far values judged.

    Emptying cells can change the columns in use and even the task, so it is assembled afresh.
    """
    table = _emptied(table, _named(table, selection))
    codes = list(training.codes) if training else []
    emptied: list[tuple[str, float]] = []
    while True:
        data, roles = assemble(table)
        names = data.schema.features + data.schema.targets
        columns = dict(zip(names, roles.features + roles.targets, strict=False))
        kept = [*map(table.find_option, selection.keep), table.file_labels]
        real = {one.name: (-math.inf, math.inf) for one in roles.targets if one in kept}
        findings = []
        if selection.raw:
            codes += _unmistakable(data, {**vouched, **real})
        elif not selection.keep_all:
            findings = judge(data, {**vouched, **real}, training)
        codes += [(found.column, found.low) for found in findings if found.verdict is Verdict.CODE]
        # One cell shows nothing by itself, but its number may be a code in another column.
        lone = [(found.column, found.low) for found in findings if len(found.beats) == 1]
        codes += [(name, value) for name, value in lone if value in {c for _, c in codes}]
        present = [
            (name, code)
            for name, code in dict.fromkeys(codes)
            if name in columns
            and (name, code) not in emptied
            and (columns[name].numbers == code).any()
        ]
        if not present:
            notes = (*_notes(emptied, data.schema), *data.notes)
            return replace(data, far=tuple(findings), codes=tuple(emptied), notes=notes)
        emptied += present
        table = _emptied(table, [(columns[name], code) for name, code in present])


def _unmistakable(data: Dataset, vouched: Ranges) -> list[tuple[str, float]]:
    """A signal may pass through -999 or clip there, but then it has readings close by."""
    schema, lows = data.schema, {name_key(name): low for name, (low, _) in vouched.items()}
    names = schema.features + (() if schema.classes else schema.targets)
    codes = []
    for name, column in zip(names, data.columns, strict=False):
        least = float(np.fmin.reduce(column))
        if _MINUS_NINES.fullmatch(in_full(least)) and least < lows.get(name_key(name), math.inf):
            others = column[column > least]
            is_apart = len(others) and others.min() - least > _RAW_GAP * np.ptp(others)
            if is_apart and others.max() != -least:
                codes.append((name, least))
    return codes


def _named(table: Table, selection: Selection) -> list[tuple[Column, float]]:
    """With no column named, a code applies to all but those that group or order the rows."""
    names = (RECORDING_COLUMN, selection.group, selection.time)
    exempt = [table.find_option(name) for name in names if name]
    return [
        (column, code)
        for name, code in selection.missing
        for column in table.columns
        if (column is table.find_option(name) if name else column not in exempt)
    ]


def _emptied(table: Table, codes: Iterable[tuple[Column, float]]) -> Table:
    columns = {column: column for column in table.columns}
    for column, code in codes:
        numbers = columns[column].numbers
        if (column.unit or not column.worded) and (numbers == code).any():
            columns[column] = replace(column, numbers=np.where(numbers == code, np.nan, numbers))
    return replace(table, columns=list(columns.values()))


def _notes(codes: list[tuple[str, float]], schema: Schema) -> list[str]:
    notes = []
    for code in dict.fromkeys(code for _, code in codes):
        names = [name for name, its in codes if its == code]
        cure = "cover it with --range COL=LO:HI"
        if set(names) <= set(schema.targets):
            cure = f"pass --keep {shlex.quote(names[0])}"
        notes.append(
            f"Took {in_full(code)} in {listed_names(names)} to mean 'no reading'. "
            f"If it is real, {cure}."
        )
    return notes
