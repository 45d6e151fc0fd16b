"""A phone's recording: a folder or a zip archive with a file for each sensor, joined on time."""

import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from qceptron.array_types import Floats
from qceptron.data.columns.clocks import is_clock, with_clock
from qceptron.data.columns.times import is_time
from qceptron.data.phrases import listed_names
from qceptron.data.reading.sheets import Openable
from qceptron.data.selection import Selection
from qceptron.data.table import NoRowsError, Table
from qceptron.errors import InputError

_SENSOR = re.compile(
    r"(?i)(?<![a-z])(?P<sensor>(?:total|linear)?[ _-]?(?:acc(?:el|elerometer|eleration)?"
    r"|gyro?|gyroscope|mag|magn|magnetometer|gravity|orientation|barometer|raw data))"
    r"(?P<twin>[ _-]?uncalibrated)?(?![a-z])"
)
# For each recording, by a path that stands for it: the file of each sensor.
Recordings = dict[str, dict[str, Openable]]


def sensor_recordings(paths: Sequence[str]) -> tuple[Recordings, list[str]]:
    """With the files beside them that are not read. None are found unless one has two sensors."""
    found: Recordings = {}
    rest = []
    for path in paths:
        is_zip = path.lower().endswith(".zip") and zipfile.is_zipfile(path)
        for file in _members(path) if is_zip else [Path(path)]:
            match = _SENSOR.search(file.stem)
            if match and not match["twin"]:
                own = (file.stem[: match.start()] + file.stem[match.end() :]).strip(" _-.")
                key = path if is_zip else str(Path(path).parent / own)
                found.setdefault(key, {})[match["sensor"].strip(" _-")] = file
            elif not is_zip:
                rest.append(path)
    # As Sensor Logger and phyphox write it.
    has_metadata = any(
        Path(path).match("Metadata.csv") or Path(path).match("meta/*") for path in rest
    )
    is_phone = any(len(files) > 1 or key in paths for key, files in found.items()) or has_metadata
    return (found, rest) if is_phone and found else ({}, [])


def _members(path: str) -> list[zipfile.Path]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in sorted(archive.namelist()) if "__MACOSX" not in name]
    return [zipfile.Path(path, name) for name in names if name.lower().endswith(".csv")]


def joined_on_time(
    source: str, files: dict[str, Openable], read: Callable[[Openable], Table]
) -> Table:
    """The first sensor keeps its rows, and each other gives its reading that is nearest in time."""
    parts = {}
    for sensor, file in sorted(files.items(), key=lambda item: item[0].lower()):
        try:
            parts[sensor] = _timed(read(file))
        except NoRowsError:
            continue  # a phone writes an empty file for a sensor that it lacks
    if not parts:
        raise NoRowsError(f"{source} has no rows of data.")
    (first, moments), columns = next(iter(parts.values())), []
    # Sensors of three axes come first, so that a window's triples are theirs.
    for sensor, (table, times) in sorted(
        parts.items(), key=lambda item: len(item[1][0].columns) != 3
    ):
        if times.min() > moments.max() or times.max() < moments.min():
            raise InputError(
                f"{table.source} and {first.source} share no stretch of time, so they cannot be "
                "joined. Name the files of one sensor, or move the odd one away."
            )
        own, places = np.unique(times, return_index=True)
        rows = places[pd.Index(own).get_indexer(pd.Index(moments), method="nearest")]
        rows = np.arange(len(times)) if table is first else rows
        for column in table.columns:
            table.refuse_typos(column, "Correct the cell, or empty it to skip the row.")
            plain = replace(column, words=column.words[:0], word_rows=rows[:0], worded=None)
            columns.append(
                replace(plain, name=f"{sensor}_{column.name}", numbers=column.numbers[rows])
            )
    notes = (*first.notes, f"Joined {listed_names(parts, 9)} on the times of the first.")
    return replace(
        first, source=source, columns=columns, stamps=moments, has_header=True, notes=notes
    )


def _timed(table: Table) -> tuple[Table, Floats]:
    """Its columns of readings, and their times in seconds."""
    raw = Selection(raw=True)
    timed = with_clock(table, raw)
    if timed.times is None or not timed.clock:
        raise InputError(
            f"{table.source} has no column of times, by which to join it to the other sensors. "
            "Name the files of one sensor, or pass --as-is to read each file as a recording."
        )
    readings = [
        column
        for column in table.columns
        if column.is_numeric
        and column.name != timed.clock.name
        and not (is_time(column, column is table.columns[0]) or is_clock(table, column, raw))
    ]
    return replace(table, columns=readings), timed.times * (timed.clock.tick or 1)
