"""What `compare` returns."""

from dataclasses import asdict, dataclass
from typing import Any

from qceptron.array_types import Floats
from qceptron.comparison.features import FeatureCheck
from qceptron.comparison.findings import Event
from qceptron.comparison.history import History
from qceptron.data.phrases import counted
from qceptron.learning.plan import Plan
from qceptron.link.connection import Identity
from qceptron.link.mismatch import Mismatch
from qceptron.model.scores import Score
from qceptron.model.view import deciding_weights, weights_in, weights_json, words_of
from qceptron_core import Perceptron
from qceptron_device import wrapper_checks


@dataclass(frozen=True)
class Cost:
    """What fixed point costs. Predictions are for the plan's scored rows."""

    fixed_score: Score
    float_score: Score
    fixed_predictions: Floats
    float_predictions: Floats
    # The share of equal answers; for regression, of those within 1% of the targets' deviation.
    agreement: float
    # The distance between the two models' weights, over the length of the float ones.
    drift: float | None
    clipped: dict[str, int]


@dataclass(frozen=True)
class Comparison:
    plan: Plan
    # The keywords that `compare` was called with, but for its outputs and callbacks.
    request: dict[str, Any]
    # The host's copy, which equals the device's unless there is a mismatch.
    model: Perceptron
    device: str
    identity: Identity
    kernel: str | None
    first_mismatch: Mismatch | None
    updates: dict[str, int]
    # How many were `checked`, and how many of those are `unexplained`.
    predictions: dict[str, int]
    # None unless the model takes raw readings.
    windows: FeatureCheck | None
    # The first fault among the "samples", "updates" and "predictions", and of each other check.
    unexplained: dict[str, Event]
    # The wrapping calls that the device had too little RAM to check.
    unchecked: tuple[str, ...]
    first_fork: Event | None
    lost_updates: int
    # These two are None if the run stopped at a mismatch.
    cost: Cost | None
    digest: str | None
    history: History
    resent: int
    recoveries: int
    missed_gates: tuple[str, ...]

    @property
    def steps(self) -> int:
        return self.history.done

    @property
    def first_unexplained(self) -> Event | None:
        return next(iter(self.unexplained.values()), None)

    @property
    def identical(self) -> bool:
        return self.first_mismatch is None

    @property
    def score(self) -> Score | None:
        return self.cost.fixed_score if self.cost else None

    @property
    def failures(self) -> tuple[str, ...]:
        """Why the run fails, as sentences; empty if it passes."""
        found = [str(self.first_mismatch)] if self.first_mismatch else []
        counts = {"updates": self.updates, "predictions": self.predictions}
        counts["samples"] = self.windows.to_json() if self.windows else {}
        for kind, event in self.unexplained.items():
            if kind in counts:
                count = counted(counts[kind]["unexplained"], f"unexplained {kind[:-1]}")
                found.append(f"{count}, the first {event}")
            elif kind not in wrapper_checks.CALLS:
                found.append(f"the check of {kind} fails {event}")
            else:
                found.append(f"the device's check of {kind} on its own samples fails {event}")
        return (*found, *self.missed_gates)

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_json(self) -> dict[str, Any]:
        cost, metric = self.cost, "accuracy" if self.model.classes else "r2"
        scores = {"metric": metric, "fixed": None, "float": cost and cost.float_score.value}
        facts = self.plan.facts() | {
            "passed": self.passed,
            "failures": list(self.failures),
            "device": asdict(self.identity) | {"name": self.device, "kernel": self.kernel},
            "steps": self.steps,
            "identical": self.identical,
            "first_mismatch": self.first_mismatch and self.first_mismatch.to_json(),
            "updates": self.updates,
            "predictions": self.predictions,
            "samples": self.windows and self.windows.to_json(),
            "unchecked": list(self.unchecked),
            "first_unexplained": self.first_unexplained and self.first_unexplained.to_json(),
            "score": scores | (cost.fixed_score.to_json() if cost else {}),
            "cost": {
                "agreement": cost and cost.agreement,
                "drift": cost and cost.drift,
                "first_fork": self.first_fork and self.first_fork.to_json(),
                "clipped": cost and sum(cost.clipped.values()),
                "saturated": self.model.saturated,
                "lost_updates": self.lost_updates,
            },
            "link": {"resent": self.resent, "recoveries": self.recoveries},
            **weights_json(deciding_weights(self.model)),
            "digest": self.digest,
        }
        if self.model.settings["hidden"]:
            hidden = weights_in(self.model, words_of(self.model), "hidden_weights")
            facts |= weights_json(hidden, "hidden_")
        return facts
