"""Forecasts how close to the best linear model a schedule will get.

Near its best weights the loss is a bowl. Along a direction of curvature c, a step at rate r takes
2rc of what is still unlearned, and the rows' own scatter keeps the weights about r/2 from rest.
"""

from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Floats

# Loss that may be left on top of the best model's, in nats a row. Accuracy is within about a
# tenth of a point by then. Few rows leave far more error anyway, and a tenth of that is allowed.
_TOLERANCE, _SHARE_OF_SAMPLING_ERROR = 1e-3, 0.1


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
    from scipy.special import log_expit, log_softmax

    shape, penalty = (inputs.shape[1], wanted.shape[1]), penalties[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape)
        nets = inputs @ weights
        fit = log_expit(nets * (2 * wanted - 1)) if independent else wanted * log_softmax(nets, 1)
        slope = inputs.T @ (_shares(nets, independent) - wanted) / len(inputs) + penalty * weights
        return float(np.sum(penalty * weights**2) / 2 - fit.sum() / len(inputs)), slope.ravel()

    best = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B")
    return np.asarray(best.x.reshape(shape))


def _shares(nets: Floats, independent: bool) -> Floats:
    from scipy.special import expit, softmax

    return np.asarray(expit(nets) if independent else softmax(nets, axis=1))


def penalties_for(inputs: Floats, rows: int, as_scaled: bool) -> Floats:
    """scikit-learn's default, on the inputs as they are or once standardised. A bias is free."""
    variances = inputs.var(axis=0)
    return np.asarray((variances > 0 if as_scaled else variances) / rows)


def for_classes(
    inputs: Floats, wanted: Floats, independent: bool, rows: int, as_scaled: bool
) -> Forecast:
    weights = logistic_weights(inputs, wanted, independent, penalties_for(inputs, rows, as_scaled))
    shares = _shares(inputs @ weights, independent)
    doubts = np.sqrt(shares * (1 - shares))
    bowls = [_bowl(inputs * doubt[:, None]) for doubt in doubts.T]
    distance = [(bowl[1] @ own) ** 2 for bowl, own in zip(bowls, weights.T, strict=True)]
    curvature = np.concatenate([bowl[0] for bowl in bowls])
    return Forecast(curvature, np.concatenate(distance), 1.0, _tolerance(weights.size, rows))


def _bowl(inputs: Floats) -> tuple[Floats, Floats]:
    _, sizes, directions = np.linalg.svd(inputs, full_matrices=False)
    return sizes**2 / len(inputs), directions


def _tolerance(freedom: float, rows: int) -> float:
    return max(_TOLERANCE, _SHARE_OF_SAMPLING_ERROR * freedom / (2 * rows))
