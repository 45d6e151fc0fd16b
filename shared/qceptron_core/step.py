"""One step of a perceptron, in integers.

    net = w · x
    error = what the rule makes of net and the target
    w += rate * error * x

No value leaves ±2^30. docs/design.md gives each one's fraction bits.
"""

from qceptron_core import knots
from qceptron_core.answers import classes, values
from qceptron_core.hints import Words
from qceptron_core.integers import clamp, copy, count
from qceptron_core.layout import (
    ERROR_LIMIT,
    LOW,
    MIDDLE,
    MULTIPLIER,
    RATE,
    RATE_SHIFT,
    SCALER_WORDS,
    SHIFT,
    SPAN,
    WORD_LIMIT,
)
from qceptron_core.network import Layer, Network, Scaler
from qceptron_core.rules import averaging, constraints, drift, schedule
from qceptron_core.rules.rounding import dither, saturated


def learn(network: Network, y: int) -> bool:
    """One step on the sample in the network's row. False if the target `y` is out of range."""
    if y < network.lowest or y > network.highest:
        return False
    network.wanted[0] = y
    scale(network)
    if network.regresses:
        scale_targets(network)
    adapt(network)
    return True


def adapt(network: Network) -> None:
    """One step on a row that has been scaled."""
    if network.neurons:
        find_neurons(network)
    if network.bends:
        knots.bend(network.curves)
    forward(network.output)
    network.find_errors(network)
    if network.neurons:
        backpropagate(network)
    update(network.output)
    if network.neurons:
        update(network.hidden)

    schedule.count_step(network.header)
    if network.restarts:
        drift.watch(network)
    if network.masked:
        constraints.apply_mask(network)
    if network.spare_bits:
        constraints.shorten_weights(network)
    if network.averages:
        averaging.average(network)
    if network.bends:
        knots.store(network.curves)


def predict(network: Network) -> int:
    """The first target's answer for the sample in the network's row."""
    scale(network)
    return decide(network)


def decide(network: Network) -> int:
    """The first target's answer for a sample that has been scaled."""
    if network.neurons:
        find_neurons(network)
    if network.bends:
        knots.bend(network.curves)
    forward(network.deciding)  # the output layer, or its running mean
    return answer(network)


def forward(layer: Layer) -> None:
    """net = w · x, for each row. The shifts round down."""
    weights, inputs = layer.weights, layer.inputs
    weight_shift, product_shift = layer.weight_shift, layer.product_shift
    for row in range(layer.rows):
        first = row * layer.terms
        net = 0
        for term in range(layer.terms):
            net += ((weights[first + term] >> weight_shift) * inputs[term]) >> product_shift
        layer.nets[row] = net


def update(layer: Layer) -> None:
    """w += gain * x, for each row. This is exact, unless a weight saturates."""
    weights, inputs = layer.weights, layer.inputs
    for row in range(layer.rows):
        gain = gain_for(layer, layer.errors[row])
        if gain:
            first = row * layer.terms
            for term in range(layer.fixed_terms, layer.terms):
                weight = weights[first + term] + gain * inputs[term]
                if weight < -WORD_LIMIT or weight > WORD_LIMIT:
                    weight = saturated(layer.header, weight, WORD_LIMIT)
                weights[first + term] = weight


def gain_for(layer: Layer, error: int) -> int:
    """rate * error, rounded up or down at random so that its mean is exact."""
    if not error:
        return 0
    header = layer.header
    shift = header[RATE_SHIFT]
    error = saturated(header, error, ERROR_LIMIT)
    noise = dither(header, shift)
    return saturated(header, (error * header[RATE] + noise) >> shift, layer.gain_limit)


def scale(scaler: Scaler) -> None:
    """Each reading is clipped to its column's range, centred, multiplied and rounded to nearest."""
    table, readings, scaled = scaler.table, scaler.readings, scaler.scaled
    for column in range(scaler.columns):
        entry = column * SCALER_WORDS
        reading = readings[column]
        low = table[entry + LOW]
        high = low + table[entry + SPAN]
        if reading < low or reading > high:
            reading = low if reading < low else high
            count(scaler.clips, column)
        reading -= low + table[entry + MIDDLE]
        scaled[column] = (((reading * table[entry + MULTIPLIER]) >> table[entry + SHIFT]) + 1) >> 1


def scale_targets(network: Network) -> None:
    scale(network.target_scaler)


def answer(network: Network) -> int:
    """Turn the net inputs into an answer for each target, and return the first."""
    for target in range(network.target_count):
        if network.regresses:
            network.answers[target] = values.value_of(network, target)
        elif network.independent:
            network.answers[target] = classes.yes_or_no(network, target)
        else:
            network.answers[target] = classes.best_class(network)
    return network.answers[0]


def find_neurons(network: Network) -> None:
    """Each hidden neuron gives the output layer max(0, its net input), rounded to nearest."""
    forward(network.hidden)
    nets, inputs = network.hidden.nets, network.output.inputs
    for neuron in range(network.neurons):
        net = clamp(nets[neuron], 0, network.neuron_limit)
        inputs[1 + neuron] = (((net * 2) >> network.neuron_shift) + 1) >> 1


def backpropagate(network: Network) -> None:
    """A neuron's error comes back along its outgoing weights. One that is off has none."""
    output = network.output
    weights, errors = output.weights, output.errors
    weight_shift, product_shift = network.blame_weight_shift, network.blame_product_shift
    half = (1 << network.blame_shift) >> 1
    for neuron in range(network.neurons):
        blame = 0
        for row in range(output.rows):
            weight = weights[row * output.terms + 1 + neuron]
            blame += ((weight >> weight_shift) * errors[row]) >> product_shift
        network.blame[neuron] = blame
        if output.inputs[1 + neuron]:
            network.hidden.errors[neuron] = (blame + half) >> network.blame_shift
        else:
            network.hidden.errors[neuron] = 0


def learn_rows(network: Network, rows: Words, length: int) -> int:
    """A step for each row among the first `length` words, and then -1.

    If a label is out of range there is no step, and this returns where that label is.
    """
    for column in range(network.columns, 0 if network.regresses else network.width):
        for at in range(column, length, network.width):
            if rows[at] < 0 or rows[at] > network.highest:
                return at
    for first in range(0, length, network.width):
        copy(network.row, rows, first, network.width)
        wanted = clamp(network.wanted[0], network.lowest, network.highest)  # a value may be huge
        network.learn(network, wanted)  # `learn`, or its native twin
    return -1
