"""The buffers and numbers that a step works on. building/layers.py makes them for a model."""

from qceptron_core.hints import Bytes, Callable, Words
from qceptron_core.integers import Record

LINEAR, SIGMOID, TANH = 0, 1, 2


class Scaler(Record):
    """Turns whole readings into fixed-point numbers of a like size."""

    columns: int
    readings: Words
    table: Words  # an entry for each column
    clips: Words
    scaled: Words


class Layer(Record):
    """Rows of weights over the same inputs."""

    header: Words
    rows: int
    terms: int  # the weights in a row, of which the first is the bias
    inputs: Words  # the constant input of the bias, and then the others
    weights: Words
    nets: Words
    errors: Words
    # The low bits that each weight and each product drop, so that a net input stays within ±2^29.
    weight_shift: int
    product_shift: int
    fixed_terms: int  # 1 if the bias does not learn
    gain_limit: int


class Curves(Record):
    """What knots.py needs to give the output layer its inputs and its weights."""

    columns: int
    count: int  # the knots of each input
    knots: Words  # as scaled inputs, rising
    scaled: Words
    frac: int  # a share has the format of a scaled input
    limit: int
    rows: int
    weights: Words  # for each output: its bias, and then a weight at each knot
    places: Words  # in such a row, of the first of the two weights that each input touches
    shares: Words  # the output layer's inputs
    touched: Words  # and its weights


class Network(Scaler):
    """A model's scaling and layers, and what its rule and its answers need to know."""

    header: Words
    output: Layer
    deciding: Layer  # `output`, but with the weights that `predict` uses
    row: Words  # the readings of the latest sample, and then its targets
    width: int

    # The targets, which must lie from `lowest` to `highest`.
    target_count: int
    lowest: int
    highest: int
    wanted: Words  # as they were given
    targets: Words  # as the rule sees them: labels, or values scaled by `target_scaler`
    target_scaler: Scaler
    answers: Words

    rule: int  # its place in the list of rules/table.py
    regresses: int
    independent: int  # 1 if each output has a target of its own; 0 if they compete for one
    activation: int
    restarts: int  # 1 if rising errors restart the learning rate
    averages: int
    masked: int
    mask: Bytes  # 1 where an output sees an input
    spare_bits: int  # the low bits that a short weight leaves at 0

    bends: int  # 1 if it has curves
    curves: Curves

    # The hidden layer, if there are any neurons.
    neurons: int
    hidden: Layer
    neuron_limit: int  # the largest net input that a neuron passes on
    neuron_shift: int
    blame: Words  # each neuron's error, before it is rounded by `blame_shift`
    blame_shift: int
    blame_weight_shift: int
    blame_product_shift: int

    # Fraction bits.
    score_frac: int
    error_frac: int
    gain_frac: int
    energy_frac: int
    energy_shift: int
    energy: Words  # |x|^2, for the rules that divide by it

    # The rule's function, and those of step.py or their native twins.
    find_errors: "Callable[[Network], None]"
    learn: "Callable[[Network, int], bool]"
    adapt: "Callable[[Network], None]"
    predict: "Callable[[Network], int]"
    decide: "Callable[[Network], int]"
    answer: "Callable[[Network], int]"
    checksum: "Callable[[Words, int], int]"
