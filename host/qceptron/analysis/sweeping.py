"""`sweep`: train at many word lengths, and find the narrowest that keeps the float score."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from qceptron.data.load import Source
from qceptron.errors import InputError
from qceptron.learning.new_model import design
from qceptron.learning.options import flag, sort_keywords
from qceptron.learning.plan import Plan, plan_for
from qceptron.learning.stepping import Stepping, speed_notes
from qceptron.learning.training import Progress, score_trained
from qceptron.learning.vetting import training_rows
from qceptron.model.scores import Score
from qceptron.model.view import rows_of, words_of
from qceptron.reference.audit import Audit
from qceptron.reference.blueprint import blueprint_of
from qceptron.reference.float_model import FloatModel
from qceptron.reference.forward import Calls
from qceptron.reference.real_terms import terms_of

INPUT_BITS = {"classify": (3, 4, 6, 8, 12), "regress": (4, 6, 8, 10, 14)}
WEIGHT_BITS = (6, 8, 12, 16, 30)
# A format's steps times the model's words, above which training and then the grid are cut short.
_WORDS_A_FORMAT = 2_500_000
_BATCH_WORDS = 100_000


@dataclass(frozen=True)
class Trial:
    """One number format that `sweep` tried.

    Attributes:
        input_bits, input_frac, weight_bits, weight_frac: the format.
        score, coverage: its accuracy or R2, and the share of its answers that were sure.
        within_tolerance: whether both are near enough to the float model's.
        clipped, saturated, lost_updates: counts over the training steps.
        refusal: why no model could be built in this format, or None.
    """

    input_bits: int
    weight_bits: int
    input_frac: int | None = None
    weight_frac: int | None = None
    score: float | None = None
    coverage: float | None = None
    within_tolerance: bool = False
    clipped: int = 0
    saturated: int = 0
    lost_updates: int = 0
    refusal: str | None = None


@dataclass(frozen=True)
class Sweep:
    """What `sweep` returns.

    Attributes:
        trials: a Trial for each format.
        scores: the whole Score of each Trial that could be built.
        float_score: the float model's Score.
        tolerance: how much of it a format may lose.
    """

    # At the default format.
    plan: Plan = field(repr=False)
    float_score: Score
    tolerance: float
    trials: tuple[Trial, ...]
    # Training was cut short of `train`'s default, which must then be told the number of epochs.
    shortened: bool
    scores: dict[Trial, Score]
    # The keywords that `sweep` was called with, but for its callback.
    request: dict[str, Any]

    @property
    def narrowest(self) -> Trial | None:
        """The Trial within the tolerance whose two word lengths have the least sum, or None."""
        return min(
            (trial for trial in self.trials if trial.within_tolerance),
            key=lambda trial: (trial.input_bits + trial.weight_bits, -(trial.score or 0)),
            default=None,
        )

    @property
    def score(self) -> Score | None:
        """The Score of the narrowest format, or None."""
        return self.scores[self.narrowest] if self.narrowest else None

    @property
    def notes(self) -> tuple[str, ...]:
        """The choices that were made. They name no number format, as each Trial has its own."""
        return tuple(re.sub(r"; \d+-bit inputs, \d+-bit weights", "", n) for n in self.plan.notes)

    @property
    def keywords(self) -> dict[str, Any]:
        """The keywords to give `train`, beside the sweep's own, for the narrowest format."""
        if (best := self.narrowest) is None:
            return {}
        epochs = {"epochs": self.plan.epochs} if self.shortened else {}
        return {"input_bits": best.input_bits, "weight_bits": best.weight_bits} | epochs

    @property
    def options(self) -> str:
        """`keywords` as they are typed on the command line."""
        return " ".join(f"{flag(name)} {value}" for name, value in self.keywords.items())

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints, as a dictionary."""
        best = self.narrowest
        scores = {"metric": self.float_score.metric, "fixed": None, "float": self.float_score.value}
        return self.plan.facts() | {
            "score": scores | (self.score.to_json() if self.score else {}),
            "notes": list(self.notes),
            "tolerance": self.tolerance,
            "formats": [asdict(trial) for trial in self.trials],
            "narrowest": best and asdict(best),
            "options": self.options or None,
        }


def sweep_source(
    source: Source,
    options: dict[str, Any],
    input_bits: int | Sequence[int] | None,
    weight_bits: int | Sequence[int] | None,
    tolerance: float,
    progress: Progress | None,
) -> Sweep:
    selection, chosen = sort_keywords(options, "sweep")
    if not 0 <= tolerance < 1:
        raise InputError("--tolerance is an accuracy or an R2, from 0 up to 1 (0.01 for a point)")
    rows = training_rows(source, selection, chosen)
    plan = plan_for(rows, selection, chosen)
    affordable = max(2, _WORDS_A_FORMAT // (len(plan.train) * len(plan.model.words)))
    if shortened := chosen.epochs is None and affordable < plan.epochs:
        note = f"Cut training from {plan.epochs} to {affordable} epochs to be quick; see --epochs."
        plan = plan_for(rows, selection, replace(chosen, epochs=affordable))
        plan = replace(plan, notes=(*plan.notes, note))
    stride = 2 if plan.steps * len(plan.model.words) > _WORDS_A_FORMAT else 1
    if stride > 1 and (input_bits is None or weight_bits is None):
        note = "Trying fewer word lengths to be quick; see --input-bits and --weight-bits."
        plan = replace(plan, notes=(*plan.notes, note))
    lengths = product(
        _lengths(input_bits, INPUT_BITS[rows.schema.task][::stride]),
        _lengths(weight_bits, WEIGHT_BITS[::stride]),
    )
    formats = [replace(plan.options, input_bits=each[0], weight_bits=each[1]) for each in lengths]
    plan = replace(plan, notes=plan.notes + speed_notes(plan.model, len(formats) * plan.steps))
    baseline = _float_score(plan)
    if baseline.value is None:
        raise InputError(
            "the float model has no score to keep: the scored targets do not vary, every answer is "
            "unsure, or training diverged. See --holdout, --reject and --rate"
        )
    trials, scores = [], {}
    for each in formats:
        trial, found = _trial(replace(plan, options=each), baseline, tolerance, len(formats))
        if found:
            scores[trial] = found
        trials.append(trial)
        if progress:
            progress(len(trials), len(formats))
    grid = {"input_bits": input_bits, "weight_bits": weight_bits, "tolerance": tolerance}
    return Sweep(plan, baseline, tolerance, tuple(trials), shortened, scores, options | grid)


def is_kept(own: float | None, exact: float | None, tolerance: float) -> bool:
    # The slack keeps a loss of exactly the tolerance, such as 1 row in 100, from rounding out.
    return (own or 0) >= (exact or 0) - tolerance - 1e-12


def _lengths(given: int | Sequence[int] | None, default: Sequence[int]) -> list[int]:
    lengths = np.ravel([] if given is None else given).tolist()
    return sorted(set(lengths or default))


def _float_score(plan: Plan) -> Score:
    model = FloatModel(terms_of(blueprint_of(plan)))
    for batch in plan.batches(1000):
        model.learn(plan.train.take(batch))
    return plan.score(model.predict(plan.scored))


def _trial(
    plan: Plan, baseline: Score, tolerance: float, formats: int
) -> tuple[Trial, Score | None]:
    options = plan.options
    assert plan.design and options.input_bits and options.weight_bits
    trial = Trial(options.input_bits, options.weight_bits)
    try:
        made = design(plan.train, plan.design.course, options, plan.design.spreads)
    except InputError as error:
        return replace(trial, refusal=str(error)), None
    model = made.model
    lost = _train_counting_lost_updates(
        replace(plan, model=model, design=made, schedule=made.schedule), formats
    )
    result = score_trained(replace(plan, model=model))
    # Accuracy counts only sure answers, so a format could keep it by being unsure more often.
    pairs = (result.value, baseline.value), (result.coverage, baseline.coverage)
    kept = all(is_kept(own, exact, tolerance) for own, exact in pairs)
    trial = replace(
        trial,
        input_frac=model.settings["input_frac"],
        weight_frac=model.settings["weight_frac"],
        score=result.value,
        coverage=result.coverage,
        within_tolerance=result.value is not None and kept,
        clipped=model.clipped,
        saturated=model.saturated,
        lost_updates=lost,
    )
    return trial, result


def _train_counting_lost_updates(plan: Plan, formats: int) -> int:
    model, lost = plan.model, 0
    terms, words, rows = terms_of(blueprint_of(plan)), words_of(model), rows_of(model, plan.train)
    stepping = Stepping(model, rows, formats * plan.steps)
    for batch in plan.batches(max(8, _BATCH_WORDS // len(words))):
        states, answers = stepping.learn_watching(batch)
        calls = Calls(plan.train.take(batch), rows[batch], states, model.spans, answers)
        lost += int(Audit(terms, calls).lost.sum())
    return lost
