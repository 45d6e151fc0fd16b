"""Unfolds a table that has a whole window on each line, as NanoEdge logs it."""

from dataclasses import replace

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.columns.labels import distinct_labels
from qceptron.data.limits import MAX_OUTPUTS
from qceptron.data.selection import Selection
from qceptron.data.table import Column, Table, word_array
from qceptron.errors import InputError

_FEWEST_CELLS, _FEWEST_READINGS, _MOST_AXES, _MOST_LINES, _MOST_ROWS = 32, 16, 9, 500, 5000
# No sensor has this many axes.
_SURELY_LINES = 128


def unfolded(table: Table, selection: Selection, model_axes: int | None = None) -> Table:
    """With a reading on each row, if its lines are windows. Raises if those are not wanted."""
    names = (*selection.target, *selection.drop, selection.group, selection.time)
    aside = {table.find_option(name) for name in names if name}
    cells = [column for column in table.columns if column.is_numeric and column not in aside]
    if not selection.axes and (
        selection.as_is or len(cells) < _FEWEST_CELLS or not table.files.paths
    ):
        return table
    if model_axes:
        is_wide = len(cells) >= _FEWEST_READINGS * model_axes and len(cells) % model_axes == 0
        axes = selection.axes or model_axes * (is_wide and selection.raw and not table.has_header)
    else:
        axes = selection.axes or _axes_of(table, cells, selection.raw)
    if not axes:
        return table
    if not selection.raw:
        raise InputError(
            f"{table.source}: each line looks like a window of {len(cells) // axes} readings, not "
            f"a sample of {len(cells)} features. Pass --window auto, or to use the data as it "
            "stands, --as-is."
        )
    if len(cells) % axes:
        raise InputError(
            f"{table.source} has {len(cells)} numbers on a line, which are not whole readings of "
            f"--axes {axes}. If one is a label, name it with --target."
        )
    return _unfold(table, cells, axes)


def _unfold(table: Table, cells: list[Column], axes: int) -> Table:
    for column in cells:
        table.refuse_typos(column, "Correct the cell, or delete the line.")
    length, values = len(cells) // axes, np.column_stack([column.numbers for column in cells])
    lines = np.repeat(np.arange(len(values)), length)
    columns = [
        Column(f"axis{at + 1}", True, numbers, word_array(), lines[:0])
        for at, numbers in enumerate(values.reshape(-1, axes).T)
    ]
    for column in (column for column in table.columns if column not in cells):
        rows = (length * column.word_rows[:, None] + np.arange(length)).ravel()
        words = np.repeat(column.words, length)
        columns.append(Column(column.name, column.named, column.numbers[lines], words, rows))
    note = f"Took each line for {length} readings of {axes} axes in turn; --axes changes that."
    return replace(
        table,
        columns=columns,
        file_rows=table.file_rows[lines],
        beats=np.arange(len(lines)) + lines,
        takes=lines,
        has_header=True,
        file_numbers=None if table.file_numbers is None else table.file_numbers[lines],
        stamps=None,
        notes=(*table.notes, note.replace("of 1 axes in turn", "of one axis")),
    )


def _classes_of(table: Table, cells: list[Column]) -> Ints:
    """Each line's label, or else its file."""
    if others := [column for column in table.columns if column not in cells]:
        return distinct_labels(others[-1]).codes
    return 0 * table.beats if table.file_numbers is None else table.file_numbers


def _axes_of(table: Table, cells: list[Column], is_raw: bool) -> int:
    """0 if they are not windows, in which each cell echoes others and its place says nothing."""
    classes, width = _classes_of(table, cells), len(cells)
    if not is_raw and not 1 < len(np.unique(classes)) <= MAX_OUTPUTS:
        return 0
    rows = np.arange(0, len(classes), 1 + len(classes) // _MOST_ROWS)
    lines, classes = np.nan_to_num([column.numbers[rows] for column in cells]).T, classes[rows]
    counts = [
        n for n in range(1, _MOST_AXES + 1) if width % n == 0 and width >= _FEWEST_READINGS * n
    ]
    for axes in counts:
        cubes = (lines[classes == one][:_MOST_LINES] for one in np.unique(classes))
        cubes = (cube.reshape(len(cube), -1, axes) for cube in cubes)
        waves = [cube - cube.mean(axis=1, keepdims=True) for cube in cubes]
        if all(map(_is_placeless, waves)) and any(map(_echoes, waves)):
            return _interleaved(lines, counts)
    return _interleaved(lines, counts) if is_raw and width >= _SURELY_LINES else 0


def _interleaved(lines: Floats, counts: list[int]) -> int:
    """The fewest axes beyond which more would be neither more distinct nor much smoother."""
    lines, spread = lines[:: 1 + len(lines) // _MOST_LINES], lines.std() + 1e-300
    lines = (lines - lines.mean(axis=1, keepdims=True)) / spread
    apart, rough = [], []
    for axes in counts:
        cube = lines.reshape(len(lines), -1, axes)
        sizes = np.log(cube.std(axis=1).mean(axis=0) + 1e-6)
        apart.append(cube.mean(axis=(0, 1)).std() / (lines.std() + 1e-300) + sizes.std())
        rough.append(np.abs(np.diff(cube, axis=1)).mean())
    if max(apart) > 0.1:
        return next(n for n, one in zip(counts, apart, strict=True) if one >= 0.9 * max(apart))
    return 3 if 3 in counts and rough[counts.index(3)] < rough[0] / 2 else 1


def _is_placeless(waves: Floats) -> bool:
    """Whether the lines' mean is flat, but for chance."""
    return len(waves) >= 10 and bool(
        np.mean(waves.mean(axis=0) ** 2) <= (0.05 + 2 / len(waves)) * np.mean(waves**2)
    )


def _echoes(waves: Floats) -> bool:
    strongest = max(abs(np.mean(waves[:, lag:] * waves[:, :-lag])) for lag in range(1, 9))
    return bool(strongest > 0.3 * np.mean(waves**2))
