"""Normalised LMS: the error is (target - output) / (damping + |x|^2)."""

from qceptron_core.layout import DAMPING, ERROR_LIMIT
from qceptron_core.network import Network
from qceptron_core.rules.energy import find_energy, ratio
from qceptron_core.rules.rounding import saturated


def find_errors(network: Network) -> None:
    output = network.output
    energy = find_energy(network)
    energy += network.header[DAMPING]
    shift = network.energy_frac - network.score_frac + network.error_frac
    for row in range(output.rows):
        miss = network.targets[row] - output.nets[row]
        size = ratio(abs(miss), energy, shift) if miss else 0
        output.errors[row] = saturated(network.header, size if miss > 0 else -size, ERROR_LIMIT)
