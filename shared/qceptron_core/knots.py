"""Curves: each input has a weight at each of its knots, and a straight line between two of them.

A sample touches two weights of each input, in shares that add up to 1. A step fetches those into
the output layer, which then works as any other does, and stores them again after its update.
"""

from qceptron_core.integers import clamp
from qceptron_core.network import Curves


def bend(curves: Curves) -> None:
    """Find each scaled input's two knots and their shares, and fetch their weights."""
    knots, shares, places = curves.knots, curves.shares, curves.places
    columns, count, one = curves.columns, curves.count, 1 << curves.frac
    shares[0] = one  # for the bias
    for column in range(columns):
        x, low, left = curves.scaled[column], column * count, count - 1
        while left > 1:
            half = left >> 1
            if x >= knots[low + half]:
                low += half
            left -= half
        share = upper_share(curves, x, knots[low], knots[low + 1])
        shares[2 * column + 1], shares[2 * column + 2], places[column] = one - share, share, low + 1

    weights, touched = curves.weights, curves.touched
    for row in range(curves.rows):
        first, own = row * (columns * count + 1), row * (2 * columns + 1)
        touched[own] = weights[first]
        for column in range(columns):
            at = first + places[column]
            touched[own + 2 * column + 1] = weights[at]
            touched[own + 2 * column + 2] = weights[at + 1]


def upper_share(curves: Curves, x: int, low: int, high: int) -> int:
    """How far `x` is from one knot to the next, to nearest. Past the last, it goes on over 1."""
    share = (((x - low) << curves.frac) + ((high - low) >> 1)) // (high - low)
    return clamp(share, (1 << curves.frac) - curves.limit, curves.limit)


def store(curves: Curves) -> None:
    """Put the weights that were fetched back in their places."""
    weights, touched, columns = curves.weights, curves.touched, curves.columns
    for row in range(curves.rows):
        first, own = row * (columns * curves.count + 1), row * (2 * columns + 1)
        weights[first] = touched[own]
        for column in range(columns):
            at = first + curves.places[column]
            weights[at] = touched[own + 2 * column + 1]
            weights[at + 1] = touched[own + 2 * column + 2]
