"""Takes a comparison's steps as they come, and keeps count of what the float reference finds."""

from dataclasses import dataclass

import numpy as np

from qceptron.data.dataset import Floats, Ints
from qceptron.history import History, Snapshot
from qceptron.plan import Plan
from qceptron.reference import audit as verdict
from qceptron.reference.audit import Audit
from qceptron.reference.float_model import FloatModel
from qceptron.reference.setup import setup_for
from qceptron.view import Words


@dataclass(frozen=True)
class Event:
    """Something that happened at a step, counted from 1, on a row of the file."""

    step: int
    row: int
    cause: str


class Findings:
    """Make it before the plan's model has taken a step."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.setup = setup_for(plan.model, plan.design)
        self.float_model = FloatModel(plan.model, self.setup)
        self.history = History(plan.steps)
        start = self.float_model.weights.copy()
        self.history.snapshots.append(Snapshot(0, None, start, start))
        self.first_unexplained: Event | None = None
        self.first_fork: Event | None = None
        self.lost_updates = 0
        self._has_saturated = False

    def add(self, positions: Ints, rows: Words, states: Words, outputs: list[list[int]]) -> Audit:
        """`positions` are in the training rows; the rest is what the model did with them."""
        plan, rule = self._plan, self.setup.rule
        data = plan.train.take(positions)
        audit = Audit(plan.model, self.setup, states, rows, data, np.array(outputs))
        float_weights = np.empty((len(data), *self.float_model.weights.shape))
        float_nets = self.float_model.learn(data, float_weights)
        wanted = self.setup.wanted(data)

        def event(at: int, cause: str) -> Event:
            return Event(self.history.done + at + 1, int(data.file_rows[at]), cause)

        unexplained = np.flatnonzero(audit.verdicts == verdict.UNEXPLAINED)
        if len(unexplained) and not self.first_unexplained:
            at = int(unexplained[0])
            self.first_unexplained = event(at, f"its {audit.first_fault(at)} is out of bounds")
        if not self.first_fork and not rule.regresses:
            forks = np.flatnonzero(
                (self._path(audit.nets, wanted) != self._path(float_nets, wanted)).any(axis=1)
            )
            if len(forks):
                self.first_fork = event(
                    int(forks[0]), self._fork_cause(audit, int(forks[0]), wanted)
                )
            self._has_saturated |= bool(audit.saturated.any())
        self.lost_updates += int(audit.lost.sum())
        losses = np.array([self._loss(nets, wanted) for nets in (audit.nets, float_nets)])
        self.history.add(positions, audit, losses, float_weights)
        return audit

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.history.verdicts[: self.history.done], minlength=4).tolist()
        return {
            "within_bound": counts[verdict.WITHIN_BOUND],
            "explained": counts[verdict.BRANCH] + counts[verdict.SATURATION],
            "unexplained": counts[verdict.UNEXPLAINED],
        }

    def _path(self, nets: Floats, wanted: Floats) -> Floats:
        """What two runs must agree on not to have forked: the rule's branch, or else the answer."""
        rule = self.setup.rule
        return rule.decide(nets) if rule.name == "logistic" else rule.branch(nets, wanted)

    def _fork_cause(self, audit: Audit, at: int, wanted: Floats) -> str:
        if (self._path(audit.nets, wanted) != self._path(audit.exact_nets, wanted))[at].any():
            return "the net input lay within its rounding bound of the decision"
        if self._has_saturated or audit.saturated[:at].any():
            return "a value had saturated in fixed point"
        return "earlier rounding had moved the weights apart, and the row lay between them"

    def _loss(self, nets: Floats, wanted: Floats) -> Floats:
        rule = self.setup.rule
        with np.errstate(all="ignore"):
            if rule.regresses:
                return np.asarray(np.mean((rule.output(nets) - wanted) ** 2, axis=1))
            return np.asarray(np.mean(rule.decide(nets) != rule.decide(wanted - 0.5), axis=1))
