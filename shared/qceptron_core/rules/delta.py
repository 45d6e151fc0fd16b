"""The delta rule, or least mean squares: the error is target - output."""

from qceptron_core.layout import ERROR_LIMIT
from qceptron_core.network import Network
from qceptron_core.rules.rounding import saturated


def find_errors(network: Network) -> None:
    output, shift = network.output, network.score_frac - network.error_frac
    half = (1 << shift) >> 1
    for row in range(output.rows):
        error = (network.targets[row] - output.nets[row] + half) >> shift
        if network.neurons:  # its products with the weights must fit
            error = saturated(network.header, error, ERROR_LIMIT)
        output.errors[row] = error
