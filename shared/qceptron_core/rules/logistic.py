"""Logistic regression, and softmax for several classes: the error is target - probability."""

from qceptron_core.layout import UNITY
from qceptron_core.network import Network
from qceptron_core.rules.exponential import decay, sigmoid


def find_errors(network: Network) -> None:
    """Each error is target - probability, with 14 fraction bits."""
    nets, errors, rows = network.output.nets, network.output.errors, network.output.rows
    if network.independent:
        for row in range(rows):
            errors[row] = network.targets[row] * UNITY - sigmoid(nets[row], network.score_frac)
        return
    top = nets[0]
    for row in range(1, rows):
        top = max(top, nets[row])
    total = 0
    for row in range(rows):
        share = decay(top - nets[row], network.score_frac)
        errors[row] = share
        total += share
    for row in range(rows):
        errors[row] = -((errors[row] * UNITY + (total >> 1)) // total)
    errors[network.targets[0]] += UNITY
