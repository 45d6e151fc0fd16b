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
from qceptron_core.signals import bands, ring
from qceptron_core.window import Window

_describe = on_arrays(ring.describe)
# Fewer columns would spend the time in Python, and more words would leave the cache.
_FEWEST_COLUMNS, _BATCH_WORDS = 2048, 1 << 20


def features_of(framing: Framing, readings: Words, ends: Ints) -> Words:
    """A row for each window, whose last reading is at one of `ends`."""
    window = framing.build()
    if not isinstance(window, Window):
        lagged = np.take(readings, ends[:, None] - np.arange(framing.length), axis=0)
        return lagged.reshape(len(ends), len(window.names))
    low, span, shift = _entries(window)
    stored = np.clip(readings - low, 0, span) >> shift
    size = max(_FEWEST_COLUMNS, _BATCH_WORDS // window.length) // len(window.axes) + 1
    batches = np.array_split(ends, len(ends) // size + 1)
    return np.concatenate([_of_batch(window, stored, batch) for batch in batches])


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


def _of_batch(window: Window, stored: Words, ends: Ints) -> Words:
    """Every axis passes for the first one, of an empty window that has just been filled."""
    columns: Any = SimpleNamespace(**vars(window))
    columns.rings = [stored[ends - age] for age in reversed(range(window.length))]
    columns.features = [0] * (len(window.names) // len(window.axes))
    total = _describe(columns, 0)
    if window.bands:
        columns.work = list(window.work)
        bands.measure(columns, 0, total)
    return np.stack(columns.features, axis=2, dtype=np.int32).reshape(len(ends), len(window.names))
