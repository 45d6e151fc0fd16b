"""The units and the sample rate of some rows, and whether those are a model's own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.columns.identifiers import is_steady
from qceptron.data.dataset import Dataset
from qceptron.data.phrases import quoted
from qceptron.data.selection import Selection
from qceptron.data.units import CONVERT, same_unit
from qceptron.errors import InputError
from qceptron_core import Perceptron

# Two phones that are both set to 100 Hz differ by a few percent.
_TOLERANCE = 0.1
_FEWEST_ROWS, _ROWS_A_PIECE, _MOST_PIECES = 8, 256, 200
_RESAMPLE = "A model works only at its own sample rate. Resample, or pass --as-is to go on."


@dataclass(frozen=True)
class Sensing:
    # As the reader saw them, by column.
    units: Mapping[str, str]
    rate: float | None

    @classmethod
    def of(cls, model: Perceptron) -> "Sensing":
        rate = model.sample_rate
        return cls(model.unit_names, rate and float(f"{rate:.6g}"))  # as it was before float32

    def __or__(self, other: "Sensing") -> "Sensing":
        """With what only the other knows."""
        return Sensing({**other.units, **self.units}, self.rate or other.rate)

    def to_json(self) -> dict[str, Any]:
        return {"unit_names": dict(self.units), "sample_rate": self.rate}

    def give_to(self, model: Perceptron) -> None:
        model.unit_names, model.sample_rate = dict(self.units), self.rate


class _Pace(NamedTuple):
    rate: float
    # As a share of the rate.
    error: float
    row: int

    def allows(self, rate: float, error: float = 0.0) -> bool:
        return abs(math.log(rate / self.rate)) <= _TOLERANCE + self.error + error


def sensing_of(data: Dataset, selection: Selection, known: Sensing | None = None) -> Sensing:
    """Raises if the rows differ among themselves, or from what is `known` of a model."""
    is_strict = selection.raw and not selection.as_is  # only a window depends on the rate
    wanted = selection.sample_rate or (known and known.rate)
    paces = _paces(data, selection.raw, wanted or None)
    usual = min(paces, key=lambda pace: pace.error, default=None)
    odd = usual and next((one for one in paces if not one.allows(usual.rate, usual.error)), None)
    if usual and odd and is_strict:
        raise InputError(
            f"{data.source} is sampled at {usual.rate:g} Hz from row {data.place(usual.row)}, but "
            f"at {odd.rate:g} Hz from row {data.place(odd.row)}. {_RESAMPLE}"
        )
    rate = None
    if usual and not odd:
        rate = sorted(pace.rate for pace in paces)[len(paces) // 2]
        if selection.sample_rate and is_strict and not usual.allows(selection.sample_rate):
            raise InputError(
                f"{data.source} is sampled at {rate:g} Hz by its times, but --sample-rate is "
                f"{selection.sample_rate:g} Hz. Leave that out, or pass --as-is to go by it."
            )
    found = Sensing(data.units, selection.sample_rate or rate)
    if known and not selection.as_is:
        _require_units(data, known)
        pace = _Pace(found.rate, usual.error if usual else 0, 0) if found.rate else None
        if is_strict and pace and known.rate and not pace.allows(known.rate):
            raise InputError(
                f"{data.source} is sampled at {pace.rate:g} Hz, but the model's training data at "
                f"{known.rate:g} Hz. {_RESAMPLE}"
            )
    return found


def rate_notes(data: Dataset, selection: Selection, rate: float | None) -> list[str]:
    """For raw readings whose clock does not say what it counts in."""
    if selection.sample_rate or not (selection.raw and data.clock and data.clock.is_guessed):
        return []
    found = f"taken to be {rate:g} Hz" if rate else "unknown"
    return [f"{quoted(data.clock.name)} has no unit. The rate is {found}; --sample-rate sets it."]


def _require_units(data: Dataset, known: Sensing) -> None:
    for name, unit in data.units.items():
        if not same_unit(unit, known.units.get(name, unit)):
            raise InputError(
                f"{data.source} has {quoted(name)} in {unit}, but the model's training data has it "
                f"in {known.units[name]}. {CONVERT}"
            )


def _paces(data: Dataset, is_raw: bool, wanted: float | None) -> list[_Pace]:
    """The rate of each recording, or of each piece of a long one."""
    clock, times = data.clock, data.times
    if times is None or not (clock and clock.tick) or (clock.is_guessed and not is_raw):
        return []
    size = max(_ROWS_A_PIECE, len(data) // _MOST_PIECES)
    steps, paces = np.abs(np.diff(times)) * clock.tick, []
    follows = np.flatnonzero(np.diff(data.beats) == 1)
    groups = np.zeros(len(data)) if data.groups is None else data.groups
    for recording in np.split(follows, np.flatnonzero(np.diff(groups[follows])) + 1):
        for rows in np.array_split(recording, max(1, len(recording) // size)):
            if len(rows) >= _FEWEST_ROWS and steps[rows].any():
                paces.append(_pace(steps[rows], int(rows[0])))
    if not is_raw and any(pace.error for pace in paces):
        return []
    if clock.is_guessed and wanted:  # it may count in seconds or microseconds after all
        return [
            pace._replace(rate=pace.rate * 1000.0 ** round(math.log(wanted / pace.rate, 1000)))
            for pace in paces
        ]
    return [pace for pace in paces if pace.error < 1]


def _pace(steps: Floats, row: int) -> _Pace:
    times, rows = np.cumsum(steps), np.arange(len(steps))
    if is_steady(times):
        usual = steps[np.abs(steps / np.median(steps) - 1) <= 0.2]
        digits = 5 if np.ptp(usual) < usual.mean() / 1000 else 3
        return _Pace(float(f"{1 / usual.mean():.{digits}g}"), 0, row)
    # Times that jitter, or that come in bursts, still lie along a line.
    step = max(float(np.polyfit(rows, times, 1)[0]), times[-1] / len(steps) / 2)
    return _Pace(float(f"{1 / step:.3g}"), 2 * np.ptp(times - step * rows) / times[-1], row)
