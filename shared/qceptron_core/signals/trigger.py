"""Finds the movements in a stream, so that a window gives one sample for each."""

from qceptron_core.signals.state import AGE, CALM, IS_TOLD, MOVED, Rings


def excess(window: Rings, newer: int, older: int) -> int:
    """Above 0 if an axis has moved between these places in the rings."""
    most = 0
    for axis in range(window.axis_count):
        start = axis * window.length
        change = abs(window.rings[start + newer] - window.rings[start + older])
        most = max(most, change - window.levels[axis])
    return most


def follow(window: Rings, moves: bool) -> int:
    """At an event, how many of the latest readings belong to it. Otherwise 0.

    A movement gives its event when it ends, or sooner if it fills the window.
    """
    movement, length = window.movement, window.length
    if moves:
        if not movement[AGE]:
            movement[AGE], movement[MOVED], movement[IS_TOLD] = window.lag, 0, 0
        movement[MOVED], movement[CALM] = min(movement[MOVED] + 1, length), 0
    elif not movement[AGE]:
        return 0
    else:
        movement[CALM] += 1
    age, has_ended = min(movement[AGE] + 1, length), movement[CALM] == window.pause
    movement[AGE] = 0 if has_ended else age
    if movement[IS_TOLD] or movement[MOVED] < window.least or not (has_ended or age == length):
        return 0
    movement[IS_TOLD] = 1
    return age


def is_event(window: Rings, newest: int) -> bool:
    """If so, the movement's first reading replaces all before it, so that those cannot matter."""
    length = window.length
    if window.wait[0] > length - window.lag:  # soon after a reset
        window.wait[0] -= 1
        window.movement[AGE] = 0
        return False
    older = newest - window.lag
    age = follow(window, excess(window, newest, older + (older < 0) * length) > 0)
    if not age:
        return False
    first = newest + 1 - age
    for axis in range(window.axis_count):
        held = window.rings[axis * length + first + (first < 0) * length]
        for place in range(newest + 1 - length, first):
            window.rings[axis * length + place + (place < 0) * length] = held
    return True
