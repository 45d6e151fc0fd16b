"""Recognises columns that number or date the rows. In a sorted file they give the label away.

A name that can mean nothing else decides alone. A name that could also be a measurement needs the
shape of a counter too, and being sorted is never enough.
"""

import re

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.table import Column

# Fewer rows than this show no shape: a truth table counts up too.
MIN_ROWS = 8
# Counters restart when a board does, and clocks stall, so a shape need only hold this often.
MOSTLY = 0.9

_UNIT = r"(?: (?:in )?(?:s|ms|us|µs|ns|sec|secs|seconds|min|minutes|h|hours|utc))?"
_ID = re.compile(
    r"(?:.* )?(?:id|uid|uuid)(?: (?:number|no|nr|num))?|id .*|rowid|index|idx|unnamed \d+"
    r"|(?:row|line|seq|sequence|serial|sample|record|case|obs|code|sample code) "
    r"(?:number|num|no|nr|index|idx|names?)"
)
_CLOCK = re.compile(
    rf"(?:.* )?(?:timestamp|time stamp|datetime|date time|date|millis|micros|uptime){_UNIT}"
    rf"|(?:unix|epoch|unix time|unixtime|epoch time){_UNIT}|ticks (?:ms|us)"
)
_CLOCK_IF_RISING = re.compile(
    rf"(?:time|zeit|temps|tiempo|elapsed|elapsed time|time elapsed|clock|ts|ticks?){_UNIT}"
    r"|t (?:s|ms|us|sec)|ms|us|sec|secs|seconds|milliseconds|microseconds"
)
_COUNTER_IF_STEADY = re.compile(
    r"|t|n|i|k|no|nr|num|number|row|line|seq|sequence|sample|record|obs|count|counter|step|frame"
    r"|packet|iteration|trial|.* time"
)


def identifier_kind(column: Column, is_first: bool, has_header: bool) -> str | None:
    """What the column is, in words for a note; None for what may be a measurement."""
    numbers = column.numbers[~np.isnan(column.numbers)]
    whole = bool(np.all(numbers == np.floor(numbers)))
    name = spelled_out(column.name) if column.named else None
    if name is not None:
        if whole and _ID.fullmatch(name):
            return "an id"
        is_year = name == "year" and whole and numbers.min() >= 1900 and numbers.max() <= 2200
        if is_year or _CLOCK.fullmatch(name):
            return "a timestamp"
        if _CLOCK_IF_RISING.fullmatch(name) and _rises(numbers):
            return "a timestamp"
        if _COUNTER_IF_STEADY.fullmatch(name) and len(numbers) > 2 and is_steady(numbers):
            return "a row number" if whole else "a timestamp"
    elif is_first and has_header and whole and _all_differ(numbers):
        return "a row number"  # R and pandas leave this column's name blank

    if len(numbers) < MIN_ROWS:
        return None
    if whole and _counts_rows(numbers):
        return "a row number"
    if unix_tick(numbers) and _rises(numbers):
        return "a timestamp"
    if name is None and is_first and is_steady(numbers):
        return "a row number" if np.median(np.diff(numbers)) == 1 else "a timestamp"
    return None


def spelled_out(name: str) -> str:
    """Lower-case words, so that sampleID, Sample_Id and sample (id) are alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def _all_differ(numbers: Floats) -> bool:
    return len(np.unique(numbers)) == len(numbers)


def _rises(numbers: Floats) -> bool:
    """Runs one way, newest first or last, but for a few restarts."""
    steps = np.diff(numbers)
    up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(up + down > 1 and max(up, down) >= MOSTLY * (up + down))


def is_steady(numbers: Floats) -> bool:
    """Climbs by nearly the same step on every row, as a loop with a delay does."""
    steps = np.diff(numbers)
    usual = np.median(steps)
    return bool(usual > 0 and np.mean(np.abs(steps - usual) <= 0.2 * usual) >= MOSTLY)


def _counts_rows(numbers: Floats) -> bool:
    """Counts from 0 or 1: in order with a few gaps or restarts, or whole but shuffled."""
    if numbers.min() not in (0, 1):
        return False
    is_shuffled = numbers.max() - numbers.min() == len(numbers) - 1 and _all_differ(numbers)
    return bool(is_shuffled or np.mean(np.diff(numbers) == 1) >= MOSTLY)


def unix_tick(numbers: Floats) -> float:
    """The seconds in a tick, if these are dates from 2008 to 2039, a few years apart; or else 0."""
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    ticks = (tick for tick in (1, 1e-3, 1e-6, 1e-9) if 1.2e9 <= low * tick <= high * tick <= 2.2e9)
    return next(ticks, 0) if high - low < 0.1 * low else 0
