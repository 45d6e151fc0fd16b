"""Where a window's trigger gives its events in a stream, by the core's own source."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from qceptron.array_types import Ints, Words
from qceptron.model.features import as_stored
from qceptron.model.on_arrays import on_arrays
from qceptron_core.signals import trigger
from qceptron_core.signals.state import AGE
from qceptron_core.window import Window

_excess = on_arrays(trigger.excess)


def events_in(window: Window, readings: Words, resets: Ints) -> tuple[Ints, Ints]:
    """The place of each event's last reading, and how many readings it has.

    The window is reset before each of `resets`, by when any movement must have ended.
    """
    stored = as_stored(window, readings)
    state: Any = SimpleNamespace(**vars(window) | {"movement": list(window.movement)})
    state.rings = {
        axis * window.length + place: np.roll(column, place)
        for axis, column in enumerate(stored.T)
        for place in (0, window.lag)
    }
    moves = _excess(state, 0, window.lag) > 0
    moves[np.minimum(resets[:, None] + np.arange(window.lag), len(moves) - 1)] = False
    events, at, flags = [], -1, moves.tolist()
    for start in np.flatnonzero(moves).tolist():
        while at < start or state.movement[AGE]:
            at = max(at + 1, start)
            if age := trigger.follow(state, flags[at]):
                events.append((at, age))
    ends, ages = np.array(events, np.int64).reshape(-1, 2).T
    return ends, ages
