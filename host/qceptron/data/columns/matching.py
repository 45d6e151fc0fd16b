"""Finds a model's columns in another table: by name where possible, else by position."""

import re
from collections.abc import Sequence

import numpy as np

from qceptron.data.columns.labels import distinct_labels, known_classes
from qceptron.data.columns.roles import Roles, reason_to_leave_out, unit_notes
from qceptron.data.dataset import Schema
from qceptron.data.phrases import counted, listed_names, quoted
from qceptron.data.selection import RECORDING_COLUMN, Selection
from qceptron.data.table import Column, Table
from qceptron.errors import InputError

Match = tuple[list[Column], list[Column]]

_FILE_POSITION = re.compile(r"column(\d+)")
_BOARD_NAME = re.compile(r"x\d+|y\d*")


def match_roles(table: Table, schema: Schema, selection: Selection) -> Roles:
    """Options that name columns which this table lacks were meant for the training file."""
    recording = table.find(RECORDING_COLUMN)
    group = (table.find_option(selection.group) if selection.group else None) or recording
    if group and group.is_empty:
        group = None
    time = table.find_option(selection.time) if selection.time else None
    aside = {group, time, recording, *_found(table, selection.drop)}
    spare = [
        column
        for column in table.columns
        if column not in aside and (column.named or table.from_arrays or not column.is_empty)
    ]
    made_up = all(map(_FILE_POSITION.fullmatch, schema.features)) or all(
        map(_BOARD_NAME.fullmatch, schema.features)
    )
    any_name_fits = any(column.named for column in _by_name(table, schema.features))

    notes = []
    if table.has_header and (any_name_fits or not made_up):
        features, targets = _named_match(table, schema, selection, spare)
    else:
        features, targets = _positional_match(table, schema, selection, spare)
        names = [column.name for column in features]
        if not table.from_arrays and names != list(schema.features):
            target = f", and {listed_names(c.name for c in targets)} as target" if targets else ""
            notes.append(f"Matched by position: {listed_names(names)} as features{target}.")
    targets = [column.as_target(schema.task) for column in targets]
    return Roles(features, targets, group, time, notes + unit_notes(features + targets))


def _found(table: Table, options: Sequence[str]) -> list[Column]:
    return [column for option in options if (column := table.find_option(option))]


def _by_name(table: Table, names: Sequence[str]) -> list[Column]:
    return [column for name in names if (column := table.find(name))]


def _given_targets(table: Table, schema: Schema) -> list[Column]:
    count = table.given_targets
    if count and count != len(schema.targets):
        raise InputError(
            f"y has {counted(count, 'column')}, but the model has "
            f"{counted(len(schema.targets), 'target')}."
        )
    return table.columns[-count:] if count else []


def _named_match(table: Table, schema: Schema, selection: Selection, spare: list[Column]) -> Match:
    features = _by_name(table, schema.features)
    if len(set(features)) < len(schema.features):
        absent = [name for name in schema.features if not table.find(name)]
        raise InputError(
            f"{table.source} lacks the model's column {listed_names(absent or schema.features)}. "
            f"It has {table.listed_columns()}. Add or rename the column."
        )
    if table.from_arrays:
        return features, _given_targets(table, schema)
    others = _without(spare, features)
    chosen = [column for column in _found(table, selection.target) if column in others]
    targets = _by_name(table, schema.targets) or chosen
    if not targets and all(map(_BOARD_NAME.fullmatch, schema.targets)):
        # A model without names does not know what its target is called.
        others = [column for column in others if _may_be_target(table, column, schema, selection)]
        targets = others if len(others) == len(schema.targets) else []
    if targets and len(targets) != len(schema.targets):
        raise InputError(
            f"{table.source} has {listed_names(column.name for column in targets)}, but the "
            f"model's targets are {listed_names(schema.targets)}. Give all of them or none."
        )
    return features, targets


def _positional_match(
    table: Table, schema: Schema, selection: Selection, spare: list[Column]
) -> Match:
    inputs, outputs = len(schema.features), len(schema.targets)
    usable = [column for column in spare if not reason_to_leave_out(table, column, selection)]
    if table.from_arrays:
        targets = _given_targets(table, schema)
        features = _without(table.columns, targets)
        for pool in (features, _without(usable, targets)):
            if len(pool) == inputs:
                return pool, targets
        raise InputError(
            f"X has {counted(len(features), 'column')}, but the model has "
            f"{counted(inputs, 'input')}."
        )
    if len(table.columns) == inputs and all(column.is_numeric for column in table.columns):
        return table.columns, []
    # A model from a file without a header knows where its columns stood.
    places = [_FILE_POSITION.fullmatch(name) for name in schema.features + schema.targets]
    stood = [table.find_option(place[1]) for place in places if place]
    if all(places) and all(stood):
        columns = list(filter(None, stood))
        last = max(map(table.columns.index, columns))
        is_whole = not set(table.columns[last + 1 :]).intersection(usable)
        if is_whole and all(one.is_numeric or one.is_empty for one in columns[:inputs]):
            return columns[:inputs], columns[inputs:]

    targets = _found(table, selection.target)
    # This may be the training file's layout less its target, and no label would show that.
    is_unclear = all(places) and all(stood[:inputs]) and schema.task == "regress"
    if len(targets) != outputs and not is_unclear:
        targets = [one for one in spare[-outputs:] if _may_be_target(table, one, schema, selection)]
    numeric = [column for column in spare if column.is_numeric]
    has_labels = any(_may_be_target(table, c, schema, selection) for c in _without(spare, numeric))
    # Ids and text are set aside, as in training, unless the count fits only with them.
    for pool in (usable, numeric):
        if len(targets) == outputs and len(rest := _without(pool, targets)) == inputs:
            return rest, targets
        if len(pool) == inputs and not has_labels:
            return pool, []
    raise InputError(
        f"{table.source}: cannot tell which of its {counted(len(table.columns), 'column')} are "
        f"the model's {counted(inputs, 'input')} and its target {quoted(schema.targets[0])}. Add "
        f"a header with the names {listed_names(schema.features)}, or use --drop and --target."
    )


def _without(columns: list[Column], unwanted: list[Column]) -> list[Column]:
    return [column for column in columns if column not in unwanted]


def _may_be_target(table: Table, column: Column, schema: Schema, selection: Selection) -> bool:
    """Whether the cells suit the model."""
    column = column.as_target(schema.task)
    if schema.task == "regress" or column.is_empty:
        return column.is_numeric and not reason_to_leave_out(table, column, selection)
    labels = distinct_labels(column)
    classes = max(schema.classes, key=len)
    indices = known_classes(labels, classes)[1]
    return bool(2 * np.sum(indices < len(classes)) > np.sum(~np.isnan(indices)))
