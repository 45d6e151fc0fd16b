"""Refuses data in which the sensors of one sample lie in several rows, or in several files."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from qceptron.data.columns.identifiers import MOSTLY, spelled_out
from qceptron.data.columns.times import is_time
from qceptron.data.phrases import listed_names, quoted
from qceptron.data.table import Table
from qceptron.errors import InputError

_NAMES_A_SENSOR = re.compile(
    r"(?:entity|sensor|channel|topic|field|measurement|metric|variable|parameter)(?: (?:id|name))?"
)
_SENSOR = re.compile(
    r"\b(?:(acc)(?:el|elerometer|eleration)?|(gyr)(?:o|oscope)?|(mag)(?:n|netometer)?"
    r"|(gravity|orientation|barometer))\b"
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


def refuse_file_per_sensor(source: str, names: Sequence[str]) -> None:
    found = {_SENSOR.search(spelled_out(PurePosixPath(name).stem)): name for name in names}
    sensors = {match[match.lastindex or 0]: name for match, name in found.items() if match}
    if len(sensors) > 1:
        raise InputError(
            f"{source} has a file for each sensor, such as {listed_names(sensors.values(), 3)}. "
            "Name the files of one sensor, or join each recording's files on time into one, "
            + _CURE
        )
