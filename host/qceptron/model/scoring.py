"""How good predictions are, and how sure that is."""

import math
from dataclasses import replace

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.copies import originals
from qceptron.data.dataset import Dataset, Verdict
from qceptron.data.phrases import listed, listed_names, quoted
from qceptron.model.scores import Interval, Score, finite
from qceptron.model.unscored import Unscored
from qceptron_core import UNSURE

_NORMAL_95 = 1.96
_NOTHING = Unscored()
_SPELLS = 12
# Chance can give this much for any number of rows, so less is not worth loading scipy for.
_LEAST_LASTING = 2.8


def score(
    data: Dataset,
    predicted: Floats,
    unseen: bool | None = None,
    rounded: Floats | None = None,
    unscored: Unscored = _NOTHING,
) -> Score | None:
    """Both kinds of answer are shaped like the targets. Rows with no target are left out."""

    def of(rows: Flags) -> Score:
        part = data if rows.all() else data.take(rows)
        whole = None if rounded is None else _score(part, rounded[rows], unseen)
        return replace(_score(part, predicted[rows], unseen), whole_answers=whole)

    known = data.labelled
    sound = known & ~data.marked(Verdict.GLITCH)
    if not known.any():
        return None
    result = of(known)
    if 0 < sound.sum() < known.sum():
        result = replace(of(sound), with_glitches=result)
    if not unscored.names:
        return result
    return replace(result, unscored=unscored.names).warned(
        f"Could not score {unscored}. A gate counts that {unscored.share:.1%} as missed.",
        f"with {listed(unscored.names)} counted as missed",
        min(result.value or 0, (result.value or 0) * (1 - unscored.share)),
    )


def _score(data: Dataset, predicted: Floats, unseen: bool | None) -> Score:
    # Rows of one recording, and copies of one row, are right or wrong together: they count once.
    keys = data.groups
    if keys is None:
        keys = originals(data) // _memory_of_errors(data, predicted)
    units = np.unique(keys, return_inverse=True)[1]
    result = (_of_classes if data.schema.classes else _of_values)(data, predicted, units)
    recordings = None if data.groups is None else int(units.max()) + 1
    result = replace(result, unseen=unseen, recordings=recordings)
    if unseen is False:  # a score on training rows estimates nothing
        return replace(
            result, interval=None, recall_intervals={}, coverage_interval=None, rmse_interval=None
        )
    if result.interval and result.interval[0] <= result.baseline < 1 and not result.warnings:
        few = "recordings" if recordings else "rows"
        doubt = f"On so few {few}, the model may be no better than a constant answer."
        return replace(result, warnings=(doubt,))
    return result


def _memory_of_errors(data: Dataset, predicted: Floats) -> int:
    """For how many rows an error lasts. In a log, those rows are right or wrong together too."""
    assert data.targets is not None
    size = len(data) // _SPELLS
    if size < 2:
        return 1
    with np.errstate(all="ignore"):
        errors = np.nan_to_num((predicted - data.targets)[:, 0], posinf=0, neginf=0)
        if data.schema.classes:
            labels, errors = data.targets[:, 0].astype(np.int64), 1.0 * (errors != 0)
            errors -= (np.bincount(labels, errors) / np.bincount(labels))[labels]
        # Means of independent errors would vary `size` times less than the errors do.
        means = errors[: size * _SPELLS].reshape(_SPELLS, size).mean(axis=1)
        length = size * means.var(ddof=1) / errors.var()
    if not _LEAST_LASTING < length < np.inf:
        return 1
    from scipy.special import fdtri

    return round(length) if length > fdtri(_SPELLS - 1, len(data), 0.999) else 1


def _of_classes(data: Dataset, predicted: Floats, units: Ints) -> Score:
    assert data.targets is not None
    sure, right = predicted != UNSURE, predicted == data.targets
    recall: dict[str, float | None] = {}
    baselines, warnings, intervals = [], [], {}
    for at, classes in enumerate(data.schema.classes):
        truth = data.targets[:, at].astype(np.int64)
        counts, found, answered = (
            np.bincount(truth[rows], minlength=len(classes))
            for rows in (slice(None), right[:, at], sure[:, at])
        )
        prefix = f"{data.schema.targets[at]}:" * (len(data.schema.targets) > 1)
        for label, name in enumerate(classes):
            share = float(found[label] / counts[label]) if counts[label] else None
            recall[prefix + name] = share
            intervals[prefix + name] = _wilson(share, units[truth == label])
        baselines.append(counts.max() / len(truth))
        # Where the rows hold one class, no model could beat guessing it.
        if np.count_nonzero(counts) > 1 and found.sum() <= answered.max():
            commonest = quoted(prefix + classes[int(answered.argmax())])
            warnings.append(f"The model is no better than always guessing {commonest}.")
    never = [name for name, share in recall.items() if share == 0]
    if never and len(recall) == 1:
        warnings.append("Every row is novel, though these rows were taken to be healthy.")
    elif never:
        warnings.append(f"The model never finds class {listed_names(never)}.")
    accuracy = float(right[sure].mean()) if sure.any() else None
    return Score(
        "accuracy",
        accuracy,
        len(data),
        float(np.mean(baselines)),
        _wilson(accuracy, units[sure.any(axis=1)]),
        warnings=tuple(warnings),
        coverage=float(sure.mean()),
        recall=recall,
        recall_intervals=intervals,
        coverage_interval=_wilson(float(sure.mean()), units),
    )


def _wilson(share: float | None, units: Ints) -> Interval | None:
    if share is None:
        return None
    added = _NORMAL_95**2 / len(np.unique(units))
    reach = math.sqrt(added * (share * (1 - share) + added / 4))
    low, high = ((share + added / 2 + sign * reach) / (1 + added) for sign in (-1, 1))
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def _of_values(data: Dataset, predicted: Floats, units: Ints) -> Score:
    assert data.targets is not None
    truth = data.targets
    with np.errstate(all="ignore"):
        squares, spreads = (predicted - truth) ** 2, (truth - truth.mean(axis=0)) ** 2
        variances = np.where(np.ptp(truth, axis=0) > 0, spreads.mean(axis=0), np.nan)
        unexplained = squares.mean(axis=0) / variances
        # How much each row moves the logarithm of the unexplained share: the delta method.
        pulls = ((squares - unexplained * spreads) / variances).mean(axis=1) / unexplained.mean()
        left = float(unexplained.mean())
        span = _around(left, np.bincount(units, pulls) / len(truth), 4 * max(1 - left, 0.25))
        worst = squares[:, (at := squares.mean(axis=0).argmax())]
        errors = _around(worst.mean(), np.bincount(units, worst / worst.mean() - 1) / len(truth), 2)
    weak = [name for name, its in zip(data.schema.targets, unexplained, strict=True) if its >= 1]
    warning = f"The model is no better than always guessing the mean of {listed_names(weak)}."
    return Score(
        "r2",
        finite(1 - unexplained.mean()),
        len(data),
        0.0,
        span and (1 - span[1], 1 - span[0]),
        warnings=(warning,) * bool(weak),
        rmse=finite(np.sqrt(worst.mean())),
        target=data.with_unit(data.schema.targets[at], quoted),
        rmse_interval=errors and (math.sqrt(errors[0]), math.sqrt(errors[1])),
        max_error=finite(np.abs(predicted - truth).max()),
    )


def _around(value: float, pulls: Floats, least: float) -> Interval | None:
    """For a value whose logarithm each unit moves by its pull.

    A few units understate their own scatter, so its variance is at least that of normal errors.
    """
    from scipy.special import stdtrit

    if len(pulls) < 2:
        return None
    error = max(pulls.std(ddof=1) * math.sqrt(len(pulls)), math.sqrt(least / len(pulls)))
    factor = np.exp(stdtrit(len(pulls) - 1, 0.975) * error)
    low, high = finite(value / factor), finite(value * factor)
    return None if low is None or high is None else (low, high)
