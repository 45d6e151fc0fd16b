"""Gives a model the latest readings of a stream, which makes it an adaptive filter."""

from qceptron_core.signals import lags


class DelayLine(lags.Lags):
    """Makes a sample of the latest readings themselves, for an adaptive filter.

    Args:
        axes: the number of channels in a reading, or their names.
        lags: how many readings a sample holds.

    Attributes:
        features, names: every axis of the newest reading, then of the one before, and so on.
        clipped: how many readings lay beyond ±2^29.

    Raises:
        ValueError: a sample would have over 1,024 features.
    """

    advance = lags.push
    bands = 0
