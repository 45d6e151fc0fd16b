"""Reads the files that a user's paths lead to, and gives one account of them all."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from qceptron.data.cells import name_key
from qceptron.data.folders import DATA_SUFFIXES, SIGNAL_SUFFIXES, list_files, short_names
from qceptron.data.phrases import counted, listed, listed_names
from qceptron.data.places import Files
from qceptron.data.reading.files import read_file
from qceptron.data.reading.joining import joined_table
from qceptron.data.reading.sensor_files import joined_on_time, sensor_recordings
from qceptron.data.selection import Selection
from qceptron.data.table import NoRowsError, Table
from qceptron.errors import InputError

# The columns of a trace, and of predictions for one target.
_OUR_HEADER = re.compile(
    r"step,(?:file,)?row,verdict,input:.*"
    r"|(?:file,)?row,(?:seconds,)?[^,]*(?:,confidence)?(?:,novelty)?(?:,alarm,blame)?"
)
_EMPTY = "no rows of numbers"
# What differs between two files' notes of one kind.
_PARTICULARS = re.compile(r"\(.*\)|'.*'|[\d,]+|s\b")


def read_files(
    given: Sequence[str],
    selection: Selection,
    preview: Callable[[Table], None] | None = None,
    needed: Sequence[str] | None = None,
) -> Table:
    """Every file must have the `needed` columns. By default, those are all that could be used."""
    paths, others = list_files(given)
    left_out = {"not data, by the name": others}
    phones, beside = ({}, []) if selection.as_is else sensor_recordings(paths)
    read = partial(read_file, selection=selection, forms={})
    if phones:
        paths, left_out["not a motion sensor's"] = list(phones), beside
        tables = _tables(paths, lambda path: joined_on_time(path, phones[path], read), left_out)
        tables = _with_shared_columns(tables) if needed is None else tables
    elif len(paths) == 1:
        tables = {paths[0]: read_file(paths[0], selection, preview)}
    else:
        tables = _tables(paths, read, left_out)
    notes = _left_out_notes(left_out, paths)
    if not tables:
        kinds = f"Data files end in {', '.join(DATA_SUFFIXES + SIGNAL_SUFFIXES)}."
        raise InputError(" ".join([f"Cannot read {listed(given)}: found no data.", *notes, kinds]))

    empty = tuple(left_out.get(_EMPTY, ()))
    files = Files(tuple(given), tuple(tables), tuple(short_names(list(tables))), empty)
    if not files.are_several:
        (table,) = tables.values()
        return replace(table, files=files, notes=(*notes, *table.notes))
    several = f"{files.names[0]} and {counted(len(tables) - 1, 'other file')}"
    source = several if given[1:] else given[0]
    table = joined_table(source, files, list(tables.values()), selection, needed)
    notes.insert(0, f"Read {len(tables):,} files: {listed_names(files.names, 3)}.")
    notes += _notes_once(files.names, list(tables.values()))
    return replace(table, notes=(*notes, *table.notes))


def _tables(
    paths: Sequence[str], read: Callable[[str], Table], left_out: dict[str, list[str]]
) -> dict[str, Table]:
    tables = {}
    for path in paths:
        try:
            tables[path] = read(path)
        except NoRowsError:
            left_out.setdefault(_EMPTY, []).append(path)
    headers = {
        path: ",".join(name_key(column.name) for column in table.columns)
        for path, table in tables.items()
    }
    ours = {path: None for path, header in headers.items() if _OUR_HEADER.fullmatch(header)}
    if len(ours) == len(tables):  # so these are the user's own columns
        return tables
    left_out["predictions or a trace, by the columns"] = list(ours)
    return {path: table for path, table in tables.items() if path not in ours}


def _with_shared_columns(tables: dict[str, Table]) -> dict[str, Table]:
    """Phones differ in their sensors. Where they share none, joining them says so."""
    owned = [{column.name for column in table.columns} for table in tables.values()]
    shared = set.intersection(*owned) if owned else set()
    for path, table in tables.items() if shared else ():
        if own := [column.name for column in table.columns if column.name not in shared]:
            note = f"Left out {listed_names(own, 3)}, which some recordings lack."
            kept = [column for column in table.columns if column.name in shared]
            tables[path] = replace(table, columns=kept, notes=(*table.notes, note))
    return tables


def _left_out_notes(left_out: dict[str, list[str]], paths: Sequence[str]) -> list[str]:
    every = [*paths, *(path for some in left_out.values() for path in some)]
    names = dict(zip(every, short_names(every), strict=True))
    return [
        f"Left out {listed_names(names[path] for path in some)}: {why}."
        for why, some in left_out.items()
        if some
    ]


def _notes_once(names: Sequence[str], tables: Sequence[Table]) -> list[str]:
    """The first note of each kind, with a count of the files that have one like it."""
    kinds: dict[str, list[str]] = {}
    for name, table in zip(names, tables, strict=True):
        for note in table.notes:
            kinds.setdefault(_PARTICULARS.sub("", note), []).append(f"{name}: {note}")
    return [
        first + f" Likewise in {counted(len(rest), 'other file')}." * bool(rest)
        for first, *rest in kinds.values()
    ]
