"""Chooses the task, and turns the cells of a target column into class indices."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.cells import name_key, number_name, parse_number
from qceptron.data.dataset import Task
from qceptron.data.limits import MAX_OUTPUTS, LimitError
from qceptron.data.phrases import listed_names, quoted
from qceptron.data.table import Column, Table
from qceptron.errors import InputError

# More whole numbers than this are a count or a score, unless the column's name says otherwise.
FEW_CLASSES = 20
CLASS_NAMES = ("label", "class", "category")
# (negative, positive). These mean the same in every file, so one of a pair implies the other.
BINARY_PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"))

_NARROW = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


@dataclass(frozen=True)
class Labels:
    """The distinct labels of a column in class order, and each row's index (-1 if missing)."""

    names: list[str]
    codes: Ints


def distinct_labels(column: Column, rows: Flags | None = None, with_words: bool = True) -> Labels:
    """Numbers come first, by value, then words by name, each in its most common spelling."""
    codes = np.full(len(column.numbers), -1, np.int64)
    rows = codes < 0 if rows is None else rows
    has_number = rows & ~np.isnan(column.numbers)
    numbers, codes[has_number] = np.unique(column.numbers[has_number], return_inverse=True)
    names = [number_name(number) for number in numbers.tolist()]
    if with_words:
        chosen = rows[column.word_rows]
        word_codes, spellings = pd.factorize(column.words[chosen].astype(object))
        keys = [_word_key(spelling) for spelling in spellings]
        usual: dict[str, str] = {}
        for index in np.argsort(-np.bincount(word_codes), kind="stable"):
            usual.setdefault(keys[index], spellings[index])
        ordered = sorted(usual, key=lambda key: usual[key].casefold())
        positions = {key: len(names) + index for index, key in enumerate(ordered)}
        by_spelling = np.array([positions[key] for key in keys], np.int64)
        codes[column.word_rows[chosen]] = by_spelling[word_codes]
        names += [usual[key] for key in ordered]
    return Labels(names, codes[rows])


def has_word_labels(column: Column, task: Task | None) -> bool:
    """Whether the words in a target are labels, as opposed to typos among numbers."""
    if task == "regress":
        return False
    if not column.is_numeric:
        return True
    # The digits and letters of a keypad are all classes if the user says so. A typo occurs once.
    counts = Counter(map(name_key, column.words.tolist()))
    return task == "classify" and len(column.odd_words) > 0 and min(counts.values()) > 1


def choose_task(targets: Sequence[Column], rows: Flags) -> Task:
    if any(not column.is_numeric for column in targets):
        return "classify"
    for column in targets:
        numbers = column.numbers[rows]
        values = np.unique(numbers)
        if np.any(values != np.floor(values)):
            return "regress"
        if len(values) <= 2:
            continue
        called_class = any(word in name_key(column.name) for word in CLASS_NAMES)
        few = len(values) <= FEW_CLASSES and 2 * len(values) <= len(numbers)
        # Classes are numbered closely; 100, 250 and 1000 are more likely doses or set points.
        close = values[-1] - values[0] < 2 * MAX_OUTPUTS
        if len(targets) > 1 or not (called_class or (few and close)):
            return "regress"
    return "classify"


def training_classes(
    table: Table, column: Column, labels: Labels, notes: list[str]
) -> tuple[tuple[str, ...], Floats]:
    """The classes of a target, and each row's index among them."""
    where = f"{table.source}, column {quoted(column.name)}"
    refuse_too_many(where, len(labels.names))
    if len(labels.names) == 1:
        (name,) = labels.names
        pair = next((pair for pair in BINARY_PAIRS if name_key(name) in pair), None)
        if pair is None:
            raise InputError(
                f"{where}: every row has the class {quoted(name)}, so there is nothing to tell "
                "apart. Add rows of another class, or see --target and --task."
            )
        notes.append(f"Every row of {quoted(column.name)} has the class {quoted(name)}.")
        return pair, np.full(len(labels.codes), float(pair.index(name_key(name))))
    counts = np.bincount(labels.codes)
    if lone := [name for name, count in zip(labels.names, counts, strict=True) if count == 1]:
        notes.append(f"Classes of {quoted(column.name)} with only one row: {listed_names(lone)}.")
    return tuple(labels.names), labels.codes.astype(np.float64)


def refuse_too_many(where: str, count: int) -> None:
    if count > MAX_OUTPUTS:
        raise LimitError(
            f"{where}: {count:,} different labels exceed the limit of {MAX_OUTPUTS} classes. "
            "Pick another column with --target, or pass --task regress for a quantity."
        )


def known_classes(labels: Labels, classes: Sequence[str]) -> tuple[tuple[str, ...], Floats]:
    """`classes` and any new ones after them, and each row's index (NaN if it has no label)."""
    extended = list(classes)
    positions = {label_key(name): index for index, name in enumerate(classes)}
    keys = [label_key(name) for name in labels.names]
    if tuple(positions) in BINARY_PAIRS:
        for pair in BINARY_PAIRS:
            if set(keys) <= set(pair):
                positions.update({key: index for index, key in enumerate(pair)})
    for key, name in zip(keys, labels.names, strict=True):
        if key not in positions:
            positions[key] = len(extended)
            extended.append(name)
    indices = np.array([*(positions[key] for key in keys), np.nan], np.float64)
    return tuple(extended), indices[labels.codes]


def label_key(name: str) -> str:
    number = parse_number(name)
    return _word_key(name) if number is None else number_name(number)


def _word_key(word: str) -> str:
    """Also equal for full-width letters, and for a word with a full stop typed after it."""
    key = name_key(word).translate(_NARROW)
    return key.removesuffix(".") if key[-3:-1].isalpha() else key
