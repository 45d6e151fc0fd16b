"""`--window auto`: picks a length by cross-validation of a float model on the training rows."""

from dataclasses import dataclass, replace

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.errors import InputError
from qceptron.learning.convergence import logistic_weights, penalties_for
from qceptron.learning.holdout import recordings_by_class
from qceptron.learning.new_framing import framing_for, least_deviations
from qceptron.learning.options import Options
from qceptron.model.framing import Framing
from qceptron.model.windowing import stream_of, stretch_lengths, why_short
from qceptron_core.signals.band_tables import most_bands

_LENGTHS = (16, 32, 64, 128, 256, 512, 1024)
_FOLDS = 4
# A longer window averages more noise away, which pays once the conditions change.
NEAR_EQUAL = 0.02
# Of all axes together: 12 KB of a board's RAM.
_MOST_READINGS = 3072
_LEAST_USED = 0.75
_FEWEST_SAMPLES = 4
_MOST_SAMPLES = 3000
# It takes about this many to tell how much a healthy machine varies.
_NORMAL_SAMPLES = 40
_CLIP_DEVIATIONS = 8


@dataclass(frozen=True)
class Choice:
    length: int
    # For each length tried: the mean share found of each class, or R2.
    scores: dict[int, float]


def choose_length(raw: Dataset, options: Options, held: Dataset | None = None) -> Choice:
    """Of the `held` rows only the length counts: a window that they cannot fill has no score."""
    longest = max(64, _MOST_READINGS // len(raw.schema.features))
    if held:
        longest = min(longest, stretch_lengths(held, framing_for(raw, 2, Options())).max())
    lengths = [n for n in _LENGTHS if (options.bands or 0) <= most_bands(n)]
    lengths = [length for length in lengths if length <= longest] or lengths[:1]
    if raw.schema.task_name == "novelty" and lengths:  # there are no classes to score a length by
        framings = (framing_for(raw, length, options) for length in lengths)
        enough = [f.length for f in framings if len(stream_of(raw, f).samples) >= _NORMAL_SAMPLES]
        return Choice(max(enough, default=lengths[0]), {})
    tried = {length: validated(raw, framing_for(raw, length, options)) for length in lengths}
    scores = {length: score for length, score in tried.items() if score is not None}
    if not scores:
        cure = why_short(raw, _LENGTHS[0]) or "Record for longer, or give a length with --window N."
        raise InputError(
            f"{raw.source} has too few readings in a row to try windows of {_LENGTHS[0]} or more "
            f"on every class. {cure}"
        )
    best = max(scores.values())
    return Choice(max(length for length in scores if scores[length] >= best - NEAR_EQUAL), scores)


def _folds(raw: Dataset) -> Ints:
    """Each row's fold: whole recordings in turn, or consecutive blocks where a class has one."""
    folds, turn = np.empty(len(raw), np.int64), 0
    for recordings in recordings_by_class(raw):
        for part in recordings if len(recordings) > 1 else np.array_split(recordings[0], _FOLDS):
            folds[part] = turn % _FOLDS
            turn += 1
    return folds


def validated(raw: Dataset, framing: Framing) -> float | None:
    """A float model's score, or None if the length leaves too few samples to judge it by."""
    folds = _folds(raw)
    # A gap wherever the fold changes keeps each window within one fold.
    raw = replace(raw, beats=raw.beats + np.cumsum(np.r_[0, np.diff(folds) != 0]))
    lengths = stretch_lengths(raw, framing)
    if lengths[lengths >= framing.length].sum() < _LEAST_USED * len(raw):
        return None
    # A long log needs no more than this to rank the lengths.
    stream = stream_of(raw, replace(framing, hop=max(framing.hop, len(raw) // _MOST_SAMPLES)))
    samples, folds = stream.samples, folds[stream.ends]
    assert raw.targets is not None and samples.targets is not None
    kinds = [np.ones(len(samples), np.bool_)]
    if raw.schema.classes:
        kinds = [samples.targets[:, 0] == label for label in np.unique(raw.targets[:, 0])]
    if any(rows.sum() < _FEWEST_SAMPLES or np.ptp(folds[rows]) == 0 for rows in kinds):
        return None
    answers = np.empty_like(samples.targets)
    for fold in np.unique(folds):
        answers[folds == fold] = _answers(
            samples.take(folds != fold), samples.values[folds == fold], framing.bands or 0
        )
    if raw.schema.classes:
        return float(np.mean([np.mean((answers == samples.targets)[rows]) for rows in kinds]))
    errors, variances = np.mean((answers - samples.targets) ** 2, axis=0), samples.targets.var(0)
    return float(1 - np.mean(errors / np.where(variances > 0, variances, np.inf)))


def _answers(train: Dataset, values: Floats, bands: int) -> Floats:
    """Those of logistic or ridge regression, on features that are scaled as in training."""
    assert train.targets is not None
    centre, deviation = train.values.mean(axis=0), train.values.std(axis=0)
    if train.schema.classes:
        deviation = np.maximum(deviation, least_deviations(train.values, bands))
    scaled = ((x - centre) / np.where(deviation, deviation, np.inf) for x in (train.values, values))
    known, new = (
        np.c_[np.ones(len(x)), x.clip(-_CLIP_DEVIATIONS, _CLIP_DEVIATIONS)] for x in scaled
    )
    if not train.schema.classes:
        normal = known.T @ known + np.diag(known.var(axis=0) + 1e-9)
        return np.asarray(new @ np.linalg.solve(normal, known.T @ train.targets))
    outputs, penalties = len(train.schema.outputs), penalties_for(known, len(known), True)
    if outputs == train.targets.shape[1]:
        return np.asarray(new @ logistic_weights(known, train.targets, True, penalties) >= 0, float)
    wanted = (train.targets == np.arange(outputs)) * 1.0
    nets = new @ logistic_weights(known, wanted, False, penalties)
    return np.asarray(nets.argmax(axis=1)[:, None], float)
