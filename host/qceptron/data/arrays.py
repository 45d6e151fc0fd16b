"""Turns arrays and data frames into the same table that a file gives."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from qceptron.data.cells import tidy
from qceptron.data.reading.column_builder import ColumnBuilder
from qceptron.data.table import Column, Table, unique_names, word_array
from qceptron.errors import InputError


def frame_table(frame: pd.DataFrame) -> Table:
    if frame.empty:
        raise InputError("The data frame has no rows or no columns.")
    table = _table([frame], [""] * frame.shape[1], None)
    if isinstance(frame.index, pd.DatetimeIndex) and not frame.index.hasnans:
        return replace(table, stamps=(frame.index - frame.index[0]).total_seconds().to_numpy())
    return table


def pair_table(features: ArrayLike, targets: ArrayLike | None) -> Table:
    """Columns without names are called as on a board: x1, x2, ... and y (or y1, y2, ...)."""
    frames = [_frame(features, "X")]
    defaults = [f"x{position}" for position in range(1, frames[0].shape[1] + 1)]
    if targets is not None:
        frames.append(_frame(targets, "y"))
        rows, count = frames[1].shape
        if rows != len(frames[0]):
            raise InputError(f"X has {len(frames[0])} rows but y has {rows}. They must be equal.")
        defaults += ["y"] if count == 1 else [f"y{position}" for position in range(1, count + 1)]
    return _table(frames, defaults, len(defaults) - frames[0].shape[1])


def _frame(data: Any, role: str) -> pd.DataFrame:
    cure = "Give a row per sample, all of one length."
    try:
        cells = data if isinstance(data, pd.Series | pd.DataFrame) else np.asanyarray(data)
        frame = pd.DataFrame(cells) if cells.ndim in (1, 2) else None
    except (ValueError, TypeError) as error:
        raise InputError(f"{role} is not a table. {cure}") from error
    if frame is None:
        raise InputError(f"{role} has {cells.ndim} dimensions. {cure}")
    if frame.empty:
        raise InputError(f"{role} is empty. {cure}")
    return frame


def _own_names(frame: pd.DataFrame) -> list[str]:
    if frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        return [""] * frame.shape[1]
    return [tidy(str(name)) for name in frame.columns]


def _table(frames: list[pd.DataFrame], defaults: list[str], given_targets: int | None) -> Table:
    own = [name for frame in frames for name in _own_names(frame)]
    names = unique_names([name or default for name, default in zip(own, defaults, strict=True)])
    series = [cells for frame in frames for _, cells in frame.items()]
    return Table(
        source="the data frame" if given_targets is None else "the arrays",
        columns=list(map(_column, names, map(bool, own), series)),
        file_rows=np.arange(1, len(frames[0]) + 1, dtype=np.int64),
        beats=np.arange(len(frames[0]), dtype=np.int64),
        has_header=any(_own_names(frames[0])),
        from_arrays=given_targets is not None,
        given_targets=given_targets,
    )


def _column(name: str, named: bool, cells: "pd.Series[Any]") -> Column:
    if cells.dtype.kind in "biuf":
        numbers = cells.to_numpy(np.float64, na_value=np.nan)
        finite = np.where(np.isfinite(numbers), numbers, np.nan)
        return Column(name, named, finite, word_array(), np.empty(0, np.int64))
    builder = ColumnBuilder(name, named, ".")
    builder.extend(list(map(_text, cells.astype(object).where(cells.notna(), ""))))
    return builder.column()


def _text(cell: object) -> str:
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)
