"""A score, as JSON and in words. The terminal and the reports say nothing of their own about it."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from qceptron.data.phrases import counted, listed

_RECALLS_SHOWN = 12
_OF_VALUES = ("rmse", "rmse_interval", "max_error")
_OF_CLASSES = ("coverage", "coverage_interval", "recall", "recall_intervals")

Interval = tuple[float, float]


@dataclass(frozen=True)
class Score:
    """How well a model answers. Several targets give their mean score and their worst errors.

    Attributes:
        metric: "accuracy" or "r2".
        value: the score. It is None if no answer was sure, or if the true values do not vary.
        baseline: the score of always answering the commonest class, or the mean.
        interval: the 95% confidence interval of `value`, or None for training rows.
        rows, recordings: how many were scored.
        by_recording: for a window, the accuracy of one answer for each recording.
        answered_recordings: how many recordings that is.
        wrong_recordings: each one's first `row`, `last_row`, `label` and `answer`, and any `file`
            or `group`.
        unseen: whether they were all kept out of training, or None if that is not known.
        coverage: the share of answers that were sure. Accuracy counts only those.
        recall: the share of each class's rows that were answered rightly, by class name.
        rmse, max_error: a regression's errors, in the target's units.
        recall_intervals, coverage_interval, rmse_interval: their 95% confidence intervals.
        alarms, hours: how often the alarm of a novelty model rang falsely, and in how long.
        warnings: sentences that cast doubt on the score.
        unscored: the recordings and classes that gave no sample to score.
        drifting: the inputs that are still drifting when the log ends.
        kept: after training a saved model further, the share that it keeps of what it knew.
        also_gated: other scores that a gate must meet, by their condition.
        with_glitches: the Score with the rows that were set aside as glitches, if there are any.
        whole_answers: for a target of whole numbers, the Score of the rounded answers.
    """

    metric: str
    value: float | None
    rows: int
    baseline: float
    interval: Interval | None = None
    recordings: int | None = None
    by_recording: float | None = None
    answered_recordings: int | None = None
    wrong_recordings: tuple[dict[str, Any], ...] = ()
    # What a row is, and for a regression the name and the unit of the target with the worst RMSE.
    noun: str = "row"
    target: str = ""
    unseen: bool | None = None
    warnings: tuple[str, ...] = ()
    coverage: float | None = None
    recall: dict[str, float | None] = field(default_factory=dict)
    rmse: float | None = None
    max_error: float | None = None
    recall_intervals: dict[str, Interval | None] = field(default_factory=dict)
    coverage_interval: Interval | None = None
    rmse_interval: Interval | None = None
    unscored: tuple[str, ...] = ()
    drifting: tuple[str, ...] = ()
    kept: float | None = None
    alarms: int | None = None
    hours: float | None = None
    also_gated: dict[str, float] = field(default_factory=dict)
    with_glitches: "Score | None" = None
    whole_answers: "Score | None" = None

    def __str__(self) -> str:
        return score_text(self.metric, self.value)

    def to_json(self) -> dict[str, Any]:
        """This part of the object that `--json` prints."""
        facts = asdict(self)
        del facts["noun"], facts["target"]
        for name in ("with_glitches", "whole_answers"):
            facts[name] = facts[name] and getattr(self, name).to_json()
        for name in _OF_VALUES if self.metric == "accuracy" else _OF_CLASSES:
            del facts[name]
        if len(self.recall) == 1:
            facts["false_alarms"], facts["false_alarm_interval"] = self._false_alarms()
            facts["alarms_per_hour"] = self.hours and (self.alarms or 0) / self.hours
        else:
            del facts["alarms"], facts["hours"]
        return {"metric": self.metric, "fixed": facts.pop("value")} | facts

    def warned(self, warning: str, terms: str = "", value: float = 0.0) -> "Score":
        """A copy with one more warning. `terms` and `value` add an entry to `also_gated`."""
        gated = self.also_gated | ({terms: value} if terms else {})
        return replace(self, warnings=(*self.warnings, warning), also_gated=gated)

    @property
    def scored_rows(self) -> str:
        """What was scored, in words."""
        kind = {True: "unseen ", False: "training ", None: ""}[self.unseen] + self.noun
        groups = f" from {counted(self.recordings, 'recording')}" if self.recordings else ""
        return counted(self.rows, kind) + groups

    def lines(self, float_score: "Score | None" = None) -> list[str]:
        """The score in words, but for its warnings."""
        name = "accuracy" if self.metric == "accuracy" else "R2"
        figures = f"{self} fixed, {float_score} float," if float_score else self
        lines, context = [f"{name} {figures} on {self.scored_rows}"], []
        if self.interval:
            low, high = (score_text(self.metric, end) for end in self.interval)
            context.append(f"95% interval {low} to {high}")
        if self.coverage is None:
            lines.append("; ".join([*context, self._errors()]))
        elif len(self.recall) == 1:
            share, ends = self._false_alarms()
            span = "; 95% interval {:.1%} to {:.1%}".format(*ends) if ends else ""
            lines += [f"{share:.1%} have a novelty over 100{span}", *self._alarm_lines()]
        else:
            context.append(f"always answering the commonest class scores {self.baseline:.1%}")
            lines += ["; ".join(context), self._recalls()]
        if self.coverage is not None and self.coverage < 1:
            span = _span("its interval: ", self.coverage_interval, ".1%")
            sure = f"coverage {self.coverage:.1%}"
            lines.append(f"{sure}: accuracy leaves out the unsure answers{span}")
        if self.by_recording is not None and self.answered_recordings:
            answered = counted(self.answered_recordings, "recording")
            lines.append(f"with one answer for each of {answered}: {self.by_recording:.1%}")
        if self.kept is not None:
            lines.append(f"of what the model knew before, it keeps {max(0, self.kept):.1%}")
        if whole := self.whole_answers:
            lines.append(f"with answers rounded to whole numbers: R2 {whole}, {whole._errors()}")
        if whole := self.with_glitches:
            glitches = counted(whole.rows - self.rows, "row")
            lines.append(f"with the {glitches} taken for glitches: R2 {whole}, {whole._errors()}")
        return lines

    def sentences(self, float_score: "Score | None" = None) -> list[str]:
        """The warnings and the `lines`, for running text."""
        lines = (f"{line[0].upper()}{line[1:]}." for line in self.lines(float_score))
        return [*self.warnings, *lines]

    def _errors(self) -> str:
        span = _span("the RMSE's interval: ", self.rmse_interval, ".3g")
        errors = f"RMSE {figure(self.rmse, 4)}, largest error {figure(self.max_error, 4)}"
        return errors + f", in {self.target}" * bool(self.target) + span

    def _alarm_lines(self) -> list[str]:
        if self.alarms is None:
            return []
        text = f"`alarm` gave {counted(self.alarms, 'false alarm')}"
        if self.hours:
            time = (
                f"{self.hours:.3g} hours" if self.hours > 1.5 else f"{60 * self.hours:.3g} minutes"
            )
            # With none seen, three is the most that is likely.
            rate = f"{(self.alarms or 3) / self.hours:.3g} an hour"
            text += f" in {time}: {rate}" if self.alarms else f" in {time}, so likely under {rate}"
        return [text]

    def _false_alarms(self) -> tuple[float, Interval | None]:
        return 1 - (self.value or 0), self.interval and (1 - self.interval[1], 1 - self.interval[0])

    def _recalls(self) -> str:
        shares = [(name, share) for name, share in self.recall.items() if share is not None]
        if len(shares) > _RECALLS_SHOWN:
            shares.sort(key=lambda pair: pair[1])
        texts = [
            f"{name} {share:.1%}{_span('', self.recall_intervals.get(name), '.0%')}"
            for name, share in shares
        ]
        return "recall: " + listed(texts, _RECALLS_SHOWN)


def _span(title: str, ends: Interval | None, form: str) -> str:
    return f" ({title}{ends[0]:{form}} to {ends[1]:{form}})" if ends else ""


def score_text(metric: str, value: float | None) -> str:
    if value is None:
        return "undefined"
    return f"{value:.1%}" if metric == "accuracy" else f"{value:.4f}"


def figure(value: float | None, digits: int) -> str:
    return "undefined" if value is None else f"{value:.{digits}g}"


def finite(value: float) -> float | None:
    """JSON has no NaN."""
    return float(value) if math.isfinite(value) else None
