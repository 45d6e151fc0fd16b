"""Runs the reader's steps, from a path to a Table of parsed columns."""

import re
from array import array
from bisect import bisect
from collections.abc import Callable
from dataclasses import replace
from itertools import chain

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.cells import Record
from qceptron.data.phrases import quoted
from qceptron.data.reading.body import Body
from qceptron.data.reading.column_builder import ColumnBuilder
from qceptron.data.reading.decimals import decimal_marks
from qceptron.data.reading.delimited import split_lines
from qceptron.data.reading.garbled import without_garbled
from qceptron.data.reading.sheets import Openable, Sheet, read_content, read_sheet, take_head
from qceptron.data.reading.siblings import Form, Forms, outline_of
from qceptron.data.reading.signal_files import is_signal, signal_table
from qceptron.data.reading.stretches import Stretches
from qceptron.data.reading.table_shape import Layout, find_layout
from qceptron.data.reading.text import Lines
from qceptron.data.selection import Selection
from qceptron.data.table import NoRowsError, Table, unique_names
from qceptron.errors import InputError

_MARKS = {None: None, ".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_STAMP = re.compile(r".*?(\d\d?):(\d\d):(\d\d(?:\.\d+)?)")


def read_file(
    path: Openable,
    selection: Selection,
    preview: Callable[[Table], None] | None = None,
    forms: Forms | None = None,
) -> Table:
    """`preview` sees the first rows of a long file, so that it can refuse without the wait.

    `forms` are those of the files that were read with it. Its own is added.
    """
    if selection.decimal not in _MARKS:
        raise InputError(f"--decimal takes . or , and not {quoted(str(selection.decimal))}.")
    content, source = read_content(path)
    if is_signal(content):
        return signal_table(content, source)
    outline = None if forms is None else outline_of(content)
    if form := forms.get(outline) if forms and outline else None:
        lines, layout = Lines(content, source), form.layout
        records = split_lines(iter(lines), form.separator, source)
        sheet, head = Sheet(source, records, lines, separator=form.separator, decimal="."), []
    else:
        sheet = read_sheet(content, source, selection.separator, _MARKS[selection.decimal])
        head = take_head(sheet.records)
        layout = find_layout(sheet, head, selection)
    if not layout.numeric:
        raise NoRowsError(
            f"{sheet.source} has no rows of numbers. It needs a sample a line; if its cells "
            "were not told apart, pass --separator."
        )
    body = Body(sheet, layout)
    builders: list[ColumnBuilder] = []
    file_rows, stretches = array("q"), Stretches(sheet, layout)
    for count, batch in enumerate(body.batches(chain(head, sheet.records))):
        if count == 0:
            builders = _builders(sheet, layout, batch)
        elif count == 1:
            if preview:
                preview(_table(sheet, layout, body, builders, file_rows))
            has_points = all(builder.decimal != "," for builder in builders)
            if sheet.lines and sheet.is_plain and stretches.is_usable and has_points:
                sheet.lines.take_stretch = stretches.take
        _add(batch, stretches, builders, file_rows)
    _add([], stretches, builders, file_rows, is_last=True)
    body.refuse_if_mostly_unreadable(file_rows)
    if not file_rows:
        raise NoRowsError(f"{sheet.source} has no whole row of data below its header.")
    is_bare = sheet.is_plain and all(builder.decimal != "," for builder in builders)
    if outline and forms is not None and is_bare and bool(outline[0]) == bool(layout.header):
        forms[outline] = Form(sheet.separator or "", layout)
    return without_garbled(_table(sheet, layout, body, builders, file_rows), sheet.is_log)


def _add(
    batch: list[Record],
    stretches: Stretches,
    builders: list[ColumnBuilder],
    rows: "array[int]",
    is_last: bool = False,
) -> None:
    """A batch's rows, and in their places among them any stretches that were taken whole."""
    waiting = stretches.waiting
    while batch or (is_last and waiting):
        before = bisect(batch, (waiting[0].rows.start,)) if waiting else len(batch)
        if before:
            numbers, cells = zip(*batch[:before], strict=True)
            rows.extend(numbers)
            for builder, column in zip(builders, zip(*cells, strict=True), strict=True):
                builder.extend(column)
            batch = batch[before:]
        else:
            rows.extend((stretch := waiting.popleft()).rows)
            for builder, found in zip(builders, stretch.columns, strict=True):
                if found.dtype == object:
                    builder.extend(found.tolist())
                else:
                    builder.extend_by_numbers(found)


def _builders(sheet: Sheet, layout: Layout, batch: list[Record]) -> list[ColumnBuilder]:
    names = unique_names(layout.names)
    marks = [sheet.decimal] * len(names) if sheet.decimal else decimal_marks(sheet, batch, names)
    return list(map(ColumnBuilder, names, map(bool, layout.names), marks))


def _table(
    sheet: Sheet, layout: Layout, body: Body, builders: list[ColumnBuilder], rows: "array[int]"
) -> Table:
    notes = [note for part in (sheet.lines, sheet.log) if part for note in part.notes()]
    notes += sheet.notes + body.notes()
    notes += [
        f"Took the mark in {quoted(builder.grouped_example)}, column {quoted(builder.name)}, for "
        "a thousands mark; --decimal changes that."
        for builder in builders
        if builder.grouped_example
    ]
    file_rows = np.array(rows, np.int64)
    return Table(
        source=sheet.source,
        columns=[
            replace(column, unit=column.unit or body.units.get(at, ""))
            for at, column in enumerate(builder.column() for builder in builders)
        ],
        file_rows=file_rows,
        beats=body.beats(file_rows),
        takes=body.takes(file_rows),
        has_header=any(layout.names),
        skipped=len(body.damaged),
        notes=tuple(notes),
        stamps=_stamps(sheet, file_rows),
    )


def _stamps(sheet: Sheet, rows: Ints) -> Floats | None:
    """The seconds since midnight that a serial monitor has put before each row."""
    if not (sheet.lines and sheet.log and _STAMP.match(sheet.log.example)):
        return None
    found = ((row, _STAMP.match(text)) for row, text in sheet.lines)
    seconds = {row: 3600 * int(at[1]) + 60 * int(at[2]) + float(at[3]) for row, at in found if at}
    return np.unwrap(np.interp(rows, list(seconds), list(seconds.values())), period=86_400)
