"""Holds weights to what the model allows, after each update: a mask, and a short word length."""

from qceptron_core.integers import clamp
from qceptron_core.layout import WORD_LIMIT
from qceptron_core.network import Layer, Network
from qceptron_core.rules.rounding import dither


def apply_mask(network: Network) -> None:
    output = network.output
    inputs = output.terms - 1
    for row in range(output.rows):
        for column in range(inputs):
            if not network.mask[row * inputs + column]:
                output.weights[row * output.terms + 1 + column] = 0


def shorten_weights(network: Network) -> None:
    if network.neurons:
        shorten(network.hidden, network.spare_bits)
    shorten(network.output, network.spare_bits)


def shorten(layer: Layer, spare: int) -> None:
    """Rounding up or down at random keeps small updates alive on average."""
    weights, limit = layer.weights, WORD_LIMIT >> spare
    for at in range(layer.rows * layer.terms):
        noise = dither(layer.header, spare)
        weights[at] = clamp((weights[at] + noise) >> spare, -limit, limit) << spare
