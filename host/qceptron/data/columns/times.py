"""Recognises a column of times, and turns it into values that sort the rows."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from qceptron.array_types import Floats
from qceptron.data.columns.identifiers import MIN_ROWS, identifier_kind, spelled_out, unix_tick
from qceptron.data.phrases import quoted
from qceptron.data.table import Column, Table
from qceptron.errors import InputError

DAY_SECONDS = 86_400
_TIME_OF_DAY = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?"
_CURE = "For --time, write numbers or dates like 2024-01-31 12:00:00."
_STAMP = re.compile(r"(?:\w+ ){0,3}(?:\d\d?:\d\d|\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\w+[-/.]\d{4})")
_TICKS = {
    r"\b(?:ms|msec|millis\w*)\b": 1e-3,
    r"\b(?:us|μs|usec|micros\w*)\b": 1e-6,
    r"\b(?:ns|nanos\w*)\b": 1e-9,
    r"\b(?:s|secs?|seconds)\b": 1,
    r"\b(?:min|minutes)\b": 60,
    r"\b(?:h|hours)\b": 3600,
}


def is_time(column: Column, is_first: bool = False) -> bool:
    if column.is_numeric:
        is_stamp = column.number_count and identifier_kind(column, is_first, True) == "a timestamp"
        return bool(is_stamp) and spelled_out(column.name) != "year"
    words = column.words[column.odd_words[:MIN_ROWS]].tolist()
    return len(words) == MIN_ROWS and all(map(_STAMP.match, words))


def tick_of(column: Column) -> tuple[float, bool, bool]:
    """The `tick`, `is_guessed` and `is_absolute` of a Clock."""
    if not column.number_count:
        return 1, False, not any(re.match(_TIME_OF_DAY, word) for word in column.words[:1])
    if tick := unix_tick(column.numbers):
        return tick, False, True
    name = spelled_out(f"{column.name} {column.unit}")
    if named := [tick for pattern, tick in _TICKS.items() if re.search(pattern, name)]:
        return named[0], False, False
    step = np.nanmean(np.r_[1, np.minimum(abs(np.diff(column.numbers)), 2)])
    # Sensor logs count in whole milliseconds, or in fractions of a second. Or it counts the rows.
    tick = 1e-3 if step > 1 or not np.nanmax(column.numbers % 1) else 1
    return tick * (abs(step - 1) > 0.05 or "stamp" in name), True, False


def column_times(table: Table, column: Column) -> Floats:
    """Numbers as they are and timestamps in seconds, with NaN for missing cells."""
    if column.number_count or not len(column.odd_words):
        table.refuse_typos(column, _CURE)
        return column.numbers
    rows, times = column.word_rows[column.odd_words], column.numbers.copy()
    texts = pd.Series(column.words[column.odd_words].astype(object))
    readings = _readings(texts)
    best = min(readings, key=lambda seconds: np.isnan(seconds).sum())
    if len(failed := np.flatnonzero(np.isnan(best))):
        place, text = table.place(column, rows[failed[0]]), quoted(texts[failed[0]])
        raise InputError(f"{place}: {text} is not a time like the others. {_CURE}")
    order = np.argsort(best, kind="stable")
    for other in readings:
        if not np.isnan(other).any() and np.any(np.diff(other[order]) < 0):
            raise InputError(
                f"{table.place(column, rows[0])}: dates like {quoted(texts[0])} may have the day "
                f"or the month first, which changes the order of the rows. {_CURE}"
            )
    times[rows] = best
    return times


def _readings(texts: "pd.Series[str]") -> list[Floats]:
    """The seconds under each format that the first cell allows; NaN where a cell does not fit."""
    if texts[:1].str.fullmatch(_TIME_OF_DAY).all():
        seconds = _seconds("1970-01-01 " + texts.str.replace(r"^(\d):", r"0\1:", regex=True))
        midnights = np.cumsum(np.diff(seconds, prepend=seconds[0]) < -DAY_SECONDS / 2)
        return [seconds + DAY_SECONDS * midnights]
    if texts[:1].str.match(r"\d{4}-\d\d-\d\d").all():
        return [_seconds(texts)]
    year_first = texts[0][:4].isdigit()
    with warnings.catch_warnings(action="ignore"):  # that 31/01 cannot have the month first
        forms = [
            guess_datetime_format(texts[0], dayfirst=day_first and not year_first)
            for day_first in (True, False)
        ]
    return [_seconds(texts, form or "ISO8601") for form in dict.fromkeys(forms)]


def _seconds(texts: "pd.Series[str]", form: str = "ISO8601") -> Floats:
    if form == "ISO8601":
        texts = texts.str.replace(",", ".").str.replace(r" (?:UTC|GMT)$", "Z", regex=True)
    moments = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
    return np.array((moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), np.float64)
