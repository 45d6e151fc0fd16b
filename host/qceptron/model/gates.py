"""`--min-score` and `--max-error`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from qceptron.data.option import HUGE, Checked, Heading, option
from qceptron.data.phrases import counted
from qceptron.errors import InputError
from qceptron.model.scores import Score, figure

if TYPE_CHECKING:
    from qceptron.data.dataset import Dataset

_gate = partial(option, Heading.SCORE, commands="compare train predict")


@dataclass(frozen=True)
class Gates(Checked):
    min_score: float | None = _gate(
        "S", "Exit 1 if the accuracy or R2 is below this. 0.95 means 95%.", (-HUGE, 1)
    )
    max_error: float | None = _gate(
        "E", "Exit 1 if any error is above this, in the target's units.", (0, HUGE)
    )

    def check_usable(self, data: "Dataset") -> None:
        """A gate that could not fail must not pass in silence."""
        if self.max_error is not None and data.schema.classes:
            raise InputError("--max-error is for regression; for classes use --min-score")
        if self != Gates() and data.targets is None:
            raise InputError(f"{data.source} has no target column, so there is no score to gate")

    def missed(self, result: Score | None) -> list[str]:
        """The score must hold on all its terms, such as with the rows taken for glitches."""
        if (missed := self._missed(result)) or not result:
            return missed
        if whole := result.with_glitches:
            glitches = counted(whole.rows - result.rows, "row")
            cure = "delete the glitches, or name their values with --missing"
            for failure in self._missed(whole):
                missed.append(f"with the {glitches} taken for glitches, {failure}: {cure}")
        for terms, value in result.also_gated.items():
            other = replace(result, value=value, max_error=None)
            missed += [f"{terms}, {failure}" for failure in self._missed(other)]
        return missed

    def _missed(self, result: Score | None) -> list[str]:
        value, error = (result.value, result.max_error) if result else (None, None)
        missed, what = [], "the largest error"
        whole = result and result.whole_answers and result.whole_answers.max_error
        if whole and error is not None and whole > error:
            error, what = whole, "the largest error of model.predict's whole numbers"
        if self.min_score is not None and (value is None or value < self.min_score):
            missed.append(f"the score is {figure(value, 6)}, below --min-score {self.min_score:g}")
        if self.max_error is not None and (error is None or error > self.max_error):
            missed.append(f"{what} is {figure(error, 6)}, over --max-error {self.max_error:g}")
        return missed
