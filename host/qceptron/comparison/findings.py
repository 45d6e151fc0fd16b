"""Takes a comparison's calls as they come, and keeps count of what the float reference finds."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.comparison.history import History, Snapshot
from qceptron.data.dataset import Dataset
from qceptron.data.places import Place
from qceptron.reference import audit as verdict
from qceptron.reference.audit import Audit
from qceptron.reference.bias import Roundings
from qceptron.reference.float_model import FloatModel
from qceptron.reference.forward import Calls, ForwardAudit, PredictionAudit
from qceptron.reference.real_terms import RealTerms
from qceptron.reference.rules import Step


@dataclass(frozen=True)
class Event:
    """Something that a comparison found at one step.

    Attributes:
        step: its number, from 1. Predictions are numbered on from the last learning step.
        row, file: where the sample came from. `file` is None unless there are several.
        stage: the part of the step, such as "net input".
        cause: what happened, in words.
    """

    step: int
    row: int | None
    stage: str
    cause: str
    # The file that `row` is in, if several were read.
    file: str | None = None

    @property
    def place(self) -> Place:
        """The row and the file together."""
        return Place(self.row, self.file)

    def to_json(self) -> dict[str, Any]:
        """This part of the object that `--json` prints."""
        return {"step": self.step, **self.place.to_json(), "stage": self.stage, "cause": self.cause}

    def __str__(self) -> str:
        row = f" (file row {self.place})" if self.row else ""
        return f"at step {self.step:,}{row}: {self.cause}"


class Findings:
    """`departure` is what was wrong with the model before its first step, and how."""

    def __init__(self, terms: RealTerms, steps: int, departure: tuple[str, str] | None) -> None:
        self.terms, self._departure = terms, departure
        self.float_model = FloatModel(terms)
        self.history = History(steps)
        start = self.float_model.weights.copy()
        self.history.snapshots.append(Snapshot(0, None, start, start, terms.inputs))
        # The first unexplained event among the "updates", and among the "predictions".
        self.first_unexplained: dict[str, Event] = {}
        self.predictions = Counter(checked=0, unexplained=0)
        self.first_fork: Event | None = None
        self.lost_updates = 0
        self._has_saturated, self._boost = False, 0
        self._roundings: defaultdict[str, Roundings] = defaultdict(Roundings)

    def add(self, positions: Ints, calls: Calls, faults: Mapping[str, Flags], again: Ints) -> Audit:
        """`positions` are in the training rows. `faults` are those found elsewhere, by stage.

        The calls at `again` are rehearsals.
        """
        data, done = calls.data, self.history.done
        audit = Audit(self.terms, calls)
        is_first, is_last = (np.arange(len(data)) == at for at in (0, len(data) - 1))
        if self._departure and not done:
            audit.add_fault(self._departure[0], is_first, self._departure[1], first=True)
        for stage, failed in faults.items():
            audit.add_fault(stage, failed, f"teach's {stage} is not what the manual describes")
        for name, exact, rounded in audit.roundings:
            self._roundings[name].add(exact, rounded)
        for name, roundings in self._roundings.items():
            if not self.first_unexplained and (unfairness := roundings.unfairness()):
                audit.add_fault(f"{name} rounding", is_last, f"so far, {name}s {unfairness}")
        self._note_first("updates", audit, calls, done)

        float_weights = np.empty((len(data), *self.float_model.weights.shape))
        float_nets, wanted = self.float_model.learn(data, float_weights), self.terms.wanted(data)
        if not self.first_fork:
            self._look_for_fork(audit, float_nets, wanted, data)
        self.lost_updates += int(audit.lost.sum())
        losses = np.array([self._loss(nets, wanted) for nets in (audit.nets.fixed, float_nets)])
        rows = np.c_[data.values[again], calls.rows[again, -1]]
        rehearsed = dict(zip(again.tolist(), rows, strict=True))
        self.history.add(positions, audit, losses, float_weights, self.terms.inputs, rehearsed)
        return audit

    def retune(self, terms: RealTerms, boost: int, refitted: Calls | None) -> None:
        """For the steps of lessons. The float model takes over any weights that were refitted."""
        self.terms = self.float_model.terms = terms
        pace = self.float_model.pace
        pace.rate, pace.restart, self._boost = pace.rate * 2.0 ** (boost - self._boost), 0, boost
        if refitted:
            self.float_model.take_weights(refitted.states[0], refitted.spans)

    def add_predictions(self, terms: RealTerms, calls: Calls) -> None:
        audit = PredictionAudit(terms, calls)
        self._note_first("predictions", audit, calls, self.calls_checked)
        self.predictions.update(checked=len(calls.rows), unexplained=int(audit.failed.sum()))

    @property
    def calls_checked(self) -> int:
        return self.history.done + self.predictions["checked"]

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.history.verdicts[: self.history.done], minlength=4).tolist()
        return {
            "within_bound": counts[verdict.WITHIN_BOUND],
            "explained": counts[verdict.BRANCH] + counts[verdict.SATURATION],
            "unexplained": counts[verdict.UNEXPLAINED],
        }

    def _note_first(self, kind: str, audit: ForwardAudit, calls: Calls, done: int) -> None:
        if kind not in self.first_unexplained and audit.failed.any():
            at, stage, cause = audit.first_fault()
            row, file = calls.data.place(at)
            self.first_unexplained[kind] = Event(done + at + 1, row, stage, cause, file)

    def _look_for_fork(
        self, audit: Audit, float_nets: Floats, wanted: Floats, data: Dataset
    ) -> None:
        fixed, exact, free = (
            self.terms.rule.path(Step(nets, wanted, nets, 1.0))
            for nets in (audit.nets.fixed, audit.nets.exact, float_nets)
        )
        forks = (fixed != free).any(axis=1)
        at = int(forks.argmax()) if forks.any() else len(forks)
        self._has_saturated |= bool(audit.saturated[:at].any())
        if at == len(forks):
            return
        cause = "earlier rounding had moved the weights apart, and the row lay between them"
        if (fixed != exact)[at].any():
            cause = "the net input lay within its rounding bound of the decision"
        elif self._has_saturated:
            cause = "a value had saturated in fixed point"
        row, file = data.place(at)
        self.first_fork = Event(self.history.done + at + 1, row, "net input", cause, file)

    def _loss(self, nets: Floats, wanted: Floats) -> Floats:
        rule = self.terms.rule
        with np.errstate(all="ignore"):
            if rule.regresses:
                return np.asarray(np.mean((rule.output(nets) - wanted) ** 2, axis=1))
            return np.asarray(np.mean(rule.decide(nets) != rule.decide(wanted - 0.5), axis=1))
