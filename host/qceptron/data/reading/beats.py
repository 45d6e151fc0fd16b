"""Finds where a file's stream of readings is broken. `Dataset.beats` says what a beat is."""

import re
from collections.abc import Sequence

import numpy as np

from qceptron.array_types import Ints

# What a board or a sketch prints as it starts again.
RESET_BANNER = re.compile(
    r"\b(?:(?:re)?boot(?:ing|ed)?|reset|restart(?:ing|ed)?|initiali[sz]ing|rst:|rst cause)\b"
    r"|\bets [a-z]{3} |\bESP-ROM:|\b(?:Micro|Circuit)Python v?\d",
    re.IGNORECASE,
)
# A file is double-spaced if blank lines follow this share of its readings.
_MOSTLY = 0.9


def beats_of(rows: Ints, breaks: Sequence[int], blanks: Sequence[int]) -> Ints:
    """All are rows of the file: the readings, lines that break their stream, and blank lines."""
    steps = np.ones(len(rows) + 1, np.int64)
    steps[np.searchsorted(rows, breaks)] = 2
    if len(blanks) and len(rows) > 1:
        starts = np.flatnonzero(np.diff(blanks, prepend=-1) > 1)
        before = np.searchsorted(rows, np.asarray(blanks)[starts])
        longest_run = np.zeros_like(steps)
        np.maximum.at(longest_run, before, np.diff(starts, append=len(blanks)))
        spacing = np.quantile(longest_run[1:-1], 1 - _MOSTLY, method="lower")
        steps[longest_run > spacing] = 2
    steps[0] = 0
    return np.cumsum(steps[:-1])
