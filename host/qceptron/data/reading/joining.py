"""Joins the tables of several files end to end, matching their columns by name or by position."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qceptron.data.cells import name_key
from qceptron.data.phrases import counted, listed_names, quoted
from qceptron.data.places import Files
from qceptron.data.selection import Selection
from qceptron.data.table import REMARK_NAMES, Column, Table, word_array
from qceptron.data.units import CONVERT, same_unit
from qceptron.errors import InputError


def joined_table(
    source: str,
    files: Files,
    tables: list[Table],
    selection: Selection,
    needed: Sequence[str] | None,
) -> Table:
    """The columns are in the order that most files have. Any other column comes after those."""
    usual, notes = _usual(tables), []
    bare = [name for name, table in zip(files.names, tables, strict=True) if not table.has_header]
    if bare and usual.has_header:
        notes.append(f"Matched by position, since there is no header: {listed_names(bare)}.")
    tables = [table if table.has_header else _named_like(usual, table) for table in tables]

    owners: dict[str, tuple[Table, Column]] = {}
    for table in (usual, *tables):
        for column in table.columns:
            if table is usual or not usual.find(column.name):
                owners.setdefault(column.name, (table, column))
    columns = []
    for name, (owner, column) in owners.items():
        parts = [table.find(name) for table in tables]
        if None in parts and _is_needed(owner, column, selection, needed):
            lacking = tables[parts.index(None)]
            raise InputError(
                f"{lacking.source} lacks the column {quoted(name)}, which {owner.source} has. "
                f"Its own are {lacking.listed_columns()}. Give the files the same columns, or "
                "move the odd one away" + (", or use --drop." if needed is None else ".")
            )
        filled = [part or _blank(name, table) for part, table in zip(parts, tables, strict=True)]
        columns.append(_joined(column, filled, _shared_unit(filled, tables, selection.as_is)))

    # One beat is missed between files.
    starts = np.cumsum([0, *(table.beats[-1] + 2 for table in tables[:-1])])
    numbers = np.repeat(np.arange(len(tables)), [len(table.file_rows) for table in tables])
    takes = [0 * table.beats if table.takes is None else table.takes for table in tables]
    stamps = [table.stamps for table in tables if table.stamps is not None]
    return Table(
        source=source,
        columns=columns,
        file_rows=np.concatenate([table.file_rows for table in tables]),
        beats=np.concatenate([table.beats for table in tables]) + starts[numbers],
        has_header=usual.has_header,
        takes=np.concatenate(takes) + starts[numbers],
        skipped=sum(table.skipped for table in tables),
        notes=tuple(notes),
        files=files,
        file_numbers=numbers,
        stamps=np.concatenate(stamps) if len(stamps) == len(tables) else None,
    )


def _usual(tables: list[Table]) -> Table:
    """The first file with the commonest columns, so that an error blames the odd file."""
    tables = [table for table in tables if table.has_header] or tables
    layouts = [tuple(name_key(column.name) for column in table.columns) for table in tables]
    return tables[layouts.index(Counter(layouts).most_common(1)[0][0])]


def _named_like(usual: Table, table: Table) -> Table:
    if len(table.columns) != len(usual.columns):
        raise InputError(
            f"{table.source} has {counted(len(table.columns), 'column')} and no header, but "
            f"{usual.source} has {len(usual.columns)}. Give the files the same columns, or move "
            "the odd one away."
        )
    pairs = zip(table.columns, usual.columns, strict=True)
    return replace(table, columns=[replace(own, name=other.name) for own, other in pairs])


def _is_needed(
    owner: Table, column: Column, selection: Selection, needed: Sequence[str] | None
) -> bool:
    if needed is not None:
        return name_key(column.name) in map(name_key, needed)
    is_remark = name_key(column.name) in REMARK_NAMES and not column.is_numeric
    return not (column.is_empty or is_remark or column in map(owner.find_option, selection.drop))


def _blank(name: str, table: Table) -> Column:
    numbers = np.full(len(table.file_rows), np.nan)
    return Column(name, True, numbers, word_array(), np.empty(0, np.int64))


def _shared_unit(parts: list[Column], tables: list[Table], as_is: bool) -> str:
    """Labels such as 1A and 2C, one to a file, have none."""
    owners = [(part.unit, table) for part, table in zip(parts, tables, strict=True) if part.unit]
    unit, table = owners[0] if owners else ("", tables[0])
    other = next((owner for owner in owners if not same_unit(owner[0], unit)), None)
    if other and all(len(np.unique(part.numbers)) == 1 for part in parts):
        return ""
    if other and not as_is:
        raise InputError(
            f"Column {quoted(parts[0].name)} is in {unit} in {table.source}, but in {other[0]} in "
            f"{other[1].source}. {CONVERT}"
        )
    return unit


def _joined(like: Column, parts: list[Column], unit: str = "") -> Column:
    as_written = _joined(like, parts) if unit else None
    parts = parts if unit else [part.worded or part for part in parts]
    starts = np.cumsum([0, *(len(part.numbers) for part in parts)])
    return Column(
        like.name,
        like.named,
        np.concatenate([part.numbers for part in parts]),
        np.concatenate([part.words for part in parts]),
        np.concatenate([part.word_rows + at for part, at in zip(parts, starts, strict=False)]),
        as_written,
        unit,
    )
