"""The score that a model loses without each input, as its file holds it."""

import numpy as np

from qceptron.array_types import Floats
from qceptron_core import Perceptron

_STEP = 1e-4


def ranked_names(model: Perceptron) -> tuple[str, ...]:
    return model.window.axes if model.window else model.features


def store_ranking(model: Perceptron, losses: Floats) -> None:
    model.ranking = np.rint(np.clip(losses / _STEP, -32767, 32767)).astype("<i2").tobytes()


def ranking_of(model: Perceptron) -> dict[str, float]:
    """By name, with the greatest loss first. It is empty if the model has none."""
    names = ranked_names(model)
    if len(model.ranking) != 2 * len(names):
        return {}
    losses = np.frombuffer(model.ranking, "<i2").tolist()
    pairs = sorted(zip(names, losses, strict=True), key=lambda pair: -pair[1])
    return {name: round(loss * _STEP, 4) for name, loss in pairs}
