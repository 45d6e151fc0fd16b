"""How the rate and the averaging window change over a stream."""

from collections.abc import Iterator, Mapping

import numpy as np

from qceptron.array_types import Floats, Ints

RECENT_STEPS, USUAL_STEPS = 256, 4096
RESTART_INTERVAL = 1024
_COUNTED_IN_A_RUN, _LONG_RUN, _MOST_EXCUSED = 8, 31, 1023
MISS_STEP = 2.0**-24


def alarm_level(usual: Floats | float) -> Floats | float:
    """A recent miss above this restarts a finished schedule."""
    return 1.25 * usual + 1 / 32


def next_run(word: int, targets: list[float]) -> tuple[int, bool]:
    """The run's word after a step with these targets, and whether that step's miss counts."""
    label = sum(int(target) << place for place, target in enumerate(reversed(targets))) % 16381
    (latest, excused), length = divmod(word // 32, 1024), word % 32
    length = min(length * (label == latest) + 1, _LONG_RUN)
    excused = min(excused + 1, _MOST_EXCUSED) if length == _LONG_RUN else max(excused - 1, 0)
    return (label * 1024 + excused) * 32 + length, length <= _COUNTED_IN_A_RUN and not excused


def averaging_share(steps: Ints | int) -> Floats:
    """How far the averaged perceptron's mean moves after this many steps."""
    share: Floats = 2.0 ** -np.clip(np.floor(np.log2(steps)) - 1, 1, 12)
    return share


def steps_of(header: Mapping[str, Ints]) -> Ints:
    return header["phase"] + header["steps low"] + (header["steps high"] << 24)


def checks(
    was: Mapping[str, Ints],
    now: Mapping[str, Ints],
    errors: Floats,
    targets: Floats,
    restarts: bool,
) -> Iterator[tuple[str, Ints, Floats | Ints, float]]:
    """For the header words after each step: the stage, the word, its right value, and the bound."""
    ended = was["phase"] + 1 >= was["interval"]
    halved = ended & (was["halvings"] > 0)
    left, undone = was["halvings"] - halved, 0 * was["restart"]
    kept = ["rate", "margin", "reject", "restart", "damping", "run", "recent miss", "usual miss"]
    if restarts and was["restart"][0]:
        del kept[-3:]
        runs, counted = np.array([*map(next_run, was["run"].tolist(), targets.tolist())]).T
        yield "schedule", now["run"], runs, 0
        recent, usual = was["recent miss"], was["usual miss"]
        miss = np.where(counted, np.abs(errors).max(axis=1) / MISS_STEP, usual)
        yield "schedule", now["recent miss"], recent + (miss - recent) // RECENT_STEPS, 0
        settled = np.where(left, now["recent miss"], usual + (miss - usual) // USUAL_STEPS)
        yield "schedule", now["usual miss"], settled, 0
        is_alarm = now["recent miss"] * MISS_STEP > alarm_level(now["usual miss"] * MISS_STEP)
        undone = was["restart"] * ((left == 0) & is_alarm)
    interval = np.where(undone, np.minimum(was["interval"], RESTART_INTERVAL), was["interval"])
    yield "schedule", now["rate shift"], was["rate shift"] + halved - undone, 0
    yield "schedule", now["halvings"], left + undone, 0
    yield "schedule", now["interval"], interval, 0
    yield "schedule", now["phase"], (was["phase"] + 1) * ~(ended | (undone > 0)), 0
    yield "step count", steps_of(now) - steps_of(was), 1 + 0 * left, 0
    for name in kept:
        yield name, now[name], was[name], 0


class Pace:
    def __init__(self, rate: float, header: Mapping[str, int]) -> None:
        self.rate = rate
        self.interval, self.phase = header["interval"], header["phase"]
        self.halvings, self.restart = header["halvings"], header["restart"]
        self.recent = header["recent miss"] * MISS_STEP
        self.usual = header["usual miss"] * MISS_STEP
        self.run = header["run"]

    def step(self, errors: Floats, targets: Floats) -> None:
        self.phase += 1
        if self.phase >= self.interval:
            self.phase = 0
            if self.halvings:
                self.rate, self.halvings = self.rate / 2, self.halvings - 1
        if not self.restart:
            return
        self.run, counts = next_run(self.run, targets.tolist())
        miss = max(map(abs, errors.tolist())) if counts else self.usual
        self.recent += (miss - self.recent) / RECENT_STEPS
        self.usual = (
            self.recent if self.halvings else self.usual + (miss - self.usual) / USUAL_STEPS
        )
        if not self.halvings and self.recent > alarm_level(self.usual):
            self.rate, self.halvings = self.rate * 2**self.restart, self.restart
            self.phase, self.interval = 0, min(self.interval, RESTART_INTERVAL)
