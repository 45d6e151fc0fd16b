"""How a model's samples are made from raw readings: by a window, or by a delay line."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from qceptron.array_types import Floats, Words
from qceptron_core import Perceptron
from qceptron_core.delay_line import DelayLine
from qceptron_core.layout import READING_LIMIT
from qceptron_core.window import Window


@dataclass(frozen=True)
class Axis:
    """value = unit * reading, and a window takes (reading - centre) >> shift."""

    name: str
    unit: float = 1.0
    centre: int = 0
    shift: int = 0


@dataclass(frozen=True)
class Trigger:
    """As `Window` has it. `rest` is the class that stands for no event, or -1."""

    levels: tuple[int, ...]
    lag: int
    least: int
    pause: int
    rest: int = -1


@dataclass(frozen=True)
class Framing:
    axes: tuple[Axis, ...]
    length: int
    hop: int
    # None for a delay line, whose length is its number of lags.
    bands: int | None
    slices: int = 1
    # A window that has combs measures shape.
    combs: tuple[int, ...] = ()
    trigger: Trigger | None = None

    @property
    def kind(self) -> str:
        """As --features has it."""
        return "shape" if self.combs else "slices" if self.slices > 1 else "bands"

    def build(self) -> Window | DelayLine:
        """The core's own object, as a board has it."""
        names, units = [axis.name for axis in self.axes], [axis.unit for axis in self.axes]
        made: Window | DelayLine
        if self.bands is None:
            made = DelayLine(names, self.length)
        else:
            trigger, sizes = self.trigger, (self.length, self.hop, self.bands, self.slices)
            timing = (trigger.lag, trigger.least, trigger.pause) if trigger else None
            made = Window(names, *sizes, self.combs, trigger.levels if trigger else None, timing)
            made.rest = trigger.rest if trigger else -1
            for at, axis in enumerate(self.axes):
                made.set_scaling(at, axis.centre, axis.shift)
        if set(units) != {1}:
            made.units = struct.pack(f"<{len(units)}d", *units)
        return made

    def readings(self, values: Floats) -> Words:
        """The whole numbers that a board is given for these values."""
        with np.errstate(over="ignore"):
            exact = values / [axis.unit for axis in self.axes]
        return np.rint(np.clip(exact, -READING_LIMIT, READING_LIMIT)).astype(np.int32)

    def axis_of(self, feature: str) -> str:
        """The name of the axis that a feature is made from, or of the first of two."""
        return max(
            (axis.name for axis in self.axes if feature.startswith(f"{axis.name}_")), key=len
        )

    def axes_of(self, feature: str) -> tuple[str, ...]:
        """That axis, and the other one of a turn."""
        first = self.axis_of(feature)
        others = (a.name for a in self.axes if feature.startswith(f"{first}_{a.name}_turn"))
        return first, *others

    def __str__(self) -> str:
        axes = ", ".join(
            axis.name + f" (in steps of {axis.unit:g})" * (axis.unit != 1) for axis in self.axes
        )
        if self.bands is None:
            return f"the latest {self.length} readings of {axes}"
        bands = f"{self.bands} bands" + f" in {self.slices} slices" * (self.slices > 1)
        kinds = ["shape"] * bool(self.combs) + [bands] * bool(self.bands or not self.combs)
        when = "one for each movement" if self.trigger else f"hop {self.hop:,}"
        return f"{self.length} readings of {axes}; {when}, {' and '.join(kinds)}"

    def to_json(self) -> dict[str, Any]:
        return {
            "length": self.length,
            "hop": self.hop,
            "bands": self.bands or 0,
            "slices": self.slices,
            "features": None if self.bands is None else self.kind,
            "combs": list(self.combs),
            "trigger": self.trigger and vars(self.trigger) | {"levels": list(self.trigger.levels)},
            "lags": self.length if self.bands is None else None,
            "axes": [vars(axis) for axis in self.axes],
        }


def framing_of(model: Perceptron) -> Framing | None:
    window = model.window
    if window is None:
        return None
    units = np.frombuffer(window.units, "<f8").tolist() or [1.0] * len(window.axes)
    if not isinstance(window, Window):
        return Framing(tuple(map(Axis, window.axes, units)), window.length, 1, None)
    axes = (Axis(name, units[at], *window.scaling_of(at)) for at, name in enumerate(window.axes))
    trigger = None
    if window.pause:
        trigger = Trigger(tuple(window.levels), window.lag, window.least, window.pause, window.rest)
    sizes = window.length, window.hop, window.bands, window.slices
    return Framing(tuple(axes), *sizes, window.combs, trigger)
