"""How good predictions are, and whether they pass the user's gates."""

import math
from dataclasses import dataclass

import numpy as np

from qceptron.data.dataset import Dataset, Floats
from qceptron.errors import InputError
from qceptron_core import UNSURE


@dataclass(frozen=True)
class Score:
    """Several targets give the mean of their scores, and the worst of their errors."""

    metric: str
    # None where it has no meaning: no answer was sure, or the true values do not vary.
    value: float | None
    # Classes: the share of answers that were sure. Accuracy counts only those.
    coverage: float | None = None
    # Regression, in the target's units.
    rmse: float | None = None
    max_error: float | None = None

    def __str__(self) -> str:
        return score_text(self.metric, self.value)

    def extras(self) -> dict[str, float | None]:
        if self.metric == "accuracy":
            return {"coverage": self.coverage}
        return {"rmse": self.rmse, "max_error": self.max_error}


def score(data: Dataset, predicted: Floats) -> Score | None:
    """`predicted` is shaped like the targets. Rows with no target are left out."""
    if data.targets is None:
        return None
    known = ~np.isnan(data.targets).any(axis=1)
    if not known.any():
        return None
    truth, predicted = data.targets[known], predicted[known]
    if data.schema.classes:
        sure = predicted != UNSURE
        accuracy = float(np.mean(predicted[sure] == truth[sure])) if sure.any() else None
        return Score("accuracy", accuracy, coverage=float(sure.mean()))
    with np.errstate(all="ignore"):
        squares = np.mean((predicted - truth) ** 2, axis=0)
        explained = np.where(np.ptp(truth, axis=0) > 0, 1 - squares / truth.var(axis=0), np.nan)
        return Score(
            "r2",
            finite(explained.mean()),
            rmse=finite(np.sqrt(squares.max())),
            max_error=finite(np.abs(predicted - truth).max()),
        )


def score_text(metric: str, value: float | None) -> str:
    if value is None:
        return "undefined"
    return f"{value:.1%}" if metric == "accuracy" else f"{value:.4f}"


def finite(value: float) -> float | None:
    """JSON has no NaN."""
    return float(value) if math.isfinite(value) else None


@dataclass(frozen=True)
class Gates:
    min_score: float | None = None
    max_error: float | None = None

    def check_usable(self, data: Dataset) -> None:
        """A gate that could not fail must not pass in silence."""
        if self.min_score is not None and not -math.inf < self.min_score <= 1:
            raise InputError("--min-score is an accuracy or an R2, so at most 1 (0.95 for 95%)")
        if self.max_error is not None and not 0 <= self.max_error < math.inf:
            raise InputError("--max-error must be a number, 0 or more")
        if self.max_error is not None and data.schema.classes:
            raise InputError("--max-error is for regression; for classes use --min-score")
        if self != Gates() and data.targets is None:
            raise InputError(f"{data.source} has no target column, so there is no score to gate")

    def missed(self, result: Score | None) -> list[str]:
        value, error = (result.value, result.max_error) if result else (None, None)
        missed = []
        if self.min_score is not None and (value is None or value < self.min_score):
            missed.append(f"the score is {_shown(value)}, below --min-score {self.min_score:g}")
        if self.max_error is not None and (error is None or error > self.max_error):
            missed.append(
                f"the largest error is {_shown(error)}, over --max-error {self.max_error:g}"
            )
        return missed


def _shown(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.6g}"
