"""Judges far values by one question: does the rest of the row bear them out?

A far input is real if its row's target is unusual too, and a far target if its row's inputs are.
Where that leaves room for doubt, what decides is whether they spoil the fit of the other rows.
"""

import math
import shlex
from collections.abc import Mapping

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.cells import name_key, parse_number
from qceptron.data.dataset import Dataset, Finding, Verdict
from qceptron.data.far.evidence import LIKE_A_CODE, REPEATED, Evidence
from qceptron.data.far.gaps import far_values
from qceptron.data.phrases import counted, in_full, listed_names, listed_rows, quoted

Ranges = Mapping[str, tuple[float, float]]

# How far the rest of the far rows stands out, in deviations of the other rows.
_UNUSUAL, _UNMISTAKABLE = 0.5, 4
# Far rows spoil a fit if they raise the other rows' error by this factor.
_SPOILED = 1.1
# A real point on a curve bends a line too. Losing this share of the variance is more than that.
_RUINED = 0.25
# More rows than this share are a second state of the sensor, not a glitch.
_MOST_GLITCHES = 0.1
_FEWEST_ROWS = 8


def judge(data: Dataset, vouched: Ranges, training: Dataset | None = None) -> list[Finding]:
    """Far values within the range `vouched` for their column are real, and so are their rows.

    Rows to be scored are judged together with the `training` rows. Rows with no target are not.
    """
    if not data.labelled.any():
        return []
    data = data if data.labelled.all() else data.take(data.labelled)
    schema, columns = data.schema, _columns(data, training)
    names, groups = schema.features + schema.targets, [far_values(column) for column in columns]
    spans = {name_key(name): span for name, span in vouched.items()}
    is_vouched = np.zeros(len(columns[0]), np.bool_)
    for name, of_column in zip(names, groups, strict=True):
        low, high = spans.get(name_key(name), (math.inf, -math.inf))
        for far in of_column:
            is_vouched[far.rows] |= low <= far.low and far.high <= high

    findings = []
    for at, of_column in enumerate(groups):
        for far in (far for far in of_column if far.rows[0] < len(data)):
            verdict, beats = Verdict.REAL, data.beats[far.rows[far.rows < len(data)]]
            # A classifier clips a far input, which keeps its side, so only a code can harm it.
            if (far.repeats or not schema.classes) and not is_vouched[far.rows].all():
                verdict = _verdict(Evidence(schema, columns, groups, at, far))
            findings.append(Finding(names[at], far.low, far.high, beats, verdict))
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


def _verdict(evidence: Evidence) -> Verdict:
    far = evidence.far
    if len(evidence.other_rows) < _FEWEST_ROWS:
        return Verdict.REAL
    least, most = evidence.standing_out()
    if evidence.is_label:
        return Verdict.CODE if least < _UNUSUAL else Verdict.REAL
    if not far.repeats:
        if least > _UNUSUAL:
            is_lone = len(far.rows) == 1
            return Verdict.DOUBT if is_lone and evidence.spoils(_SPOILED, _RUINED) else Verdict.REAL
        is_rare = len(far.rows) <= max(2, _MOST_GLITCHES * len(evidence.other_rows))
        return Verdict.GLITCH if is_rare else Verdict.REAL

    # Zero is an everyday reading: darkness, or a motor at rest.
    is_zero, borne_out = far.low == 0, least > _UNMISTAKABLE
    if (borne_out or (is_zero and least > 0)) and evidence.partner < REPEATED:
        return Verdict.REAL
    if far.looks_like_code and (not borne_out or evidence.partner == LIKE_A_CODE):
        return Verdict.CODE
    if most < 2 * _UNUSUAL and evidence.spoils(_SPOILED if is_zero else 1):
        # An ordinary number is less surely a code, so a gate must still count its rows.
        return Verdict.CODE if evidence.classifies else Verdict.GLITCH
    is_spoiled = evidence.spoils(_SPOILED, _RUINED * (borne_out and not is_zero))
    return Verdict.DOUBT if is_spoiled else Verdict.REAL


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
        f"Took far values in {listed_names(columns)} for glitches, and set aside "
        f"{counted(len(rows), 'row')} ({listed_rows(rows)}). If they are real, cover them with "
        "--range."
    )
    return [note] if rows else []
