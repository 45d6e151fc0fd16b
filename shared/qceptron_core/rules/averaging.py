"""The averaged perceptron's running mean of its weights."""

from qceptron_core.hints import Words
from qceptron_core.layout import PHASE, STEPS_HIGH, STEPS_LOW
from qceptron_core.network import Network

LONGEST_AVERAGE = 11  # as a shift


def average(network: Network) -> None:
    """The mean spans about half of the steps so far, and at most 4,096, so it never stalls."""
    header, output = network.header, network.output
    steps = header[STEPS_LOW] + header[PHASE]
    shift = LONGEST_AVERAGE
    while shift and steps < (4 << shift) and not header[STEPS_HIGH]:
        shift -= 1
    blend(network.deciding.weights, output.weights, output.rows * output.terms, shift)


def blend(means: Words, weights: Words, length: int, shift: int) -> None:
    """Move each mean 1 / 2^(shift + 1) of the way to its weight, rounded to nearest."""
    for at in range(length):
        means[at] += (((weights[at] - means[at]) >> shift) + 1) >> 1
