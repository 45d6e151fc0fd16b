"""Notices rows far off the scale that a model was trained on, since few files name their units."""

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.data.phrases import listed_names
from qceptron.model.inference import clipped_inputs
from qceptron.model.view import columns_of, rows_of
from qceptron.model.windowing import Stream
from qceptron_core import Perceptron

# One far row is as likely a glitch.
_FEWEST_ROWS = 3
# Below what a quiet spell gives, and above the thousandth that g are of mg.
_TINY = 1 / 200


def off_scale_notes(model: Perceptron, data: Dataset, stream: Stream | None) -> list[str]:
    """`data` holds the model's samples, and `stream` their raw readings if it has a window."""
    if len(stream.raw if stream else data) < _FEWEST_ROWS or not len(data):
        return []
    clipped = clipped_inputs(model, rows_of(model, data, labelled=False))
    names = [name for name, count in clipped.items() if 2 * count > len(data)]
    if not names and _has_shrunk(model, data):
        names = list(model.features)
    if stream:
        axes = {
            stream.framing.axis_of(stream.samples.schema.features[model.features.index(name)])
            for name in names
        }
        axes |= set(stream.mostly_clipped())
        names = [axis.name for axis in stream.framing.axes if axis.name in axes]
    if not names:
        return []
    # An alarm that was trained on such rows would take its fault for normal.
    otherwise = "this is a real change" if len(model.classes) == 1 else "train on rows like these"
    return [
        f"Most rows of {data.source} lie far off the trained scale in {listed_names(names)}. They "
        "may be in other units than in training, such as mg for g, or counts for volts. If so, "
        f"convert them. If not, {otherwise}."
    ]


def _has_shrunk(model: Perceptron, data: Dataset) -> bool:
    """Values in a larger unit need not clip: they all huddle at zero."""
    columns = columns_of(model)[: len(model.features)]
    if not columns.centre.any():  # an unscaled model does not show how large its inputs were
        return False
    trained = np.abs(columns.unscale(np.zeros(1))) + columns.unit / columns.factor
    found = np.abs(data.values).mean(axis=0)
    return bool(found.any() and (found < _TINY * trained).all())
