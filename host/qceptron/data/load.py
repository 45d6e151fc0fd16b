"""The way in: files, folders, standard input, arrays or a data frame becomes a data set."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from numpy.typing import ArrayLike

from qceptron.array_types import Floats
from qceptron.data.arrays import frame_table, pair_table
from qceptron.data.cells import is_number, name_key
from qceptron.data.columns.clocks import with_clock
from qceptron.data.columns.complete_rows import CompleteRows
from qceptron.data.columns.file_labels import with_file_labels, with_known_labels, with_one_label
from qceptron.data.columns.labels import (
    CLASS_NAMES,
    choose_task,
    distinct_labels,
    has_word_labels,
    known_classes,
    refuse_too_many,
    training_classes,
)
from qceptron.data.columns.line_windows import unfolded
from qceptron.data.columns.matching import match_roles
from qceptron.data.columns.roles import Roles, choose_roles
from qceptron.data.columns.sensors import refuse_row_per_sensor
from qceptron.data.dataset import Dataset, Schema
from qceptron.data.far.codes import screened
from qceptron.data.far.verdicts import Ranges
from qceptron.data.folders import paths_in
from qceptron.data.limits import LimitError
from qceptron.data.phrases import listed_names, quoted
from qceptron.data.reading.several_files import read_files
from qceptron.data.selection import Selection
from qceptron.data.table import Table
from qceptron.errors import InputError

_Path = str | os.PathLike[str]
Source = _Path | Sequence[_Path] | tuple[ArrayLike, ArrayLike | None] | pd.DataFrame

NORMAL = "normal"
_DEFAULTS = Selection()
_MEND = "Correct the cell, or empty it to skip the row"


def load(
    source: Source, selection: Selection = _DEFAULTS, *, ranges: Ranges | None = None
) -> Dataset:
    """Read rows to train on.

    Args:
        source: a path, a list of paths, a DataFrame, or a pair (X, y).
        selection: a Selection, which says how to read them.

    Returns:
        A Dataset.

    Raises:
        InputError: the rows cannot be used. The message says why.
    """
    table = unfolded(_read(source, selection, partial(_refuse_early, selection)), selection)
    for name, _ in selection.missing:
        if name:
            table.require(name, "--missing")
    if selection.task == "novelty":
        table = with_clock(_all_normal(table, selection), selection)
    else:
        table = with_clock(with_file_labels(table, selection), selection)
        selection = replace(selection, task="classify") if table.file_labels else selection
    if not selection.as_is:
        refuse_row_per_sensor(table)
    assemble = partial(_for_training, selection)
    return screened(table.switches_as_numbers(), assemble, selection, ranges or {})


def _all_normal(table: Table, selection: Selection) -> Table:
    if selection.target or selection.label_from not in (None, "column") or table.given_targets:
        raise InputError(
            "--task novelty takes every row as normal, with no target. To use the classes, leave "
            "it out: every classifier has novelty too."
        )
    dropped = [table.find_option(name) for name in selection.drop]
    for column in table.columns:
        if name_key(column.name) in CLASS_NAMES and column not in dropped:
            names = distinct_labels(column).names
            if len(names) > 1:
                raise InputError(
                    f"{table.source}: --task novelty takes every row as normal, but column "
                    f"{quoted(column.name)} has the labels {listed_names(names, 3)}. Keep only the "
                    f"normal rows, or if they all are, pass --drop {quoted(column.name)}."
                )
            return with_one_label(table, [*names, NORMAL][0], column.name)
    return with_one_label(table, NORMAL)


def _for_training(selection: Selection, table: Table) -> tuple[Dataset, Roles]:
    roles = choose_roles(table, selection)
    for column in roles.features:
        table.refuse_typos(column, f"{_MEND}, or leave the column out with --drop.")
    worded = {
        column: column is table.file_labels or has_word_labels(column, selection.target_task)
        for column in roles.targets
    }
    for column in roles.targets:
        if not worded[column]:
            table.refuse_typos(column, f"{_MEND}. If the column names classes, see --task.")
    rows = CompleteRows(table, roles, {column: column.present(worded[column]) for column in worded})

    task = selection.target_task or choose_task(roles.targets, rows.mask)
    notes: list[str] = []
    classes = []
    targets: list[Floats] = []
    for column in roles.targets:
        if task == "regress":
            targets.append(column.numbers[rows.mask])
            continue
        labels = distinct_labels(column, rows.mask, worded[column])
        if len(roles.targets) > 1 and len(labels.names) > 2:
            raise InputError(
                f"{table.source}, column {quoted(column.name)} has {len(labels.names):,} classes. "
                "Several targets must all be quantities or all have two classes; see --target."
            )
        names, indices = tuple(labels.names), labels.codes * 1.0
        if selection.task != "novelty":
            names, indices = training_classes(table, column, labels, notes)
        classes.append(names)
        targets.append(indices)
    inputs, outputs = (tuple(one.name for one in role) for role in (roles.features, roles.targets))
    schema = Schema(inputs, outputs, task, tuple(classes))
    if selection.task == "novelty":
        notes.append(f"Taking every row as normal. The inputs are {listed_names(schema.features)}.")
    elif selection.task is None or table.file_labels:
        notes.insert(0, _task_note(schema, any(worded.values())))
    return rows.dataset(schema, targets, notes), roles


def load_like(
    source: Source,
    schema: Schema,
    selection: Selection = _DEFAULTS,
    *,
    keep_unlabelled: bool = False,
    ranges: Ranges | None = None,
    training: Dataset | None = None,
) -> Dataset:
    """Reads rows for a model that has these columns.

    `targets` is None if the source has none. With `keep_unlabelled`, a row that lacks only its
    target stays, with NaN there. New classes are appended to those of the returned schema.
    The codes found in `training` mean "no reading" here too.
    """
    table = _read(source, selection, needed=schema.features)
    table = unfolded(table, selection, len(schema.features)).switches_as_numbers()
    assemble = partial(_for_schema, schema, selection, keep_unlabelled)
    return screened(with_clock(table, selection), assemble, selection, ranges or {}, training)


def _for_schema(
    schema: Schema, selection: Selection, keep_unlabelled: bool, table: Table
) -> tuple[Dataset, Roles]:
    roles = match_roles(table, schema, selection)
    if all(column.is_empty for column in roles.targets):
        roles = replace(roles, targets=[])
    roles = with_known_labels(table, roles, schema, selection)
    for column in roles.features:
        table.refuse_typos(column, f"{_MEND}.")
    worded = {}
    for index, column in enumerate(roles.targets):
        worded[column] = schema.task == "classify" and (
            not all(map(is_number, schema.classes[index])) or has_word_labels(column, schema.task)
        )
        if not worded[column]:
            table.refuse_typos(column, f"{_MEND}.")
    needed = {} if keep_unlabelled else {col: col.present(worded[col]) for col in roles.targets}
    rows = CompleteRows(table, roles, needed)

    notes = []
    classes = list(schema.classes)
    targets: list[Floats] = []
    for index, column in enumerate(roles.targets):
        if schema.task == "regress":
            targets.append(column.numbers[rows.mask])
            continue
        labels = distinct_labels(column, rows.mask, worded[column])
        refuse_too_many(f"{table.source}, column {quoted(column.name)}", len(labels.names))
        classes[index], indices = known_classes(labels, schema.classes[index])
        targets.append(indices)
        if new := classes[index][len(schema.classes[index]) :]:
            notes.append(
                f"Column {quoted(column.name)} of {table.source} has a class that the model has "
                f"not seen: {listed_names(new)}."
            )
    return rows.dataset(replace(schema, classes=tuple(classes)), targets, notes), roles


def _read(
    source: Source,
    selection: Selection,
    preview: Callable[[Table], None] | None = None,
    needed: Sequence[str] | None = None,
) -> Table:
    if paths := paths_in(source):
        return read_files(paths, selection, preview, needed)
    if isinstance(source, pd.DataFrame):
        return frame_table(source)
    if isinstance(source, tuple) and len(source) == 2:
        return pair_table(*source)
    raise InputError(
        f"Cannot read data from a {type(source).__name__}. Give paths, a data frame or a pair "
        "(X, y), where y may be None."
    )


def _refuse_early(selection: Selection, head: Table) -> None:
    """Raises if the first rows already exceed a limit. Other faults wait for the whole file."""
    if selection.raw and (selection.axes or not head.has_header):  # a line may be a whole window
        return
    if selection.task == "novelty":
        head = with_one_label(head, NORMAL)
    try:
        for column in choose_roles(head, selection).targets:
            if selection.task == "classify" or has_word_labels(column, selection.target_task):
                labels = distinct_labels(column)
                refuse_too_many(f"{head.source}, column {quoted(column.name)}", len(labels.names))
    except LimitError:
        raise
    except InputError:
        return


def _task_note(schema: Schema, has_words: bool) -> str:
    targets = listed_names(schema.targets)
    if schema.task == "regress":
        return f"Regressing on {targets}, a quantity; --task classify takes its values as classes."
    count = len(schema.classes[0])
    if has_words:
        return f"Classifying {targets}, which names {count} classes."
    return f"Classifying {targets}, which has {count} whole values; --task regress fits a quantity."
