"""Runs the core over rows on the host, and turns its answers into predictions."""

from array import array

import numpy as np

from qceptron.data.dataset import Dataset, Floats
from qceptron.refining import reading_finely
from qceptron.view import Words, columns_of, rows_of
from qceptron_core import Perceptron, regression


def learn_rows(model: Perceptron, rows: Words) -> None:
    model.learn_rows(array("i", rows.tobytes()))


def latest_outputs(model: Perceptron) -> list[int]:
    """Class indices, or for regression g(net input), which is finer than the whole answer."""
    if not model.classes:
        return [regression.output(model, index) for index in range(len(model.targets))]
    answer = model._answer(model)
    return [answer] if isinstance(answer, int) else list(answer)


def as_predictions(model: Perceptron, outputs: list[list[int]]) -> Floats:
    """Class indices, or values in the targets' own units."""
    table = np.array(outputs, dtype=np.float64).reshape(-1, len(model.targets))
    if model.classes:
        return table
    targets = columns_of(model)[len(model.features) :]
    return targets.unscale(table * 2.0 ** -int(model.settings["target_frac"]))


def predict_rows(model: Perceptron, rows: Words) -> tuple[Floats, Floats]:
    """Predictions and real net inputs. The model is left as it was, clip counts included."""
    clips = bytes(model.clips)
    outputs, nets = [], np.empty((len(rows), len(model.scores)))
    for at, row in enumerate(rows[:, : len(model.features)]):
        model.predict(row.data)
        outputs.append(latest_outputs(model))
        nets[at] = model.scores
    model.clips[:] = array("i", clips)
    return as_predictions(model, outputs), nets * 2.0 ** -int(model.settings["score_frac"])


def predict_data(model: Perceptron, data: Dataset) -> tuple[Floats, Floats]:
    """`predict_rows` for values in the units of the training file."""
    with reading_finely(model, data):
        return predict_rows(model, rows_of(model, data, labelled=False))


def clipped_inputs(model: Perceptron, rows: Words) -> dict[str, int]:
    """How many readings of each feature lie outside its range, for those that have any."""
    inputs = len(model.features)
    counts = columns_of(model)[:inputs].outside(rows[:, :inputs]).sum(axis=0)
    return {name: int(count) for name, count in zip(model.features, counts, strict=True) if count}
