"""Counts the steps, and halves the learning rate on schedule."""

from qceptron_core.hints import Words
from qceptron_core.integers import count
from qceptron_core.layout import (
    HALVINGS,
    INTERVAL,
    PHASE,
    RATE_SHIFT,
    STEPS_HIGH,
    STEPS_LOW,
    STEPS_MASK,
)


def count_step(header: Words) -> None:
    header[PHASE] += 1
    if header[PHASE] >= header[INTERVAL]:
        end_period(header)


def end_period(header: Words) -> None:
    """The learning rate halves, if a halving is left."""
    low = header[STEPS_LOW] + header[PHASE]
    header[PHASE] = 0
    header[STEPS_LOW] = low & STEPS_MASK
    if low > STEPS_MASK:
        count(header, STEPS_HIGH)
    if header[HALVINGS]:
        header[HALVINGS] -= 1
        header[RATE_SHIFT] += 1
