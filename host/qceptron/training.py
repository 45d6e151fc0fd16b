"""`train`: learning on the host, with the integer arithmetic that a board would use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from qceptron import inference
from qceptron.memory import fill_memory
from qceptron.model_files import check_model_output, save_model
from qceptron.options import sort_keywords
from qceptron.output_files import PathLike, check_outputs
from qceptron.plan import Plan, make_plan, source_of
from qceptron.scoring import Gates, Score, score
from qceptron.view import deciding_weights, rows_of
from qceptron_core import Perceptron

# Called with the steps done and their total.
Progress = Callable[[int, int], None]

_BATCH_STEPS = 1000


@dataclass(frozen=True)
class Training:
    model: Perceptron
    plan: Plan
    score: Score
    # Why the run fails its gates; empty if it passes.
    failures: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_json(self) -> dict[str, Any]:
        weights = deciding_weights(self.model)
        return self.plan.facts() | {
            "passed": self.passed,
            "failures": list(self.failures),
            "score": {"metric": self.score.metric, "fixed": self.score.value} | self.score.extras(),
            "clipped": self.model.clipped,
            "saturated": self.model.saturated,
            "weights": weights[:, 1:].tolist(),
            "biases": weights[:, 0].tolist(),
        }


def train(
    data: Any,
    y: Any = None,
    *,
    output: PathLike | None = None,
    min_score: float | None = None,
    max_error: float | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Training:
    """Train on a file, a DataFrame or arrays `X, y`. The keywords are the CLI's options."""
    selection, chosen = sort_keywords(options)
    check_outputs([output], [data, chosen.test, chosen.model])
    check_model_output(output)
    plan = make_plan(source_of(data, y), selection, chosen)
    gates = Gates(min_score, max_error)
    gates.check_usable(plan.scored)
    result = run_plan(plan, progress)
    if output is not None:
        save_model(plan.model, output)
    return Training(plan.model, plan, result, tuple(gates.missed(result)))


def run_plan(plan: Plan, progress: Progress | None = None) -> Score:
    """Train the plan's model in place, and score it."""
    rows, done = rows_of(plan.model, plan.train), 0
    for batch in plan.batches(_BATCH_STEPS):
        inference.learn_rows(plan.model, rows[batch])
        done += len(batch)
        if progress:
            progress(done, plan.steps)
    fill_memory(plan, rows)
    scored = rows_of(plan.model, plan.scored, labelled=False)
    result = score(plan.scored, inference.predict_rows(plan.model, scored)[0])
    assert result is not None
    return result
