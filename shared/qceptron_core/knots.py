"""Curves: each input has a weight at each of its knots, and a straight line between two of them.

A sample touches two weights of each input, in shares that add up to 1. A step fetches those into
the output layer, which then works as any other does, and stores them again after its update.
"""

from qceptron_core.integers import clamp
from qceptron_core.network import Curves


def bend(curves: Curves) -> None:
    """Find each scaled input's two knots and their shares, and fetch their weights."""
    knots, shares, places = curves.knots, curves.shares, curves.places
    shares[0], places[0] = 1 << curves.frac, 0  # for the bias
    for column in range(curves.columns):
        x, low = curves.scaled[column], column * curves.count
        high = low + curves.count - 1
        while low + 1 < high:
            middle = (low + high) >> 1
            if x < knots[middle]:
                high = middle
            else:
                low = middle
        share = upper_share(curves, x, knots[low], knots[high])
        shares[2 * column + 1], shares[2 * column + 2] = shares[0] - share, share
        places[2 * column + 1], places[2 * column + 2] = low + 1, low + 2
    exchange(curves, False)


def upper_share(curves: Curves, x: int, low: int, high: int) -> int:
    """How far `x` is from one knot to the next, to nearest. Past the last, it goes on over 1."""
    share = (((x - low) << curves.frac) + ((high - low) >> 1)) // (high - low)
    return clamp(share, (1 << curves.frac) - curves.limit, curves.limit)


def exchange(curves: Curves, stores: bool) -> None:
    """Fetch the weights that the sample touches, or store them."""
    weights, touched, places = curves.weights, curves.touched, curves.places
    terms = 2 * curves.columns + 1
    for row in range(curves.rows):
        first, own = row * (curves.columns * curves.count + 1), row * terms
        for term in range(terms):
            if stores:
                weights[first + places[term]] = touched[own + term]
            else:
                touched[own + term] = weights[first + places[term]]
