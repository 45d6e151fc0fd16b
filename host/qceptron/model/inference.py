"""Runs the core over rows on the host, and turns its answers into predictions."""

from array import array
from collections.abc import Iterable

import numpy as np

from qceptron.array_types import Floats, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.model.refining import reading_finely
from qceptron.model.view import columns_of, rows_of, units_of
from qceptron_core import Perceptron


def learn_rows(model: Perceptron, rows: Words) -> None:
    model.learn_rows(array("i", rows.tobytes()))


def listed(answer: int | Iterable[int]) -> list[int]:
    """What `predict` returned, as a number for each target."""
    return list(answer) if isinstance(answer, Iterable) else [answer]


def as_predictions(model: Perceptron, answers: Ints) -> Floats:
    """Class indices, or values in the targets' own units."""
    if model.classes:
        return answers.astype(np.float64)
    targets = columns_of(model)[len(model.features) :]
    return targets.origin + targets.unit * answers


def predict_rows(model: Perceptron, rows: Words) -> tuple[Floats, Floats]:
    """Predictions and real net inputs. The model is left as it was, clip counts included."""
    clips = bytes(model.clips)
    answers = np.empty((len(rows), len(model.targets)), np.int64)
    nets = np.empty((len(rows), len(model.scores)))
    for at, row in enumerate(rows[:, : len(model.features)]):
        answers[at] = model.predict(row.data)
        nets[at] = model.scores
    model.clips[:] = array("i", clips)
    return as_predictions(model, answers), nets * 2.0 ** -int(model.settings["score_frac"])


def predict_data(model: Perceptron, data: Dataset) -> tuple[Floats, Floats]:
    """`predict_rows` for values in the units of the training file."""
    with reading_finely(model, data, answers=True):
        return predict_rows(model, rows_of(model, data, labelled=False))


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
