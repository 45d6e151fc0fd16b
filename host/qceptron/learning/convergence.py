"""Forecasts how close to the best linear model a schedule will get.

Near its best weights the loss is a bowl. Along a direction of curvature c, a step at rate r takes
2rc of what is still unlearned, and the rows' own scatter keeps the weights about r/2 from rest.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Schema

# Loss that may be left on top of the best model's, in nats a row. Accuracy is within about a
# tenth of a point by then. Few rows leave far more error anyway, and a tenth of that is allowed.
_TOLERANCE, _SHARE_OF_SAMPLING_ERROR = 1e-3, 0.1
# A fit ends once a turn gains less than this. Smaller exponentials only slow the floats down.
_SETTLED, _NEGLIGIBLE = 1e-6, -40


@dataclass(frozen=True)
class Forecast:
    """Each array has an entry per direction of the weights."""

    curvature: Floats
    # The squared distance from weights of zero to the best ones.
    distance: Floats
    # The variance of a row's error, relative to the curvature.
    scatter: float
    tolerance: float

    def shortfall(self, rate: float, interval: int, halvings: int) -> float:
        """The expected loss beyond the best model's, over the tolerance."""
        left = self.distance
        for stage in range(halvings + 1):
            step = rate / 2**stage
            kept = np.exp(-2 * step * interval * self.curvature)
            left = left * kept + (1 - kept) * self.scatter * step / 2
        return float(self.curvature @ left / 2 / self.tolerance)


def for_values(inputs: Floats, targets: Floats, rows: int) -> Forecast:
    """Least squares on a sample of the `rows` training rows. Targets have a deviation of 1."""
    weights = np.linalg.lstsq(inputs, targets)[0]
    scatter = float(np.mean((targets - inputs @ weights) ** 2))
    curvature, directions = _bowl(inputs)
    distance = np.mean((directions @ weights) ** 2, axis=1)
    return Forecast(curvature, distance, scatter, _tolerance(scatter * len(weights), rows))


def logistic_weights(
    inputs: Floats, wanted: Floats, independent: bool, penalties: Floats
) -> Floats:
    """Logistic regression with a penalty per input. `wanted` is 0 or 1 per output."""
    from scipy.optimize import minimize

    # Single floats, with a column for each row of data, are several times as quick.
    samples, marks = (np.ascontiguousarray(part.T, np.float32) for part in (inputs, wanted))
    shape = len(marks), len(samples)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape)
        nets = weights.astype(np.float32) @ samples
        shares, log_totals = _shares(nets, independent)
        misfit = (log_totals.sum(axis=0) - (marks * nets).sum(axis=0)).mean(dtype=np.float64)
        slope = (shares - marks) @ samples.T / len(inputs) + penalties * weights
        return float(np.sum(penalties * weights**2) / 2 + misfit), slope.ravel()

    best = minimize(
        loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"ftol": _SETTLED}
    )
    return np.asarray(best.x.reshape(shape).T)


def wanted_of(schema: Schema, targets: Floats) -> tuple[Floats, bool]:
    """0 or 1 for each output, and whether each has a target of its own."""
    outputs = len(schema.outputs)
    independent = outputs == targets.shape[1]
    return targets if independent else (targets == np.arange(outputs)) * 1.0, independent


def probabilities(nets: Floats, independent: bool) -> Floats:
    return np.asarray(_shares(nets.T, independent)[0].T)


def _shares(nets: Any, independent: bool) -> tuple[Any, Any]:
    """For a row of net inputs for each output: the probabilities, and the log of their divisors."""
    top = np.maximum(nets, 0) if independent else nets.max(axis=0, keepdims=True)
    sizes = np.exp(np.maximum(nets - top, _NEGLIGIBLE))
    totals = (
        sizes + np.exp(np.maximum(-top, _NEGLIGIBLE))
        if independent
        else sizes.sum(axis=0, keepdims=True)
    )
    return sizes / totals, top + np.log(totals)


def penalties_for(inputs: Floats, rows: int, as_scaled: bool) -> Floats:
    """scikit-learn's default, on the inputs as they are or once standardised. A bias is free."""
    variances = inputs.var(axis=0)
    return np.asarray((variances > 0 if as_scaled else variances) / rows)


def for_classes(
    inputs: Floats, wanted: Floats, independent: bool, rows: int, as_scaled: bool
) -> Forecast:
    weights = logistic_weights(inputs, wanted, independent, penalties_for(inputs, rows, as_scaled))
    shares = _shares(weights.T @ inputs.T, independent)[0]
    doubts = np.sqrt(shares * (1 - shares))
    bowls = [_bowl(inputs * doubt[:, None]) for doubt in doubts]
    distance = [(bowl[1] @ own) ** 2 for bowl, own in zip(bowls, weights.T, strict=True)]
    curvature = np.concatenate([bowl[0] for bowl in bowls])
    return Forecast(curvature, np.concatenate(distance), 1.0, _tolerance(weights.size, rows))


def _bowl(inputs: Floats) -> tuple[Floats, Floats]:
    if len(inputs) < inputs.shape[1]:
        _, sizes, directions = np.linalg.svd(inputs, full_matrices=False)
        return sizes**2 / len(inputs), directions
    squares, columns = np.linalg.eigh(inputs.T @ inputs)
    return np.maximum(squares, 0) / len(inputs), columns.T


def _tolerance(freedom: float, rows: int) -> float:
    return max(_TOLERANCE, _SHARE_OF_SAMPLING_ERROR * freedom / (2 * rows))
