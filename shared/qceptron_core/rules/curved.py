"""The delta rule through a sigmoid or a tanh: the error is (target - output) * the slope."""

from qceptron_core.answers.values import output_of
from qceptron_core.layout import UNITY
from qceptron_core.network import TANH, Network


def find_errors(network: Network) -> None:
    """An error is at most 2, so it never saturates."""
    for row in range(network.output.rows):
        output = output_of(network, row)
        slope = (UNITY + output if network.activation == TANH else output) * (UNITY - output)
        error = (network.targets[row] - output) * ((slope + UNITY // 2) >> 14)
        network.output.errors[row] = (error + UNITY // 2) >> 14
