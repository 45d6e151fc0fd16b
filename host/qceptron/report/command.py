"""A library call as the command line that repeats it. Files are named without their folders."""

import os
import shlex
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.data.selection import Selection
from qceptron.learning.options import Options, flag, sort_keywords
from qceptron.report.parts import Command
from qceptron.report.wording import number

# What a data set calls its source when that has no file name.
_ARRAYS = "the arrays"
_UNNAMED = (_ARRAYS, "the data frame", "standard input")
_STAND_INS = {"test": "TEST.csv", "model": "MODEL.qcp"}
_DEFAULTS = vars(Selection()) | vars(Options()) | {"device": "sim"}


def command(caption: str, name: str, data: Dataset, request: Mapping[str, Any]) -> Command:
    """`request` holds the keywords of the call, in any form that the library takes."""
    files, remarks = {"data": PurePath(data.source).name}, []
    if data.source in _UNNAMED:
        files["data"] = "DATA.csv"
        remarks.append(f"DATA.csv stands for {data.source}, saved as a file with a header.")
    if data.source == _ARRAYS:  # a file does not say which of its columns were y
        request = {**request, "target": data.schema.targets}
    for key, stand_in in _STAND_INS.items():
        if (given := request.get(key)) is None:
            continue
        file = PurePath(given).name if isinstance(given, str | os.PathLike) else None
        if file is None or file in files.values():
            meant = f"another {file}" if file else "what was passed from Python, saved as a file"
            remarks.append(f"{stand_in} stands for {meant}.")
            file = stand_in
        files[key] = file
    words = ["qceptron", name, "./" * files["data"].startswith("-") + files["data"]]
    reading = request.keys() & vars(Selection())
    selection = vars(sort_keywords({key: request[key] for key in reading})[0])
    for key, value in request.items():
        words += _option(key, files.get(key, selection.get(key, value)))
    return Command(caption, shlex.join(words), remarks)


def _option(name: str, value: Any) -> list[str]:
    if value is None or (isinstance(value, str) and value == _DEFAULTS.get(name)):
        return []
    if isinstance(value, bool | np.bool_):
        changed = value != _DEFAULTS.get(name, False)
        return [flag(name if value else f"no_{name}")] if changed else []
    return [word for text in _arguments(name, value) for word in (flag(name), text)]


def _arguments(name: str, value: Any) -> list[str]:
    """An entry for each time that the option is given."""
    if name == "missing":
        return [f"{column}=" * bool(column) + number(code) for column, code in value]
    if isinstance(value, Mapping):
        between = ":" if name == "ranges" else ","
        return [f"{key}={_joined(entries, between)}" for key, entries in value.items()]
    return list(value) if name in ("target", "drop", "keep") else [_joined(value, ",")]


def _joined(values: Any, between: str) -> str:
    entries = np.ravel(values).tolist()
    return between.join(number(one) if isinstance(one, float) else str(one) for one in entries)
