"""Places each input's knots, and finds the smooth curves in floats from which training starts.

A step touches two knots, so steps alone would leave a curve rough wherever rows are few.
"""

from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset, Schema
from qceptron.learning.convergence import logistic_weights, wanted_of

# Of the knots, the share that is spread evenly. The rest go where the rows are.
_EVEN_SHARE, _UNEVENNESS = 0.2, 60
# How freely a classifier's curves bend, in log-odds. A regression finds that from its noise.
_BENDING = 6.0
_EVIDENCE_TURNS, _MOST_FINE_KNOTS = 8, 300
# Readings at one level vary by at most this share of their whole spread.
_JITTER = 0.1
# A curve goes on straight for this many times the width of its end segment.
_REACH = 6.9
# An end knot lies no farther out than where its curve has moved this far, which costs precision.
_FARTHEST_MOVE = {"regress": 4, "classify": 16}


@dataclass(frozen=True)
class CurveFit:
    """Everything is in terms of scaled inputs."""

    # A row for each input, from its least value to its greatest.
    knots: Floats
    # By input, by its slope and then the bend at each inner knot, and by output.
    slopes: Floats
    biases: Floats

    def nets(self, scaled: Floats) -> Floats:
        ramps = _ramps(scaled, self.knots).reshape(len(scaled), -1)
        return np.asarray(self.biases + ramps @ self.slopes.reshape(-1, len(self.biases)))

    def as_weights(self, limit: float, step: float, task: str) -> tuple[Floats, Floats]:
        """Knots on multiples of `step` within ±`limit`; and for each output, weights and a bias."""
        knots, steepness = self.knots.copy(), np.abs(self.slopes.cumsum(axis=1)).max(axis=2)
        for end, inner, side in ((0, 1, -1), (-1, -2, 1)):
            start = side * self.knots[:, inner]
            most = _FARTHEST_MOVE[task] / np.maximum(steepness[:, end], 1e-9)
            farther = start + np.minimum((limit - start) / _REACH, most)
            knots[:, end] = side * np.maximum(side * knots[:, end], farther)
        # Rounding must leave them rising, and within the limit.
        order, top = np.arange(knots.shape[1]), np.floor(limit / step)
        lowered = np.clip(np.rint(knots / step) - order, -top, top - order[-1])
        knots = (np.maximum.accumulate(lowered, axis=1) + order) * step
        heights = np.einsum("kis,iso->oik", _ramps(knots.T, self.knots), self.slopes)
        middles = np.median(heights, axis=2, keepdims=True)
        weights = (heights - middles).reshape(len(self.biases), -1)
        return knots, np.c_[weights, self.biases + middles.sum(axis=(1, 2))]


def fit_curves(scaled: Floats, targets: Floats, rows: Dataset, count: int) -> CurveFit:
    """For the scaled inputs and targets of these rows. Two knots give a line."""
    finer, schema = 2 * count - 1, rows.schema
    if not schema.classes:
        scaled, targets = by_level(scaled, targets, rows)
    if schema.classes or count == 2 or finer * scaled.shape[1] > _MOST_FINE_KNOTS:
        return _fitted(scaled, schema, targets, count)
    # A segment with rows at only one end would take their slope, and miss the curve at the other.
    fine, slopes = _fitted(scaled, schema, targets, finer), []
    for column, knots, own in zip(scaled.T, fine.knots[:, None], fine.slopes, strict=True):
        points = np.r_[column, knots[0]][:, None]
        terms = np.c_[np.ones(len(points)), _ramps(points, knots[:, ::2])[:, 0]]
        slopes.append(np.linalg.lstsq(terms, _ramps(points, knots)[:, 0] @ own)[0])
    found = np.array(slopes)
    return CurveFit(fine.knots[:, ::2], found[:, 1:], fine.biases + found[:, 0].sum(axis=0))


def by_level(scaled: Floats, targets: Floats, rows: Dataset) -> tuple[Floats, Floats]:
    """A calibration's mean at each level. Its jitter there would look like a step."""
    keys = targets if rows.groups is None else np.c_[targets, rows.groups]
    _, firsts, levels, counts = np.unique(
        keys, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    means = np.column_stack([np.bincount(levels, column) for column in scaled.T]) / counts[:, None]
    is_still = (scaled - means[levels]).std(axis=0) <= _JITTER * scaled.std(axis=0)
    return (means, targets[firsts]) if is_still.all() else (scaled, targets)


def _fitted(scaled: Floats, schema: Schema, targets: Floats, count: int) -> CurveFit:
    knots = np.array([_place(column, count) for column in scaled.T])
    ramps = _ramps(scaled, knots)
    means = ramps.mean(axis=0)
    # A bend is measured between its neighbours, so curves turn sooner where the knots crowd.
    roughness = ((knots[:, 2:] - knots[:, :-2]) / 2) ** 2 * ((count - 1) / 3.5) ** 3
    # A straight line is held back as a plain logistic regression's is.
    line = np.full(len(knots), _BENDING**2 if schema.classes else 1e-6)
    pairs = zip((ramps - means).swapaxes(0, 1), np.c_[line, roughness], strict=True)
    terms, penalties, backs = zip(*(_untangled(*pair) for pair in pairs), strict=True)
    inputs, penalty = (
        np.column_stack([np.ones(len(scaled)), *terms]),
        np.concatenate([[0], *penalties]),
    )
    if schema.classes:
        wanted, independent = wanted_of(schema, targets)
        weights = logistic_weights(
            inputs, wanted, independent, penalty / (_BENDING**2 * len(scaled))
        )
    else:
        weights = np.column_stack([_smoothest(inputs, one, penalty) for one in targets.T])
    slopes = np.array(backs) @ weights[1:].reshape(len(knots), count - 1, -1)
    return CurveFit(knots, slopes, weights[0] - np.einsum("is,iso->o", means, slopes))


def _place(column: Floats, count: int) -> Floats:
    values, repeats = np.unique(column.round(4), return_counts=True)
    if len(values) < 2:
        return np.linspace(values[0] - 1, values[0] + 1, count)
    # A value that repeats needs no more than one knot.
    masses = np.minimum(repeats, len(column) / count)
    below = np.r_[0, np.cumsum(masses[1:] + masses[:-1])]
    below = (1 - _EVEN_SHARE) * below / below[-1] + _EVEN_SHARE * (values - values[0]) / np.ptp(
        values
    )
    knots = np.interp(np.linspace(0, 1, count), below, values)
    # Rows come at set levels, or with gaps, and the curve between them needs knots too.
    for _ in range(count**2 // _UNEVENNESS):
        knots[1:-1] = (knots[:-2] + 2 * knots[1:-1] + knots[2:]) / 4
    return knots


def _ramps(scaled: Floats, knots: Floats) -> Floats:
    """By row and input: its value, and then how far it lies beyond each inner knot."""
    ramps = np.maximum(scaled[:, :, None] - knots[:, :-1], 0)
    ramps[:, :, 0] = scaled
    return ramps


def _untangled(ramps: Floats, costs: Floats) -> tuple[Floats, Floats, Floats]:
    """Terms that do not correlate, for a quick fit; their penalties; and the way back to slopes."""
    from scipy.linalg import eigh

    squares = ramps.T @ ramps / len(ramps)
    scale = np.diag(costs) / len(ramps)
    penalties, back = eigh(scale, squares + scale + 1e-12 * np.eye(len(costs)))
    return ramps @ back, np.maximum(penalties, 0) * len(ramps), back


def _smoothest(inputs: Floats, target: Floats, penalties: Floats) -> Floats:
    """Least squares, with the penalty that is the noise over the size of the bends (MacKay's)."""
    squares, products, strength = inputs.T @ inputs, inputs.T @ target, 1e-2
    for _ in range(_EVIDENCE_TURNS):
        inverse = np.linalg.inv(squares + np.diag(strength * penalties + 1e-9))
        weights = inverse @ products
        freedom = len(weights) - strength * penalties @ np.diag(inverse)
        noise = np.sum((target - inputs @ weights) ** 2) / max(len(target) - freedom, 1)
        bends = max(freedom - np.sum(penalties < 1e-4), 1e-3)
        strength = float(np.clip(noise * bends / (penalties @ weights**2 + 1e-30), 1e-6, 1e4))
    return np.asarray(weights)
