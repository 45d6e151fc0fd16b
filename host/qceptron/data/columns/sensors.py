"""Refuses data in which the sensors of one sample lie in several rows."""

import re

import pandas as pd

from qceptron.data.columns.identifiers import MOSTLY, spelled_out
from qceptron.data.columns.times import is_time
from qceptron.data.phrases import listed_names, quoted
from qceptron.data.table import Table
from qceptron.errors import InputError

_NAMES_A_SENSOR = re.compile(
    r"(?:entity|sensor|channel|topic|field|measurement|metric|variable|parameter)(?: (?:id|name))?"
)
_CURE = "with a column for each sensor. To use the data as it stands, pass --as-is."


def refuse_row_per_sensor(table: Table) -> None:
    """Such a table has times, one column of values, and one that says whose value it is."""
    others = [column for column in table.columns if not is_time(column, column is table.columns[0])]
    if table.times is None or sum(column.is_numeric for column in others) > 1:
        return
    for column in (column for column in others if len(column.words) == len(table.times)):
        rows = pd.DataFrame({"name": column.words.astype(object), "time": table.times})
        names, is_shared = rows["name"].unique(), rows.drop_duplicates()["time"].duplicated(False)
        is_named = _NAMES_A_SENSOR.fullmatch(spelled_out(column.name))
        take_turns = rows["name"].ne(rows["name"].shift()).mean() > 0.5
        if len(names) > 1 and (is_named or (take_turns and is_shared.mean() > MOSTLY)):
            raise InputError(
                f"{table.source} has a row for each sensor: column {quoted(column.name)} names "
                f"{listed_names(names, 3)}. Pivot it to a row for each moment, {_CURE}"
            )
