"""Runs the core over rows on the host, and turns its answers into predictions."""

from array import array
from collections.abc import Iterable
from weakref import WeakSet

import numpy as np

from qceptron.array_types import Floats, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.model.many_rows import predict_many
from qceptron.model.refining import reading_finely
from qceptron.model.view import columns_of, rows_of, units_of
from qceptron_core import Perceptron

_TRIED_ROWS = 8
_tried: WeakSet[Perceptron] = WeakSet()


def listed(answer: int | Iterable[int]) -> list[int]:
    """What `predict` returned, as a number for each target."""
    return list(answer) if isinstance(answer, Iterable) else [answer]


def as_predictions(model: Perceptron, answers: Ints) -> Floats:
    """Class indices, or values in the targets' own units."""
    if model.classes:
        return answers.astype(np.float64)
    targets = columns_of(model)[len(model.features) :]
    return targets.origin + targets.unit * answers


def predict_rows(model: Perceptron, rows: Words, needs_nets: bool = False) -> tuple[Floats, Floats]:
    """Predictions, and real net inputs that are exact if they are needed. Nothing is counted."""
    readings = rows[:, : len(model.features)]
    answers, nets = predict_many(model, readings, needs_nets)
    # A score must be that of `predict` itself, so some of a model's first rows go through that too.
    if len(rows) and model not in _tried:
        sample = slice(None, None, 1 + len(rows) // _TRIED_ROWS)
        if np.array_equal(_one_by_one(model, readings[sample])[0], answers[sample]):
            _tried.add(model)
        else:
            answers, nets = _one_by_one(model, readings)
    return as_predictions(model, answers), nets * 2.0 ** -int(model.settings["score_frac"])


def _one_by_one(model: Perceptron, readings: Words) -> tuple[Ints, Words]:
    clips = array("i", model.clips)
    found = [(listed(model.predict(row.data)), list(model.scores)) for row in readings]
    model.clips[:] = clips
    return np.array([answer for answer, _ in found]), np.array([nets for _, nets in found])


def predict_data(
    model: Perceptron, data: Dataset, needs_nets: bool = False
) -> tuple[Floats, Floats]:
    """`predict_rows` for values in the units of the training file."""
    with reading_finely(model, data, answers=True):
        return predict_rows(model, rows_of(model, data, labelled=False), needs_nets)


def whole_answers(model: Perceptron, data: Dataset) -> Floats | None:
    """What a regression's `predict` returns, if a target is whole and so has its answer rounded."""
    if not (units_of(model)[len(model.features) :] == (1, 0)).all(axis=1).any():
        return None
    with reading_finely(model, data):
        return predict_rows(model, rows_of(model, data, labelled=False))[0]


def clipped_inputs(model: Perceptron, rows: Words) -> dict[str, int]:
    """How many readings of each feature lie outside its range, for those that have any."""
    inputs = len(model.features)
    counts = columns_of(model)[:inputs].outside(rows[:, :inputs]).sum(axis=0)
    return {name: int(count) for name, count in zip(model.features, counts, strict=True) if count}
