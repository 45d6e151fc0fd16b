"""Pushes a row of raw readings into a model's window, for the host to check what comes out."""

from qceptron_core import Perceptron
from qceptron_core.hints import Words
from qceptron_core.integers import mix


def push(model: Perceptron, row: Words) -> "tuple[int, int]":
    """The row is 1 to reset the window or else 0, a count, and room for at least so many readings.

    Returns how many had gone in when a window first ended, or 0; and a hash of the features.
    """
    window = model.window
    if not window:
        raise ValueError("the model has no window")
    if row[0]:
        window.reset()
    axes, ended, total = len(window.axes), 0, 0
    for count in range(1, row[1] + 1):
        end = 2 + count * axes
        if window.push(row[end - axes : end]) and not ended:
            ended = count
    for feature in window.features if ended else ():
        total = mix(total, feature)
    return ended, total
