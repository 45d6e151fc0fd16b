"""A float64 model that runs freely on unrounded data, to show what fixed point costs."""

from collections.abc import Mapping

import numpy as np

from qceptron.array_types import Floats, Words
from qceptron.data.dataset import Dataset
from qceptron.reference.pace import Pace, averaging_share
from qceptron.reference.real_terms import RealTerms, with_bias
from qceptron.reference.rules import Step

_BATCH_ROWS = 10_000


class FloatModel:
    """It starts as the blueprint says."""

    def __init__(self, terms: RealTerms) -> None:
        header, spans = terms.blueprint.header, terms.blueprint.spans
        self.terms = terms
        self.steps = header["phase"] + header["steps low"] + (header["steps high"] << 24)
        self.weights = spans["weights"] * terms.format.word_step
        self.hidden, self.means = (
            spans[name] * terms.format.word_step if name in spans else None
            for name in ("hidden_weights", "means")
        )
        self.pace = Pace(float(terms.format.rate(header["rate"], header["rate shift"])), header)

    @property
    def deciding_weights(self) -> Floats:
        return self.weights if self.means is None else self.means

    def take_weights(self, words: Words, spans: Mapping[str, tuple[int, int]]) -> None:
        layers = {"weights": self.weights, "hidden_weights": self.hidden, "means": self.means}
        for name, layer in layers.items():
            if layer is not None:
                layer.flat[:] = words[slice(*spans[name])] * self.terms.format.word_step

    def learn(self, data: Dataset, history: Floats | None = None) -> Floats:
        """A step per row. Returns the net inputs before each, and fills `history` with weights."""
        assert data.targets is not None
        terms = self.terms
        inputs, wanted = terms.bent(terms.scaled(data)), terms.wanted(data)
        energy = terms.energy(inputs)
        nets = np.empty((len(data), len(self.weights)))
        units = np.ones(self.weights.shape[1])
        with np.errstate(all="ignore"):  # too high a rate may take the weights to infinity
            for at, x in enumerate(inputs):
                step, rate = slice(at, at + 1), self.pace.rate
                if self.hidden is not None:
                    np.maximum(self.hidden @ x, 0, out=units[1:])
                seen = x if self.hidden is None else units
                nets[at] = self.weights @ seen
                errors = terms.rule.errors(Step(nets[step], wanted[step], energy[step], rate))[0]
                if self.hidden is not None:
                    blame = errors @ self.weights[:, 1:] * (units[1:] > 0)
                    self.hidden += (rate * blame)[:, None] * x
                self.weights += (rate * errors)[:, None] * seen * terms.learns
                self.steps += 1
                self.pace.step(errors, data.targets[at])
                if self.means is not None:
                    self.means += (self.weights - self.means) * averaging_share(self.steps)
                if history is not None:
                    history[at] = self.weights
        return nets

    def predict(self, data: Dataset) -> Floats:
        """Class indices, or values in the targets' own units."""
        parts = np.array_split(np.arange(len(data)), 1 + len(data) // _BATCH_ROWS)
        with np.errstate(all="ignore"):
            return np.concatenate([self._predict(data.take(rows)) for rows in parts])

    def _predict(self, data: Dataset) -> Floats:
        terms = self.terms
        seen = terms.bent(terms.scaled(data))
        if self.hidden is not None:
            seen = with_bias(np.maximum(seen @ self.hidden.T, 0))
        nets = seen @ self.deciding_weights.T
        if terms.rule.regresses:
            return terms.targets.unscale(terms.rule.output(nets))
        return terms.rule.decide(nets, terms.reject)
