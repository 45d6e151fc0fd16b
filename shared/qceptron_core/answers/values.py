"""From net inputs to whole values in the targets' own units."""

from qceptron_core.integers import clamp
from qceptron_core.layout import LOW, MIDDLE, MULTIPLIER, SCALER_WORDS, SHIFT, WORD_LIMIT
from qceptron_core.network import LINEAR, TANH, Network
from qceptron_core.rules.exponential import sigmoid, tanh


def output_of(network: Network, row: int) -> int:
    """The activation of a net input."""
    net = network.output.nets[row]
    if network.activation == LINEAR:
        return net
    if network.activation == TANH:
        return tanh(net, network.score_frac)
    return sigmoid(net, network.score_frac)


def value_of(network: Network, target: int) -> int:
    """Undo a target's scaling, rounding to nearest. The result stays within 2^29 of the centre."""
    table, entry = network.target_scaler.table, target * SCALER_WORDS
    shift, multiplier = table[entry + SHIFT] + 1, table[entry + MULTIPLIER]
    limit = WORD_LIMIT >> shift
    output = clamp(output_of(network, target), -limit, limit)
    centre = table[entry + LOW] + table[entry + MIDDLE]
    return ((output << shift) + (multiplier >> 1)) // multiplier + centre
