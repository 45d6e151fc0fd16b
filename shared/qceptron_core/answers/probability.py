"""From net inputs to the probability of the answer."""

from qceptron_core.layout import UNITY
from qceptron_core.network import Network
from qceptron_core.rules.exponential import decay


def probability(network: Network, logit: int) -> int:
    """In whole percent, for the least sure target. A lead of `logit` stands for odds of e to 1."""
    nets, rows = network.output.nets, network.output.rows
    top, least = nets[0], abs(nets[0])
    for row in range(1, rows):
        top, least = max(top, nets[row]), min(least, abs(nets[row]))
    # Two classes that share an output are one that leads by its size, and one at 0.
    total = 2 * UNITY if network.independent else 0
    for row in range(1 if network.independent else rows):
        total += odds_behind(least if network.independent else top - nets[row], logit)
    return (200 * UNITY + (total >> 1)) // total


def odds_behind(lead: int, logit: int) -> int:
    """exp(-lead / logit), with 15 fraction bits, within 0.003."""
    while logit >> 16:
        lead, logit = lead >> 1, logit >> 1
    return decay((min(lead, 16 * logit) << 9) // logit, 9)
