"""What the rules that divide by the sample's energy |x|^2 have in common."""

from qceptron_core.network import Network

LARGEST_RATIO = 1 << 28


def find_energy(network: Network) -> int:
    """Over the inputs whose weights learn. It stays below 2^28."""
    output = network.output
    inputs, shift = output.inputs, network.energy_shift
    energy = 0
    for term in range(output.fixed_terms, output.terms):
        energy += (inputs[term] * inputs[term]) >> shift
    network.energy[0] = energy
    return energy


def ratio(numerator: int, denominator: int, shift: int) -> int:
    """numerator * 2^shift / denominator, for positive numbers, capped at 2^28.

    It is within half an LSB plus 1 part in 4,000.
    """
    while numerator < LARGEST_RATIO:
        numerator <<= 1
        shift -= 1
    while denominator >= 32768:
        denominator >>= 1
        shift -= 1
    quotient = numerator // denominator
    if shift < 0:
        halves = quotient >> min(-shift - 1, 30)
        return min((halves >> 1) + (halves & 1), LARGEST_RATIO)
    if shift > 28 or quotient > (LARGEST_RATIO >> shift):
        return LARGEST_RATIO
    return quotient << shift
