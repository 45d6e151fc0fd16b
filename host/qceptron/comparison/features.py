"""`compare` for a model that takes raw readings: proves its features before anything learns."""

from dataclasses import dataclass

import numpy as np

from qceptron.comparison.findings import Event
from qceptron.learning.plan import Plan
from qceptron.link.lockstep import Lockstep
from qceptron.link.mismatch import Mismatch
from qceptron.link.streaming import first_wrong_sample
from qceptron.reference.blueprint import framing_asked
from qceptron.reference.features import within_bounds


@dataclass
class FeatureCheck:
    """How a device's window compared with the host's, and with numpy.

    Attributes:
        readings: how many raw readings were pushed.
        checked, unexplained: how many samples were checked, and how many of them failed.
        first_unexplained: the Event of the first that failed. Its step is the sample's number.
        mismatch: the first Mismatch between the device and the host, or None.
    """

    readings: int = 0
    checked: int = 0
    unexplained: int = 0
    first_unexplained: Event | None = None
    mismatch: Mismatch | None = None

    def __str__(self) -> str:
        return (
            f"{self.checked:,} samples from {self.readings:,} raw readings are identical on the "
            f"device; {self.unexplained:,} lie too far from numpy's"
        )

    def to_json(self) -> dict[str, int]:
        """This part of the object that `--json` prints."""
        return {name: getattr(self, name) for name in ("readings", "checked", "unexplained")}


def check_features(plan: Plan, lockstep: Lockstep) -> FeatureCheck | None:
    if not plan.signals:
        return None
    check, asked = FeatureCheck(), framing_asked(plan)
    for stream in plan.signals.streams:
        samples = stream.samples
        right = within_bounds(asked, stream.raw.values, stream.ends, samples.values)
        if not right.all() and not check.first_unexplained:
            at, feature = np.argwhere(~right)[0].tolist()
            cause = f"{samples.schema.features[feature]} is further from numpy's than its bound"
            row, file = samples.place(at)
            check.first_unexplained = Event(check.checked + at + 1, row, "feature", cause, file)
        check.unexplained += int((~right).any(axis=1).sum())
        if wrong := first_wrong_sample(lockstep, stream):
            row, file = samples.place(wrong[0])
            check.checked += wrong[0]
            check.mismatch = Mismatch(check.checked + 1, row, wrong[1], file)
            break
        check.checked += len(samples)
        newest = np.diff(stream.ends, prepend=-1)
        is_fresh = np.diff(stream.origins, prepend=-1) != 0
        check.readings += int(np.where(is_fresh, asked.length, newest).sum())
    return check
