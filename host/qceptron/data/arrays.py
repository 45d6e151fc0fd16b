"""Turns arrays and data frames into the same table that a file gives."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from qceptron.data.cells import tidy
from qceptron.data.reading.column_builder import ColumnBuilder
from qceptron.data.table import Column, Table, unique_names
from qceptron.errors import InputError


def frame_table(frame: pd.DataFrame) -> Table:
    if frame.empty:
        raise InputError("The data frame has no rows or no columns.")
    names = _own_names(frame)
    return _table("the data frame", [frame], names, [bool(name) for name in names], None)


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
    own = [name for frame in frames for name in _own_names(frame)]
    names = [name or default for name, default in zip(own, defaults, strict=True)]
    given_targets = len(names) - frames[0].shape[1]
    return _table("the arrays", frames, names, [bool(name) for name in own], given_targets)


def _frame(data: Any, role: str) -> pd.DataFrame:
    cure = "Give a row per sample, all of one length."
    if isinstance(data, pd.Series):
        data = data.to_frame()
    if not isinstance(data, pd.DataFrame):
        try:
            cells = np.asanyarray(data)
            if cells.ndim not in (1, 2):
                raise InputError(f"{role} has {cells.ndim} dimensions. {cure}")
            data = pd.DataFrame(cells)
        except InputError:
            raise
        except (ValueError, TypeError) as error:
            raise InputError(f"{role} is not a table. {cure}") from error
    frame: pd.DataFrame = data
    if frame.empty:
        raise InputError(f"{role} is empty. {cure}")
    return frame


def _own_names(frame: pd.DataFrame) -> list[str]:
    if frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        return [""] * frame.shape[1]
    return [tidy(str(name)) for name in frame.columns]


def _table(
    source: str,
    frames: list[pd.DataFrame],
    names: list[str],
    named: list[bool],
    given_targets: int | None,
) -> Table:
    series = [cells for frame in frames for _, cells in frame.items()]
    feature_count = len(series) - (given_targets or 0)
    return Table(
        source=source,
        columns=list(map(_column, unique_names(names), named, series)),
        file_rows=np.arange(1, len(frames[0]) + 1, dtype=np.int64),
        has_header=any(named[:feature_count]),
        from_arrays=given_targets is not None,
        given_targets=given_targets,
    )


def _column(name: str, named: bool, cells: "pd.Series[Any]") -> Column:
    if cells.dtype.kind in "biuf":
        return Column.of_numbers(name, named, cells.to_numpy(np.float64, na_value=np.nan))
    builder = ColumnBuilder(name, named, ".")
    builder.extend(
        ["" if gap else _text(cell) for cell, gap in zip(cells, cells.isna(), strict=True)]
    )
    return builder.column()


def _text(cell: object) -> str:
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)
