"""Puts a layer of rectified linear units between the inputs and the outputs.

The kernels do all of its work. The rectifier is their scaler, clipping at zero, and
backpropagation is their dot product, run down the columns of the output weights.
"""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array

    from qceptron_core.hints import Stage, Words
    from qceptron_core.model import Perceptron

_WORD_LIMIT = const(536870911)
_FORWARD = const(1)
_UPDATE = const(2)
_SPAN = const(1)
_MULTIPLIER = const(3)
_SHIFT = const(4)
_SCALER_WORDS = const(5)
_ROWS = const(4)
_WEIGHTS = const(7)
_TERM_STRIDE = const(8)
_ROW_STRIDE = const(9)
_WEIGHT_SHIFT = const(10)
_PRODUCT_SHIFT = const(11)
_NETS = const(12)
_ERRORS = const(13)
_ERROR_SHIFT = const(15)
_GATE = const(16)
_FIXED_TERMS = const(17)


def insert(
    model: "Perceptron",
    at: "dict[str, int]",
    first: "array[int]",
    stages: "list[Stage]",
) -> None:
    """Turn `first` into the hidden layer, and add the output layer's work to the stages."""
    # Imported here, or the stages would keep these modules in RAM.
    from qceptron_core.build import dot_layer, scale_first
    from qceptron_core.settings import hidden_bits

    settings, arena = model.settings, model._arena
    units, outputs, bits = settings["hidden"], settings["outputs"], hidden_bits(settings)
    output = dot_layer(outputs, units + 1, at["hidden"], at["weights"], at["nets"], bits)
    clips = at["rectifier"] + units * _SCALER_WORDS
    scale_first(output, units, at["rectifier"], clips)
    output[_ERRORS] = at["errors"]
    output[_FIXED_TERMS] = first[_FIXED_TERMS]

    error_bits = 18 if settings["regress"] else 16
    back = dot_layer(units, outputs, at["errors"], at["weights"] + 1, at["blame"], error_bits)
    back[_TERM_STRIDE], back[_ROW_STRIDE] = units + 1, 1

    # Bits that a hidden net input has beyond a hidden unit, and that blame has beyond an error.
    net_surplus = settings["word_frac"] - first[_WEIGHT_SHIFT] - first[_PRODUCT_SHIFT]
    surplus = settings["word_frac"] - back[_WEIGHT_SHIFT] - back[_PRODUCT_SHIFT]
    if net_surplus < 0 or not 0 <= surplus <= 20:
        raise ValueError("this number format has the wrong weight_frac for a hidden layer")
    first[_ROWS], first[_FIXED_TERMS] = units, 0
    first[_WEIGHTS], first[_NETS] = at["hidden_weights"], at["hidden_nets"]
    first[_ERRORS], first[_ERROR_SHIFT] = at["blame"], surplus
    first[_GATE] = at["hidden"] + 1

    arena[at["hidden"]] = arena[at["inputs"]]
    for entry in range(at["rectifier"], clips, _SCALER_WORDS):
        arena[entry + _SPAN] = min(((1 << (bits - 1)) - 1) << net_surplus, _WORD_LIMIT)
        arena[entry + _MULTIPLIER] = 2
        arena[entry + _SHIFT] = net_surplus
    model._more_layers = (output, back)
    stages.insert(0, _feed_forward)  # `predict` calls the first stage too
    stages.append(_propagate_back)


def _feed_forward(model: "Perceptron", row: "Words", target: int) -> None:
    job = model._learning[_NETS] << 2 | _FORWARD
    model._run(model._arena, model._more_layers[0], model._arena, job)


def _propagate_back(model: "Perceptron", row: "Words", target: int) -> None:
    model._run(model._arena, model._more_layers[1], row, _FORWARD)
    model._run(model._arena, model._more_layers[0], row, _UPDATE)
