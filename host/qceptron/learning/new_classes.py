"""Lets a saved model gain the classes that it meets in training, without losing those it has."""

import math
from dataclasses import replace

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.data.phrases import listed_names
from qceptron.errors import InputError, refused_as
from qceptron.learning.options import Options
from qceptron.model.novelty import Profile
from qceptron.model.view import columns_of, rate_in, schema_of, words_of
from qceptron_core import Perceptron, layout, rehearsal


def add_classes(model: Perceptron, data: Dataset) -> list[str]:
    """Returns the names that were new."""
    pairs = zip(schema_of(model).classes, data.schema.classes, strict=True)
    new = [name for known, found in pairs for name in found[len(known) :]]
    with refused_as(InputError, f"{data.source} has the new class {listed_names(new)}, but "):
        for name in new:
            model.add_class(name)
    return new


def at_first_rate(model: Perceptron, options: Options) -> Options:
    """The rate that training ended with is too low to learn a class from nothing."""
    words = words_of(model)
    if options.rate is not None or options.halvings is not None or not words[layout.RESTART]:
        return options
    halvings, left = int(words[layout.RESTART]), int(words[layout.HALVINGS])
    rate = float(rate_in(model, words)) * 2.0 ** (halvings - left)
    return replace(options, rate=rate, halvings=halvings)


def remembered_rows(model: Perceptron, train: Dataset, new: int) -> Dataset:
    """Rows from the memory that give each old class as many as the largest of the `new` ones."""
    assert train.targets is not None
    counts = np.bincount(train.targets[:, 0].astype(np.int64), minlength=len(model.classes))
    ages, columns = Profile.of(model).heads[:, layout.AGE], columns_of(model)
    readings, labels = [np.empty((0, len(model.features)))], list[int]()
    for label, count in enumerate(counts[:-new]):
        rows = [list(row) for row, _ in rehearsal.rows_of(model, label)]
        if not (rows or count) and ages[label]:
            raise InputError(
                f"{train.source} has no row of class {model.classes[label]!r}, and the model "
                "remembers none, so learning a new class would erase it. Add rows of it."
            )
        if rows and count < counts[-new:].max():
            rows *= math.ceil((counts[-new:].max() - count) / len(rows))
            readings.append(np.array(rows))
            labels += [label] * len(rows)
    blank = train.take(np.zeros(len(labels), np.int64))
    return replace(
        blank,
        values=columns.origin + columns.unit * np.concatenate(readings),
        targets=np.array(labels, np.float64)[:, None],
        file_rows=0 * blank.file_rows,
    )
