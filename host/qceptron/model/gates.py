"""`--min-score` and `--max-error`."""

import math
from dataclasses import dataclass

from qceptron.data.dataset import Dataset
from qceptron.data.phrases import counted
from qceptron.errors import InputError
from qceptron.model.scores import Score, figure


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
        """Rows that were only guessed to be glitches must pass too."""
        if (missed := self._missed(result)) or not (result and result.with_glitches):
            return missed
        glitches = counted(result.with_glitches.rows - result.rows, "row")
        return [
            f"with the {glitches} taken for glitches, {failure}: delete the glitches, or name "
            "their values with --missing"
            for failure in self._missed(result.with_glitches)
        ]

    def _missed(self, result: Score | None) -> list[str]:
        value, error = (result.value, result.max_error) if result else (None, None)
        missed = []
        if self.min_score is not None and (value is None or value < self.min_score):
            missed.append(f"the score is {figure(value, 6)}, below --min-score {self.min_score:g}")
        if self.max_error is not None and (error is None or error > self.max_error):
            missed.append(
                f"the largest error is {figure(error, 6)}, over --max-error {self.max_error:g}"
            )
        return missed
