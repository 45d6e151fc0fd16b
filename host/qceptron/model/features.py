"""The features of many windows at once, by the core's own source.

Its loops never branch on a reading. So where a board has one word, they are given here an array
with that word of every window, and numpy does each step for all of them.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np

from qceptron.array_types import Ints, Words
from qceptron.model.framing import Framing
from qceptron.model.on_arrays import on_arrays
from qceptron_core.signals import bands, ring, shape
from qceptron_core.window import Window

# Fewer columns would spend the time in Python, and more words would leave the cache.
_FEWEST_COLUMNS, _BATCH_WORDS = 2048, 1 << 20


class _Columns:
    """A buffer of every window. Each window may ask for another place in it."""

    def __init__(self, words: Words) -> None:
        self.words, self._windows = words, np.arange(words.shape[1])

    def __getitem__(self, at: int | Ints) -> Words:
        return self.words[at, self._windows] if np.ndim(at) else self.words[at].copy()

    def __setitem__(self, at: int, values: Words) -> None:
        self.words[at] = values


_describe, _measure = on_arrays(ring.describe), on_arrays(bands.measure)
# A comb's loop takes all of its teeth in one turn.
_teeth = on_arrays(shape.combed, range=lambda count: [np.arange(count)])
_measure_shape = on_arrays(
    shape.measure_shape,
    draw_trace=on_arrays(shape.draw_trace),
    follow_path=on_arrays(shape.follow_path),
    combed=lambda trace, table, comb: _teeth(trace.words, table, comb).sum(axis=0),
)


def features_of(framing: Framing, readings: Words, ends: Ints, ages: Ints | None = None) -> Words:
    """A row for each window, whose last reading is at one of `ends`.

    An event has only so many readings of its own, and the first of them fills the rest.
    """
    window = framing.build()
    if not isinstance(window, Window) or not len(ends):
        lagged = np.take(readings, ends[:, None] - np.arange(framing.length), axis=0)
        return lagged.reshape(len(ends), len(window.names))
    stored = as_stored(window, readings)
    firsts = ends + 1 - (window.length if ages is None else ages)
    size = max(_FEWEST_COLUMNS, _BATCH_WORDS // window.length) // len(window.axes) + 1
    batches = np.array_split(np.arange(len(ends)), len(ends) // size + 1)
    return np.concatenate([_of_batch(window, stored, firsts[at], ends[at]) for at in batches])


def as_stored(window: Window, readings: Words) -> Words:
    low, span, shift = _entries(window)
    return np.asarray(np.clip(readings - low, 0, span) >> shift)


def clipped_readings(framing: Framing, readings: Words) -> dict[str, int]:
    """How many readings of each axis a window would clip, for those that have any."""
    window = framing.build()
    if not isinstance(window, Window):
        return {}
    low, span, _ = _entries(window)
    counts = ((readings < low) | (readings > low + span)).sum(axis=0).tolist()
    return {name: count for name, count in zip(window.axes, counts, strict=True) if count}


def _entries(window: Window) -> Words:
    return np.array(window.ranges, np.int32).reshape(len(window.axes), -1).T


def _of_batch(window: Window, stored: Words, firsts: Ints, ends: Ints) -> Words:
    """Every axis passes for the first one, of an empty window that has just been filled."""
    columns: Any = SimpleNamespace(**vars(window))
    columns.rings = stored[np.maximum(firsts, ends - np.arange(window.length)[::-1, None])]
    columns.features = [0] * window.axis_words
    total = _describe(columns, 0)
    if window.bands:
        columns.work = list(window.work)
        _measure(columns, 0, total)
    found = np.stack(columns.features, axis=2, dtype=np.int32).reshape(len(ends), -1)
    if not window.points:
        return found
    # Shape sets the axes side by side.
    columns.rings = columns.rings.transpose(2, 0, 1).reshape(-1, len(ends))
    columns.features = [*found.T, *[0] * (len(window.names) - found.shape[1])]
    columns.trace = _Columns(np.zeros((len(window.trace), len(ends)), np.int32))
    _measure_shape(columns)
    return np.stack(columns.features, axis=1, dtype=np.int32)
