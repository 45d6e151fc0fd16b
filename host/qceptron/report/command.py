"""A library call as the command line that repeats it. Paths start below their shared folder."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.data.folders import paths_in, short_names
from qceptron.data.phrases import in_full, listed
from qceptron.data.selection import Selection
from qceptron.learning.options import OPTIONS, sort_keywords
from qceptron.report.parts import Command

# What a data set calls its source when that has no file name.
_ARRAYS = "the arrays"
_UNNAMED = (_ARRAYS, "the data frame", "standard input")
_STAND_INS = {"test": "TEST.csv", "model": "MODEL.qcp"}
# For the keywords that belong to one command, and so are not among OPTIONS.
_OWN_DEFAULTS = dict.fromkeys(("teach", "alarm", "confidence", "novelty", "by_recording"), False)


def command(caption: str, name: str, data: Dataset, request: Mapping[str, Any]) -> Command:
    """`request` holds the keywords of the call, in any form that the library takes."""
    files, remarks = {"data": _names(data.files.given)}, []
    if data.source in _UNNAMED:
        files["data"] = ["DATA.csv"]
        remarks.append(f"DATA.csv stands for {data.source}, saved as a file with a header.")
    if data.source == _ARRAYS:  # a file does not say which of its columns were y
        request = {**request, "target": data.schema.targets}
    for key, stand_in in _STAND_INS.items():
        if (given := request.get(key)) is None:
            continue
        names = _names(paths_in(given))
        if not names or {*names} & {name for taken in files.values() for name in taken}:
            meant = "what was passed from Python, saved as a file"
            if names:
                meant = f"another {listed(names)}"
            if len(names) > 1 or any(map(os.path.isdir, paths_in(given))):
                stand_in = "TEST"
            remarks.append(f"{stand_in} stands for {meant}.")
            names = [stand_in]
        files[key] = names
    if data.source not in _UNNAMED:
        remarks.append("Files are named without their folders, so run it where they are.")
    request = dict(request)
    if name == "predict":  # its model comes first, and has no flag
        files["data"][:0] = files.get("model", []) if request.pop("model") is not None else []
    words = ["qceptron", name, *("./" * file.startswith("-") + file for file in files["data"])]
    output = request.pop("output", None) or ("new.qcp" if name in ("train", "compare") else "")
    words += ["-o", PurePath(output).name] * bool(output)
    reading = {key: request[key] for key in request.keys() & vars(Selection())}
    selection = vars(sort_keywords(reading)[0])
    if name == "compare" and request.get("device") == "sim":
        del request["device"]
    for key, value in request.items():
        words += _option(key, files.get(key, selection.get(key, value)))
    return Command(caption, shlex.join(words), remarks)


def _names(paths: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(short_names(paths)))


def _option(name: str, value: Any) -> list[str]:
    known = OPTIONS.get(name)
    word = known.flag if known else "--" + name.replace("_", "-")
    default = known.default if known else _OWN_DEFAULTS.get(name)
    if value is None or (isinstance(value, str | bool | np.bool_) and value == default):
        return []
    if isinstance(value, bool | np.bool_):
        return [word if value else word.replace("--", "--no-")]
    if name == "missing":
        texts = [f"{column}=" * bool(column) + in_full(code) for column, code in value]
    elif isinstance(value, Mapping):
        between = ":" if name == "ranges" else ","
        texts = [f"{key}={_joined(entries, between)}" for key, entries in value.items()]
    else:
        texts = list(value) if known and known.kind == list[str] else [_joined(value, ",")]
    return [part for text in texts for part in (word, text)]


def _joined(values: Any, between: str) -> str:
    entries = np.ravel(values).tolist()
    return between.join(in_full(one) if isinstance(one, float) else str(one) for one in entries)
