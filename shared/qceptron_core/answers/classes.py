"""From net inputs to classes."""

from qceptron_core.layout import READING_LIMIT, REJECT
from qceptron_core.network import Network

UNSURE = -1


def yes_or_no(network: Network, row: int) -> int:
    """1 if the net input is 0 or more, or UNSURE if it is too near 0."""
    net = network.output.nets[row]
    if abs(net) < network.header[REJECT]:
        return UNSURE
    return 1 if net >= 0 else 0


def best_class(network: Network) -> int:
    """The row with the highest net input, or UNSURE if its lead is too small."""
    nets = network.output.nets
    best, top, second = 0, nets[0], -READING_LIMIT
    for row in range(1, network.output.rows):
        net = nets[row]
        if net > top:  # a tie goes to the first
            best, second = row, top
            top = net
        elif net > second:
            second = net
    return UNSURE if top - second < network.header[REJECT] else best
