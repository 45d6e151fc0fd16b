"""What `compare` returns."""

from dataclasses import asdict, dataclass, field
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
    """What fixed point costs, beside a float model that learned from the same rows.

    Attributes:
        fixed_score, float_score: each model's Score.
        fixed_predictions, float_predictions: their answers for the scored rows.
        agreement: the share of equal answers. Values within 1% of the target's standard
            deviation count as equal.
        drift: the distance between their weights, divided by the length of the float ones.
        clipped: how many values were clipped, by feature.
    """

    fixed_score: Score
    float_score: Score
    fixed_predictions: Floats
    float_predictions: Floats
    agreement: float
    drift: float | None
    clipped: dict[str, int]


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns.

    Attributes:
        model: the host's Perceptron, which equals the device's unless there is a mismatch.
        device, identity, kernel: the device's name, its Identity, and the kernel that it used.
        first_mismatch: the first Mismatch between the device and the host, or None.
        updates: how many were "within_bound", "explained" and "unexplained".
        predictions: how many were "checked" and "unexplained".
        windows: the FeatureCheck of a model that takes raw readings, or None.
        unexplained: the first Event that failed each check, by the check's name.
        unchecked: the calls that the device had too little RAM to check.
        first_fork: the first Event at which fixed point and float decided differently, or None.
        lost_updates: how many updates rounded to nothing.
        cost: the Cost of fixed point, or None after a mismatch.
        digest: a hash of the final weights, or None after a mismatch.
    """

    plan: Plan = field(repr=False)
    # The keywords that `compare` was called with, but for its trace, report and callbacks.
    request: dict[str, Any]
    model: Perceptron
    device: str
    identity: Identity
    kernel: str | None
    first_mismatch: Mismatch | None
    updates: dict[str, int]
    predictions: dict[str, int]
    windows: FeatureCheck | None
    unexplained: dict[str, Event]
    unchecked: tuple[str, ...]
    first_fork: Event | None
    lost_updates: int
    cost: Cost | None
    digest: str | None
    history: History
    resent: int
    recoveries: int
    missed_gates: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """The choices that were made, such as the target and the rows to hold out."""
        return self.plan.notes

    @property
    def steps(self) -> int:
        """How many steps were checked."""
        return self.history.done

    @property
    def first_unexplained(self) -> Event | None:
        """The first Event that the float reference could not explain, or None."""
        return next(iter(self.unexplained.values()), None)

    @property
    def identical(self) -> bool:
        """Whether the device always equalled the host."""
        return self.first_mismatch is None

    @property
    def score(self) -> Score | None:
        """The fixed-point model's Score, or None after a mismatch."""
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
        """Whether every check passed, and the score met its gates."""
        return not self.failures

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints, as a dictionary."""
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
            **self.plan.alarms_json(),
        }
        if self.model.settings["hidden"]:
            hidden = weights_in(self.model, words_of(self.model), "hidden_weights")
            facts |= weights_json(hidden, "hidden_")
        return facts
