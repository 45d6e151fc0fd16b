"""How the rate and the averaging window change over a stream."""

from dataclasses import dataclass

import numpy as np

from qceptron.data.dataset import Floats, Ints

RECENT_STEPS, USUAL_STEPS = 256, 4096
RESTART_INTERVAL = 1024
# Later steps of a run of one label count as usual.
COUNTED_IN_A_RUN = 8
MISS_STEP = 2.0**-24


def alarm_level(usual: Floats | float) -> Floats | float:
    """A recent miss above this restarts a finished schedule."""
    return 1.25 * usual + 1 / 32


def label_of(targets: list[float]) -> int:
    """A class index, or several targets' bits as one number."""
    return sum(int(target) << place for place, target in enumerate(reversed(targets))) % 16777213


def averaging_share(steps: Ints | int) -> Floats:
    """How far the averaged perceptron's mean moves after this many steps."""
    share: Floats = 2.0 ** -np.clip(np.floor(np.log2(steps)) - 1, 1, 12)
    return share


@dataclass
class Pace:
    rate: float
    interval: int
    phase: int
    halvings: int
    restart: int
    recent: float
    usual: float
    label: int = 0
    run: int = 0

    def step(self, errors: Floats, targets: Floats) -> None:
        self.phase += 1
        if self.phase >= self.interval:
            self.phase = 0
            if self.halvings:
                self.rate, self.halvings = self.rate / 2, self.halvings - 1
        if not self.restart:
            return
        label = label_of(targets.tolist())
        self.label, self.run = label, self.run * (label == self.label) + 1
        miss = max(map(abs, errors.tolist())) if self.run <= COUNTED_IN_A_RUN else self.usual
        self.recent += (miss - self.recent) / RECENT_STEPS
        self.usual = (
            self.recent if self.halvings else self.usual + (miss - self.usual) / USUAL_STEPS
        )
        if not self.halvings and self.recent > alarm_level(self.usual):
            self.rate, self.halvings = self.rate * 2**self.restart, self.restart
            self.phase, self.interval = 0, min(self.interval, RESTART_INTERVAL)
