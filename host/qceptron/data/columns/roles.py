"""Decides which columns of a training table are features, targets, groups and times."""

import re
from dataclasses import dataclass

from qceptron.data.cells import name_key
from qceptron.data.columns.clocks import is_clock
from qceptron.data.columns.identifiers import identifier_kind
from qceptron.data.columns.labels import CLASS_NAMES, choose_task
from qceptron.data.columns.times import is_time
from qceptron.data.limits import MAX_INPUTS, MAX_OUTPUTS, LimitError
from qceptron.data.phrases import listed, listed_names, quoted
from qceptron.data.selection import RECORDING_COLUMN, Selection
from qceptron.data.table import REMARK_NAMES, Column, Table
from qceptron.errors import InputError

# Not "Room 12" or "31 Jan 2024".
_ENDS_IN_READING = re.compile(r"(?:(?:\s|[^\W\d]:)[-+]?\d+\.|(?:[>\]|]|^[A-Z]+ ) *[-+]?)\d+$")


@dataclass(frozen=True)
class Roles:
    features: list[Column]
    targets: list[Column]
    group: Column | None
    time: Column | None
    notes: list[str]


def choose_roles(table: Table, selection: Selection) -> Roles:
    dropped = {table.require(name, "--drop") for name in selection.drop}
    kept = {table.require(name, "--keep") for name in selection.keep}
    targets = list(dict.fromkeys(table.require(name, "--target") for name in selection.target))
    for option, named in (("--keep", kept), ("--target", set(targets))):
        if both := listed_names(sorted(column.name for column in dropped & named)):
            raise InputError(f"{table.source}: --drop and {option} both name {both}. Choose one.")

    recording = table.find(RECORDING_COLUMN)
    time = table.require(selection.time, "--time") if selection.time else None
    group = table.require(selection.group, "--group") if selection.group else None
    if group is None and recording and not recording.is_empty:
        group = None if recording in (*dropped, *targets) else recording
    spoken_for = dropped | ({recording, group, time} - kept)

    notes: list[str] = []
    if table.file_labels:
        targets = [table.file_labels]
        if rivals := [c for c in table.columns if name_key(c.name) in CLASS_NAMES]:
            spoken_for |= set(rivals)
            notes.append(f"Left out {listed_names(c.name for c in rivals)}: another label.")
    candidates = [
        column
        for column in table.columns
        if column not in spoken_for and (column.named or not column.is_empty or column in kept)
    ]
    targets = targets or _default_targets(table, candidates, notes)
    for column in targets:
        if is_time(column) and not (column.is_numeric and (selection.target or table.from_arrays)):
            raise InputError(
                f"{table.source}: column {quoted(column.name)} holds times, which cannot be "
                f"learned. Name the target with --target, from {table.listed_columns()}."
            )
    if len(targets) > MAX_OUTPUTS:
        raise LimitError(
            f"{table.source}: {len(targets)} targets exceed the limit of {MAX_OUTPUTS} outputs. "
            "Name fewer with --target."
        )
    candidates = [column for column in candidates if column not in targets]
    features = _features(table, candidates, kept, selection, notes)
    if len(features) > MAX_INPUTS:
        raise LimitError(
            f"{table.source}: {len(features):,} features exceed the limit of {MAX_INPUTS:,} "
            "inputs. Leave some out with --drop."
        )
    if switches := [column.name for column in features if column.worded and not column.unit]:
        notes.append(
            f"Read true, yes and on as 1, and their opposites as 0, in {listed_names(switches)}."
        )
    targets = [
        column.as_target(selection.target_task or choose_task([column], column.present(False)))
        for column in targets
    ]
    return Roles(features, targets, group, time, notes + unit_notes(features + targets))


def last_columns(table: Table, selection: Selection) -> list[Column]:
    """The columns that could be features, and then the one that would be the target by default."""
    names = (RECORDING_COLUMN, selection.group, selection.time, *selection.drop)
    aside = {table.find_option(name) for name in names if name}
    columns = [column for column in table.columns if column not in aside and not column.is_empty]
    while len(columns) > 1 and _passed_over(columns[-1]):
        columns.pop()
    usable = [
        column
        for column in columns[:-1]
        if name_key(column.name) in CLASS_NAMES
        or column in map(table.find_option, selection.keep)
        or not reason_to_leave_out(table, column.switches_as_numbers(), selection)
    ]
    return usable + columns[-1:]


def unit_notes(columns: list[Column]) -> list[str]:
    units = [f"{quoted(column.name)} in {column.unit}" for column in columns if column.unit]
    return [f"Read the numbers before their units: {listed(units)}."] if units else []


def _default_targets(table: Table, candidates: list[Column], notes: list[str]) -> list[Column]:
    if table.given_targets == 0:
        raise InputError("Training needs targets, but y is None.")
    if table.given_targets:
        return table.columns[-table.given_targets :]
    place = "the last column"
    while len(candidates) > 2 and (reason := _passed_over(candidates[-1])):
        candidates, place = candidates[:-1], reason
    if candidates:
        name = quoted(candidates[-1].name)
        notes.append(f"The target is {place}, {name}; --target picks another.")
    return candidates[-1:]


def _passed_over(column: Column) -> str | None:
    """Where the target is instead, if this last column cannot be it."""
    if name_key(column.name) in REMARK_NAMES and not column.is_numeric:
        return "the last column before the remarks"
    if is_time(column):
        return "the last column before the times"
    return None if column.number_count or len(column.odd_words) else "the last filled column"


def reason_to_leave_out(table: Table, column: Column, selection: Selection) -> str | None:
    """Why a column makes a poor feature, as the end of the sentence "Left out 'x': ..."."""
    if not column.is_numeric:
        held = "times" if is_time(column) else "text"
        return f"{held}, not numbers" if len(column.odd_words) else "no values"
    if not (table.from_arrays or selection.keep_all):
        is_first = column is next(other for other in table.columns if not other.is_empty)
        kind = identifier_kind(column, is_first, table.has_header)
        if kind := kind or ("a clock" if is_clock(table, column, selection) else None):
            return f"looks like {kind}, which could give the target away (--keep uses it)"
    if 2 * (column.number_count + len(column.odd_words)) < len(column.numbers):
        return "missing in most rows (--keep uses it, and skips those rows)"
    return None


def _refuse_unknown_prefix(table: Table, column: Column) -> None:
    """Leaving out a column of cells like "dev#2 21.5" would lose a reading with the text."""
    words = column.words[:100].tolist()
    if not column.named and len(set(words)) > 2 and all(map(_ENDS_IN_READING.search, words)):
        raise InputError(
            f"{table.place(column, column.word_rows[0])}: {quoted(words[0])} has text before a "
            "number. Put a separator between the two, or delete the text."
        )


def _features(
    table: Table,
    candidates: list[Column],
    kept: set[Column],
    selection: Selection,
    notes: list[str],
) -> list[Column]:
    numeric = [column for column in candidates if column.is_numeric]
    features = []
    left_out: dict[str, list[str]] = {}
    for column in candidates:
        reason = reason_to_leave_out(table, column, selection)
        if reason and column in kept and not column.is_numeric:
            raise InputError(
                f"{table.source}: --keep cannot use column {quoted(column.name)}, which has "
                f"{reason}. Write it as numbers, such as a 0/1 column for each value."
            )
        if reason:
            _refuse_unknown_prefix(table, column)
        if reason is None or column in kept:
            features.append(column)
        elif numeric == [column]:
            features.append(column)
            notes.append(
                f"Kept {quoted(column.name)} although it looks doubtful: it is the only feature."
            )
        else:
            left_out.setdefault(reason, []).append(column.name)
    notes += [f"Left out {listed_names(names, 20)}: {why}." for why, names in left_out.items()]
    if not features:
        raise InputError(
            " ".join([f"{table.source} has no column of numbers to learn from.", *notes])
            + f" The columns found are {table.listed_columns()}; see --target and --separator."
        )
    return features
