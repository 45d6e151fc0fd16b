"""`train`: learning on the host, with the integer arithmetic that a board would use."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from qceptron.array_types import Floats
from qceptron.data.folders import input_files
from qceptron.learning.blends import fill_memory
from qceptron.learning.drifting import with_drift
from qceptron.learning.finishing import finish
from qceptron.learning.going_on import with_kept
from qceptron.learning.keywords import Data, TrainKeywords, spelled_out
from qceptron.learning.options import sort_keywords
from qceptron.learning.plan import Plan, make_plan, source_of
from qceptron.learning.profiling import blur_means, fill_profile
from qceptron.learning.reported import reported
from qceptron.learning.stepping import Stepping, speed_notes
from qceptron.model import inference
from qceptron.model.files import check_model_output, load_model, save_model
from qceptron.model.gates import Gates
from qceptron.model.judging import watch, with_alarms
from qceptron.model.novelty import as_answers
from qceptron.model.refining import reading_finely
from qceptron.model.scores import Score
from qceptron.model.view import columns_of, deciding_weights, rows_of, weights_json
from qceptron.output_files import MODEL, REPORT, PathLike, check_outputs
from qceptron_core import Perceptron

# Called with the steps done and their total.
Progress = Callable[[int, int], None]

_BATCH_STEPS = 1000
_SAMPLED_ROWS = 500
_DIVERGED = "Training diverged: the model fits its own rows worse than no model. Lower --rate."


@dataclass(frozen=True)
class Training:
    """What `train` returns.

    Attributes:
        model: the trained Perceptron.
        score: its Score on the held-out rows.
        failures: a sentence for each gate that the score missed.
    """

    model: Perceptron
    plan: Plan = field(repr=False)
    score: Score
    failures: tuple[str, ...] = ()
    # The keywords that `train` was called with, but for its report and its callback.
    request: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def passed(self) -> bool:
        """Whether the score met `min_score` and `max_error`."""
        return not self.failures

    @property
    def notes(self) -> tuple[str, ...]:
        """The choices that were made, such as the target and the rows to hold out."""
        return self.plan.notes + speed_notes(self.model, self.plan.steps)

    @property
    def scored_clipped(self) -> dict[str, int]:
        """For each feature that has any, how many of its values clip in the unseen rows."""
        if self.plan.test is None:
            return {}
        return inference.clipped_inputs(self.model, rows_of(self.model, self.plan.scored))

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints, as a dictionary."""
        return self.plan.facts() | {
            "passed": self.passed,
            "failures": list(self.failures),
            "score": self.score.to_json(),
            "clipped": self.model.clipped,
            "scored_clipped": sum(self.scored_clipped.values()),
            "saturated": self.model.saturated,
            **self.plan.alarms_json(),
            **weights_json(deciding_weights(self.model)),
        }


@spelled_out
def train(
    data: Data,
    y: ArrayLike | None = None,
    *,
    output: PathLike | None = None,
    report: PathLike | None = None,
    min_score: float | None = None,
    max_error: float | None = None,
    progress: Progress | None = None,
    **options: Unpack[TrainKeywords],
) -> Training:
    """Train a model on this computer, in the same integer arithmetic as a board.

    Args:
        data: a file, a folder or a list of those; a DataFrame; or an array with a row per sample.
        y: the targets, if `data` does not hold them.
        output: a file to save the model in.
        report: an HTML file to write, with pictures of the model and its data.
        min_score: the least accuracy or R2 that passes.
        max_error: the largest error that passes, in the target's units.
        progress: called with the steps done and their total.
        options: those of `qceptron train`, such as `target`, `epochs`, `hidden` or `window`.

    Returns:
        A Training, with the `model` and its `score`. A missed gate makes `passed` false.

    Raises:
        InputError: the data, an option or the output file cannot be used.
    """
    selection, chosen = sort_keywords(options)
    inputs = [*input_files(data, chosen.test), chosen.model]
    check_outputs([(output, MODEL), (report, REPORT)], inputs)
    check_model_output(output)
    plan = make_plan(source_of(data, y), selection, chosen)
    gates = Gates(min_score, max_error)
    gates.check_usable(plan.scored)
    run_plan(plan, progress)
    finish(plan)
    result = score_trained(plan)
    if output is not None:
        save_model(plan.model, output)
    request = {**options, **vars(gates), "output": output}
    return reported(
        Training(plan.model, plan, result, tuple(gates.missed(result)), request), report
    )


def run_plan(plan: Plan, progress: Progress | None = None) -> None:
    """Train the plan's model in place."""
    model, done = plan.model, 0
    with reading_finely(model, plan.train):
        stepping = Stepping(model, rows_of(model, plan.train), plan.steps)
        for batch in plan.batches(_BATCH_STEPS):
            stepping.learn(batch)
            done += len(batch)
            if progress:
                progress(done, plan.steps)
    equip(plan)


def equip(plan: Plan) -> None:
    """Give a trained classifier what it needs in the field."""
    fill_profile(plan)
    fill_memory(plan)


def without_readings(plan: Plan) -> Perceptron:
    """A copy of a model that was taught its rows, which no longer holds them."""
    copy = replace(plan, model=load_model(plan.model))
    blur_means(copy)
    fill_memory(copy)
    return copy.model


def score_trained(plan: Plan, predicted: Floats | None = None) -> Score:
    """The score of the plan's model, or of these predictions of it for the scored rows."""
    model = plan.model
    if len(model.classes) == 1:
        found = watch(model, plan.scored)
        result = plan.score(as_answers(plan.scored, found.novelty))
        result = with_alarms(result, model, found, plan.scored)
    else:
        if predicted is None:
            predicted = inference.predict_data(model, plan.scored)[0]
        result = plan.score(predicted, inference.whole_answers(model, plan.scored))
    result = with_drift(result, model, plan.scored, plan.drift())
    if plan.saved:
        result = with_kept(result, Perceptron.from_bytes(plan.saved), model, plan.given_rows)
    if _has_diverged(plan):
        return replace(result, warnings=(_DIVERGED, *result.warnings))
    for advise in plan.advisers if len(model.classes) != 1 else ():
        if advice := advise(result):
            result = result.warned(advice)
    return result


def _has_diverged(plan: Plan) -> bool:
    """Whether a regression's error is well above that of weights that are all zero."""
    model, count = plan.model, len(plan.train)
    rows = plan.train.take(np.arange(0, count, 1 + count // _SAMPLED_ROWS))
    if model.classes or rows.targets is None:
        return False
    at_zero = columns_of(model)[len(model.features) :].unscale(np.zeros(len(model.targets)))
    errors, untrained = (
        np.mean((answers - rows.targets) ** 2, axis=0)
        for answers in (inference.predict_data(model, rows)[0], at_zero)
    )
    return bool(((errors > 1.5 * untrained) & (np.ptp(rows.targets, axis=0) > 0)).any())
