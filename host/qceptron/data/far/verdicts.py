"""Judges odd values by one question: does the rest of the row bear them out?

A far input is real if its row's target is unusual too, and a far target if its row's inputs are.
Where that leaves room for doubt, what decides is whether they lie off the fit of the other rows.
"""

import math
import shlex
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.cells import name_key, parse_number
from qceptron.data.dataset import Dataset, Finding, Verdict
from qceptron.data.far.fit import MOST_GLITCHES, Fit
from qceptron.data.far.gaps import FarValues, far_values, separation
from qceptron.data.phrases import counted, in_full, listed_names, listed_rows, quoted

Ranges = Mapping[str, tuple[float, float]]

# How far the rest of the far rows stands out, in deviations of the other rows.
_UNUSUAL, _UNMISTAKABLE = 0.5, 4
_FEWEST_ROWS = 8


def judge(data: Dataset, vouched: Ranges, training: Dataset | None = None) -> list[Finding]:
    """Far values within the range `vouched` for their column are real, and so are their rows.

    Rows to be scored are judged together with the `training` rows. Rows with no target are not.
    """
    if not data.labelled.any():
        return []
    data = data if data.labelled.all() else data.take(data.labelled)
    schema, columns = data.schema, _columns(data, training)
    names, evidence = schema.features + schema.targets, _Evidence(data, columns)
    given = {name_key(name): span for name, span in vouched.items()}
    spans = [given.get(name_key(name), (math.inf, -math.inf)) for name in names]
    is_vouched = np.zeros(len(columns[0]), np.bool_)
    for at, far in evidence.groups:
        is_vouched[far.rows] |= spans[at][0] <= far.low and far.high <= spans[at][1]

    findings = []
    for at, far in (group for group in evidence.groups if group[1].rows[0] < len(data)):
        # A classifier clips a far input, which keeps its side, so only a code can harm it.
        may_harm = (far.repeats or not schema.classes) and not is_vouched[far.rows].all()
        verdict = evidence.verdict(at, far) if may_harm else Verdict.REAL
        beats = data.beats[far.rows[far.rows < len(data)]]
        findings.append(Finding(names[at], far.low, far.high, beats, verdict))
    for at, fit in enumerate(() if schema.classes else evidence.fits, len(schema.features)):
        rows, (low, high) = fit.glitches(), spans[at]
        rows = rows[(rows < len(data)) & ((columns[at][rows] < low) | (columns[at][rows] > high))]
        if 0 < len(rows) <= max(1, MOST_GLITCHES * len(data)):
            findings.append(Finding(names[at], low, high, data.beats[rows], Verdict.GLITCH))
    return findings


def _columns(data: Dataset, training: Dataset | None) -> list[Floats]:
    """The inputs and the targets. A class counts as the number that names it, or else its index."""
    columns = data.columns
    if training:
        columns = [np.concatenate(pair) for pair in zip(columns, training.columns, strict=True)]
    for at, classes in enumerate(data.schema.classes, len(data.schema.features)):
        numbers = [parse_number(name) for name in classes]
        labels = [index if number is None else number for index, number in enumerate(numbers)]
        columns[at] = np.array(labels, np.float64)[columns[at].astype(np.int64)]
    return columns


class _Evidence:
    def __init__(self, data: Dataset, columns: list[Floats]) -> None:
        self._inputs, self._classifies = len(data.schema.features), bool(data.schema.classes)
        self._columns = columns
        # A far class is only a class, unless its number looks like a code.
        self.groups = [
            (at, far)
            for at, column in enumerate(columns)
            for far in far_values(column)
            if at < self._inputs or not self._classifies or far.looks_like_code
        ]

    @cached_property
    def fits(self) -> list[Fit]:
        """For each target, or for each class."""
        usual = self._rows_without([far for _, far in self.groups])
        if len(usual) < _FEWEST_ROWS:
            return []
        inputs = np.column_stack(self._columns[: self._inputs])
        return [Fit(inputs, target, usual) for target in self._targets()]

    def verdict(self, at: int, far: FarValues) -> Verdict:
        is_input = at < self._inputs
        opposite = [other for its, other in self.groups if (its < self._inputs) != is_input]
        others = self._rows_without([far, *opposite])
        if len(others) < _FEWEST_ROWS:
            return Verdict.REAL
        partners = [other for other in opposite if np.isin(far.rows, other.rows).mean() > 0.5]
        side = self._targets() if is_input else self._columns[: self._inputs]
        own, usual = (np.column_stack([one[rows] for one in side]) for rows in (far.rows, others))
        if not (is_input and self._classifies):  # so that a stray cell among them does not count
            own[:] = np.median(own, axis=0)
        # A failed read often puts one number, or a code, in every cell of its row.
        failed = [one.low for one in partners if one.looks_like_code or one.low == far.low != 0]
        standing, shift = separation(np.where(np.isin(own, failed), usual.mean(0), own), usual)
        if self._classifies and not is_input:
            return Verdict.CODE if standing < _UNUSUAL else Verdict.REAL
        if far.looks_like_code and standing < _UNMISTAKABLE:
            return Verdict.CODE
        off = [fit for fit in self.fits if fit.is_off(far.rows, surely=far.repeats)]
        is_rare = len(far.rows) <= max(2, MOST_GLITCHES * len(others))
        # Zero is an everyday reading: darkness, or a motor at rest.
        # And beside a target that is mostly zero, such as rain, every other value is far.
        is_event = not (is_input or far.repeats) and np.mean(self._columns[at][others] == 0) > 0.8
        if not off or is_event or (far.low == 0 and standing > 0):
            return Verdict.REAL
        is_end = not is_input and any(fit.is_end(far.rows) for fit in off)
        if shift < 2 * _UNUSUAL if far.repeats else standing < _UNUSUAL and is_rare and not is_end:
            # An ordinary number is less surely a code, so a gate must still count its rows.
            return Verdict.CODE if self._classifies else Verdict.GLITCH
        # One point, however often it was logged, may be a span point or a stuck sensor.
        is_stuck = standing < _UNMISTAKABLE or any(one.repeats for one in partners)
        is_point = len(far.rows) == 1 or (far.repeats and is_stuck and not self._classifies)
        is_wild = is_point and any(fit.is_wild(far.rows) for fit in off)
        return Verdict.DOUBT if is_wild else Verdict.REAL

    def _targets(self) -> list[Floats]:
        targets = self._columns[self._inputs :]
        if self._classifies:
            return [1.0 * (column == label) for column in targets for label in np.unique(column)]
        return targets

    def _rows_without(self, groups: list[FarValues]) -> Ints:
        rows = np.arange(len(self._columns[0]))
        return np.delete(rows, np.concatenate([rows[:0], *(far.rows for far in groups)]))


def doubt_text(data: Dataset) -> str | None:
    """Why training cannot go on without the user's word, if it cannot."""
    found = next((found for found in data.far if found.verdict is Verdict.DOUBT), None)
    if found is None:
        return None
    column = data.columns[(data.schema.features + data.schema.targets).index(found.column)]
    rows = data.places(np.isin(data.beats, found.beats))
    value, low, high = map(in_full, (found.low, column.min(), column.max()))
    code, real = (shlex.quote(f"{found.column}={text}") for text in (value, f"{low}:{high}"))
    return (
        f"{data.source}, column {quoted(found.column)}: {value} "
        f"({listed_rows(rows)}) lies far from the other values and spoils "
        "their fit, but it may be real. If it means 'no reading', pass "
        f"--missing {code}. If it is real, pass --range {real}."
    )


def glitch_notes(data: Dataset) -> list[str]:
    rows = data.places(data.marked(Verdict.GLITCH))
    columns = dict.fromkeys(found.column for found in data.far if found.verdict is Verdict.GLITCH)
    note = (
        f"Set aside {counted(len(rows), 'row')} as glitches in {listed_names(columns)}, far off "
        f"the fit of the others ({listed_rows(rows)}). If they are real, cover them with --range."
    )
    return [note] if rows else []
