"""How good predictions are, and how sure that is."""

import math
from dataclasses import replace

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.copies import originals
from qceptron.data.dataset import Dataset, Verdict
from qceptron.data.phrases import listed_names, quoted
from qceptron.model.scores import Score, finite
from qceptron_core import UNSURE

_NORMAL_95 = 1.96


def score(
    data: Dataset, predicted: Floats, unseen: bool | None = None, rounded: Floats | None = None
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
    if not sound.any() or sound.sum() == known.sum():
        return of(known)
    return replace(of(sound), with_glitches=of(known))


def _score(data: Dataset, predicted: Floats, unseen: bool | None) -> Score:
    # Rows of one recording, and copies of one row, are right or wrong together: they count once.
    keys = originals(data) if data.groups is None else data.groups
    units = np.unique(keys, return_inverse=True)[1]
    result = (_of_classes if data.schema.classes else _of_values)(data, predicted, units)
    recordings = None if data.groups is None else int(units.max()) + 1
    result = replace(result, unseen=unseen, recordings=recordings)
    if unseen is False:  # a score on training rows estimates nothing
        return replace(result, interval=None)
    if result.interval and result.interval[0] <= result.baseline < 1 and not result.warnings:
        few = "recordings" if recordings else "rows"
        doubt = f"On so few {few}, the model may be no better than a constant answer."
        return replace(result, warnings=(doubt,))
    return result


def _of_classes(data: Dataset, predicted: Floats, units: Ints) -> Score:
    assert data.targets is not None
    sure, right = predicted != UNSURE, predicted == data.targets
    recall: dict[str, float | None] = {}
    baselines, warnings = [], []
    for at, classes in enumerate(data.schema.classes):
        truth = data.targets[:, at].astype(np.int64)
        counts, found, answered = (
            np.bincount(truth[rows], minlength=len(classes))
            for rows in (slice(None), right[:, at], sure[:, at])
        )
        prefix = f"{data.schema.targets[at]}:" * (len(data.schema.targets) > 1)
        for name, hits, count in zip(classes, found.tolist(), counts.tolist(), strict=True):
            recall[prefix + name] = hits / count if count else None
        baselines.append(counts.max() / len(truth))
        # Where the rows hold one class, no model could beat guessing it.
        if np.count_nonzero(counts) > 1 and found.sum() <= answered.max():
            commonest = quoted(prefix + classes[int(answered.argmax())])
            warnings.append(f"The model is no better than always guessing {commonest}.")
    if never := [name for name, share in recall.items() if share == 0]:
        warnings.append(f"The model never finds class {listed_names(never)}.")
    accuracy = float(right[sure].mean()) if sure.any() else None
    return Score(
        "accuracy",
        accuracy,
        len(data),
        float(np.mean(baselines)),
        None if accuracy is None else _wilson(accuracy, len(np.unique(units[sure.any(axis=1)]))),
        warnings=tuple(warnings),
        coverage=float(sure.mean()),
        recall=recall,
    )


def _wilson(share: float, count: int) -> tuple[float, float]:
    added = _NORMAL_95**2 / count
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
        interval = _r2_interval(float(unexplained.mean()), np.bincount(units, pulls) / len(truth))
    weak = [name for name, left in zip(data.schema.targets, unexplained, strict=True) if left >= 1]
    warning = f"The model is no better than always guessing the mean of {listed_names(weak)}."
    return Score(
        "r2",
        finite(1 - unexplained.mean()),
        len(data),
        0.0,
        interval,
        warnings=(warning,) * bool(weak),
        rmse=finite(np.sqrt(squares.mean(axis=0).max())),
        max_error=finite(np.abs(predicted - truth).max()),
    )


def _r2_interval(unexplained: float, pulls: Floats) -> tuple[float, float] | None:
    from scipy.special import stdtrit

    if len(pulls) < 2:
        return None
    # A few rows understate their own scatter, so it is at least what normal errors would have.
    least = 2 * math.sqrt(max(1 - unexplained, 0.25) / len(pulls))
    error = max(pulls.std(ddof=1) * math.sqrt(len(pulls)), least)
    factor = np.exp(stdtrit(len(pulls) - 1, 0.975) * error)
    low, high = finite(1 - unexplained * factor), finite(1 - unexplained / factor)
    return None if low is None or high is None else (low, high)
