"""Decides whether rows are labelled by a column, by their file's name or by its folder."""

from dataclasses import replace

import numpy as np

from qceptron.data.cells import name_key, parse_number
from qceptron.data.columns.labels import CLASS_NAMES, distinct_labels, label_key
from qceptron.data.columns.last_column import Last, last_column_kind
from qceptron.data.columns.path_labels import Choice, are_splits, choices_of, differ, number_parts
from qceptron.data.columns.roles import Roles, last_columns
from qceptron.data.dataset import Schema
from qceptron.data.limits import MAX_OUTPUTS
from qceptron.data.phrases import listed, listed_names, quoted
from qceptron.data.selection import Selection
from qceptron.data.table import Column, Table, word_array
from qceptron.errors import InputError

LABEL = "label"


def with_file_labels(table: Table, selection: Selection) -> Table:
    """A table to train on, with `file_labels` if its target is not one of its columns."""
    wanted, has_column = selection.label_from, selection.target or selection.task == "regress"
    if wanted in (None, "column"):
        if wanted or has_column or not table.files.are_several:
            return table
        return _unasked(table, selection)
    if has_column:
        raise InputError(f"--label-from {wanted} cannot go with --target or --task regress.")
    choices = choices_of(table.files, wanted) if table.files.are_several else []
    choice = next((choice for choice in choices if differ(choice[1])), None)
    if choice is None:
        raise InputError(
            f"{table.source}: --label-from {wanted} needs files of at least two classes."
        )
    return _labelled_throughout(table, choice)


def with_one_label(table: Table, label: str, name: str = LABEL) -> Table:
    return replace(table, file_labels=_column(table, [label] * (len(table.files.paths) or 1), name))


def with_known_labels(table: Table, roles: Roles, schema: Schema, selection: Selection) -> Roles:
    """The roles for a model, with the files' labels as target if those name its classes."""
    wanted = selection.label_from
    if len(schema.classes) != 1 or not table.files.paths or wanted == "column":
        return roles
    classes = set(map(label_key, schema.classes[0]))

    def known(choice: Choice) -> int:
        # 1.csv is rather the first recording than one of class 1.
        numbers_count = wanted or ("folder" in choice[0] and schema.targets == (LABEL,))
        labels = (one for one in choice[1] if numbers_count or parse_number(one) is None)
        return sum(label_key(label) in classes for label in labels)

    choices = choices_of(table.files, wanted, for_model=True)
    best = max(choices, key=known)
    is_asked_for = wanted and (known(best) or not roles.targets)
    if table.files.paths == ("-",) or not (is_asked_for or (known(best) and not roles.targets)):
        return roles
    for rival in choices:
        is_tie = ("folder" in rival[0]) != ("folder" in best[0]) and known(rival) == known(best)
        if is_tie and list(map(label_key, rival[1])) != list(map(label_key, best[1])):
            raise _name_or_folder(table, best, rival)
    column = _column(table, best[1], schema.targets[0])
    return replace(roles, targets=[column], notes=[*roles.notes, _note(table, best)])


def _unasked(table: Table, selection: Selection) -> Table:
    columns = last_columns(table, selection)
    if not columns:
        return table
    last = last_column_kind(table, columns)
    if last is Last.LABEL:
        return table
    kinds = ["name"] + ["folder"] * all("/" in name for name in table.files.names)
    choices = [one for one in choices_of(table.files) if one[0] in kinds and differ(one[1], True)]
    choices = [one for one in choices if not are_splits(one[1])] or choices
    if not choices:
        return _with_numbered_files(table, columns, last)
    if named := [column for column in columns if name_key(column.name) in CLASS_NAMES]:
        raise _column_or_files(table, named[-1], choices[0])
    if last is Last.EITHER:
        if any(_agree(table, columns[-1], choice) for choice in choices):
            return table
        raise _column_or_files(table, columns[-1], choices[0])
    # Among wave/1.csv and wave/a.csv, only the folders label every file.
    choices = [choice for choice in choices if all(choice[1])] or choices
    *others, chosen = choices
    for other in others:
        # wave/wave_left.csv agrees with its folder.
        if not all(name_key(a) in name_key(b) for a, b in zip(chosen[1], other[1], strict=True)):
            raise _name_or_folder(table, other, chosen)
    return _labelled_throughout(table, chosen)


def _with_numbered_files(table: Table, columns: list[Column], last: Last) -> Table:
    """Files that differ only in a number may be parts of one table, or a class each."""
    choices = choices_of(table.files, "folder") + choices_of(table.files, "name")
    choice = next((choice for choice in choices if differ(choice[1])), None)
    if choice is None or (last is Last.EITHER and _agree(table, columns[-1], choice)):
        return table
    cure = f"If the classes are {_described(choice)}, pass --label-from {choice[0]}."
    if len(columns) == 1:
        raise InputError(
            f"{table.source}: the files have no label column, and their names differ only in a "
            f"number. {cure}"
        )
    if last is Last.AXIS or not number_parts(choice[1]):
        raise _column_or_files(table, columns[-1], choice)
    return table if last is Last.EITHER else replace(table, notes=(*table.notes, cure))


def _agree(table: Table, column: Column, choice: Choice) -> bool:
    """Whether both divide the rows alike, so that it does not matter which is taken."""
    own, given = (distinct_labels(one).codes for one in (column, _column(table, choice[1])))
    own, given = own[own >= 0], given[own >= 0]
    pairs = np.unique(own * (given.max() + 2) + given)
    return len(pairs) == len(np.unique(own)) == len(np.unique(given))


def _labelled_throughout(table: Table, choice: Choice) -> Table:
    kind, labels = choice
    if "" in labels:
        raise InputError(
            f"{table.files.paths[labels.index('')]}: its {kind} gives no label, as those of other "
            "files do. Rename the file, or see --label-from."
        )
    notes = (*table.notes, _note(table, choice))
    return replace(table, file_labels=_column(table, labels), notes=notes)


def _column(table: Table, labels: list[str], name: str = LABEL) -> Column:
    files = table.file_numbers
    files = np.zeros(len(table.file_rows), np.int64) if files is None else files
    numbers = np.array(list(map(parse_number, labels)), np.float64)
    word_rows = np.flatnonzero((np.isnan(numbers) & list(map(bool, labels)))[files])
    return Column(name, True, numbers[files], word_array(labels)[files[word_rows]], word_rows)


def _note(table: Table, choice: Choice) -> str:
    kind, labels = choice
    files: dict[str, list[str]] = {}
    for name, label in zip(table.files.names, labels, strict=True):
        files.setdefault(label, []).append(name)
    classes = [f"{quoted(label)} ({listed(names, 3)})" for label, names in files.items()]
    whole = "" if "-" in kind else f", and whole-{kind} keeps the numbers"
    return (
        f"Labelled each file by its {kind.replace('-', ' ')}: {listed(classes, MAX_OUTPUTS)}. "
        f"--label-from changes that{whole}."
    )


def _described(choice: Choice) -> str:
    kind = "folders" if "folder" in choice[0] else "files' names"
    return f"the {kind} ({listed_names(dict.fromkeys(choice[1]), 3)})"


def _name_or_folder(table: Table, one: Choice, other: Choice) -> InputError:
    cure = f"Pass --label-from {one[0]} or --label-from {other[0]}."
    if one[0] == other[0]:
        cure = "Pass --label-from folder for the former, or put the labels in the files' names."
    return InputError(
        f"{table.source}: the labels may be {_described(one)} or {_described(other)}. {cure}"
    )


def _column_or_files(table: Table, column: Column, choice: Choice) -> InputError:
    name = quoted(column.name)
    return InputError(
        f"{table.source}: the target may be column {name}, or {_described(choice)}. "
        f"Pass --target {name} or --label-from {choice[0]}."
    )
