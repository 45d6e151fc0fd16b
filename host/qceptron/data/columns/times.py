"""Turns a column of numbers or timestamps into values that sort the rows."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from qceptron.array_types import Floats
from qceptron.data.phrases import quoted
from qceptron.data.table import Column, Table
from qceptron.errors import InputError

DAY_SECONDS = 86_400
_TIME_OF_DAY = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?"
_CURE = "For --time, write numbers or dates like 2024-01-31 12:00:00."


def column_times(table: Table, column: Column) -> Floats:
    """Numbers as they are and timestamps in seconds, with NaN for missing cells."""
    if column.is_numeric or column.is_empty:
        table.refuse_typos(column, _CURE)
        return column.numbers
    if column.number_count:
        index = int(np.flatnonzero(~np.isnan(column.numbers))[0])
        raise InputError(f"{table.place(column, index)}: a number among timestamps. {_CURE}")
    rows = column.word_rows[column.odd_words]
    texts = pd.Series(column.words[column.odd_words].astype(object))
    times = np.full(len(column.numbers), np.nan)
    if len(rows) == 0:
        return times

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
        seconds += DAY_SECONDS * midnights
        return [seconds]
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
