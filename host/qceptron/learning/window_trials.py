"""Scores a framing by cross-validation of a float model, on whole recordings if it can."""

from dataclasses import dataclass, replace

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.learning.combs import POOL, best_combs
from qceptron.learning.convergence import logistic_weights, penalties_for, wanted_of
from qceptron.learning.holdout import recordings_by_class
from qceptron.learning.new_framing import least_deviations
from qceptron.model.framing import Framing
from qceptron.model.windowing import stream_of

_FOLDS = 4
_FEWEST_SAMPLES = 4
# A long log needs no more than this many samples to rank framings, or to pick combs.
_MOST_SAMPLES, _MOST_COMBED = 3000, 1000
_CLIP_DEVIATIONS = 8


@dataclass(frozen=True)
class Trial:
    # With the combs that suit the rows.
    framing: Framing
    # The mean share found of each class, or R2. None if there are too few samples to judge by.
    score: float | None


def _folds(raw: Dataset) -> Ints:
    """Each row's fold: whole recordings in turn, or consecutive blocks where a class has one."""
    folds, turn = np.empty(len(raw), np.int64), 0
    for recordings in recordings_by_class(raw):
        for part in recordings if len(recordings) > 1 else np.array_split(recordings[0], _FOLDS):
            folds[part] = turn % _FOLDS
            turn += 1
    return folds


def tried(raw: Dataset, framing: Framing) -> Trial:
    if raw.schema.task_name == "novelty":
        return Trial(framing, None)
    folds, count = _folds(raw), len(framing.combs)
    # A gap wherever the fold changes keeps each window within one fold.
    raw = replace(raw, beats=raw.beats + np.cumsum(np.r_[0, np.diff(folds) != 0]))
    hop = max(framing.hop, len(raw) // (_MOST_COMBED if count else _MOST_SAMPLES))
    pooled = replace(framing, hop=hop, combs=tuple(range(POOL if count else 0)))
    stream = stream_of(raw, pooled, with_rest=True)
    samples, folds = stream.samples, folds[stream.rows]
    assert raw.targets is not None and samples.targets is not None
    if count and len(samples) >= 2 * _FEWEST_SAMPLES:
        framing = replace(framing, combs=tuple(best_combs(samples, count).tolist()))
    kinds = [np.ones(len(samples), np.bool_)]
    if raw.schema.classes:
        kinds = [samples.targets[:, 0] == label for label in np.unique(raw.targets[:, 0])]
    if any(rows.sum() < _FEWEST_SAMPLES or np.ptp(folds[rows]) == 0 for rows in kinds):
        return Trial(framing, None)
    answers = np.empty_like(samples.targets)
    for fold in np.unique(folds):
        # Each fold picks combs of its own, or they would have seen the rows that score them.
        known = _with_best_combs(samples, samples.take(folds != fold), count) if count else samples
        answers[folds == fold] = _answers(known.take(folds != fold), known.values[folds == fold])
    if raw.schema.classes:
        right = answers == samples.targets
        return Trial(framing, float(np.mean([right[rows].mean() for rows in kinds])))
    errors, variances = np.mean((answers - samples.targets) ** 2, axis=0), samples.targets.var(0)
    return Trial(framing, float(1 - np.mean(errors / np.where(variances > 0, variances, np.inf))))


def _with_best_combs(samples: Dataset, seen: Dataset, count: int) -> Dataset:
    names, first = samples.schema.features, samples.values.shape[1] - POOL
    kept = np.r_[:first, first + best_combs(seen, count)]
    schema = replace(samples.schema, features=tuple(names[at] for at in kept))
    return replace(samples, schema=schema, values=samples.values[:, kept])


def _answers(train: Dataset, values: Floats) -> Floats:
    """Those of logistic or ridge regression, on features that are scaled as in training."""
    assert train.targets is not None
    centre, deviation = train.values.mean(axis=0), train.values.std(axis=0)
    if train.schema.classes:
        deviation = np.maximum(deviation, least_deviations(train))
    scaled = ((x - centre) / np.where(deviation, deviation, np.inf) for x in (train.values, values))
    known, new = (
        np.c_[np.ones(len(x)), x.clip(-_CLIP_DEVIATIONS, _CLIP_DEVIATIONS)] for x in scaled
    )
    if not train.schema.classes:
        normal = known.T @ known + np.diag(known.var(axis=0) + 1e-9)
        return np.asarray(new @ np.linalg.solve(normal, known.T @ train.targets))
    wanted, independent = wanted_of(train.schema, train.targets)
    nets = new @ logistic_weights(
        known, wanted, independent, penalties_for(known, len(known), True)
    )
    return np.asarray(nets >= 0 if independent else nets.argmax(axis=1)[:, None], float)
