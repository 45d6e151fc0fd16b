"""`compare` for a model that takes raw readings: proves its features before anything learns."""

from dataclasses import dataclass

import numpy as np

from qceptron.comparison.findings import Event
from qceptron.learning.plan import Plan
from qceptron.link.lockstep import Lockstep
from qceptron.link.mismatch import Mismatch
from qceptron.link.streaming import first_wrong_sample
from qceptron.model.framing import Framing
from qceptron.model.windowing import Stream
from qceptron.reference.blueprint import framing_asked
from qceptron.reference.features import readings_of, within_bounds
from qceptron.reference.shape import events_of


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
        samples, values = stream.samples, stream.raw.values[stream.fed]
        right = within_bounds(asked, values, stream.ends, samples.values, stream.ages)
        wrong_event = _first_wrong_event(asked, stream) if len(samples) else None
        if wrong_event is not None:
            right[wrong_event] = False
        if not right.all() and not check.first_unexplained:
            at, feature = np.argwhere(~right)[0].tolist()
            cause = f"{samples.schema.features[feature]} is further from numpy's than its bound"
            cause = "the trigger's events are not numpy's" if at == wrong_event else cause
            row, file = samples.place(at)
            check.first_unexplained = Event(check.checked + at + 1, row, "feature", cause, file)
        check.unexplained += int((~right).any(axis=1).sum())
        if wrong := first_wrong_sample(lockstep, stream):
            row, file = samples.place(wrong[0])
            check.checked += wrong[0]
            check.mismatch = Mismatch(check.checked + 1, row, wrong[1], file)
            break
        check.checked += int(stream.is_given.sum())
        check.readings += len(stream.fed)
    return check


def _first_wrong_event(asked: Framing, stream: Stream) -> int | None:
    """The sample at which the events first differ from the reference's."""
    if not asked.trigger:
        return None
    parts = np.split(readings_of(asked, stream.raw.values[stream.fed]), stream.resets[1:])
    wanted = {
        (start + end, age)
        for start, part in zip(stream.resets.tolist(), parts, strict=True)
        for end, age in events_of(part, asked.trigger, asked.length)
    }
    found = zip(*(one[stream.is_given].tolist() for one in (stream.ends, stream.ages)), strict=True)
    if odd := wanted ^ set(found):
        return min(int(np.searchsorted(stream.ends, min(odd)[0])), len(stream.ends) - 1)
    return None
