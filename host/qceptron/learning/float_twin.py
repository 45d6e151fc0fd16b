"""A trained model in floats, for the questions that need it run many times over."""

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset
from qceptron.model.curves import knots_of, shares_of
from qceptron.model.view import columns_of, deciding_weights, weights_in, words_of
from qceptron_core import Perceptron


class FloatTwin:
    def __init__(self, model: Perceptron) -> None:
        self._model, self._last = model, deciding_weights(model)
        hidden = model.settings["hidden"]
        # The weights that meet the terms, with a row for each neuron or output, bias first.
        self.first = weights_in(model, words_of(model), "hidden_weights") if hidden else self._last

    def terms(self, data: Dataset) -> Floats:
        """The scaled inputs, or the shares of their knots."""
        columns = columns_of(self._model)[: len(self._model.features)]
        scaled = columns.scale(columns.readings(data.values))
        return shares_of(scaled, knots_of(self._model)) if self._model.network.bends else scaled

    def first_nets(self, terms: Floats) -> Floats:
        return np.asarray(terms @ self.first[:, 1:].T + self.first[:, 0])

    def nets(self, first_nets: Floats) -> Floats:
        if self.first is self._last:
            return first_nets
        return np.asarray(np.maximum(first_nets, 0) @ self._last[:, 1:].T + self._last[:, 0])

    def score(self, nets: Floats, targets: Floats) -> float:
        """Accuracy, or the mean R2."""
        model, activation = self._model, self._model.settings["activation"]
        if model.classes:
            answers = nets >= 0 if model.network.independent else nets.argmax(axis=1)[:, None]
            return float(np.mean(answers == targets))
        if activation != "linear":
            nets = np.tanh(nets) if activation == "tanh" else (1 + np.tanh(nets / 2)) / 2
        misses = columns_of(model)[len(model.features) :].unscale(nets) - targets
        variances = np.where(np.ptp(targets, axis=0) > 0, targets.var(axis=0), np.inf)
        return float(1 - np.mean(np.mean(misses**2, axis=0) / variances))
