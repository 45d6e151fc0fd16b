"""Makes the records that a step works on, as views of a model's words."""

from array import array

from qceptron_core.building.settings import (
    ACTIVATIONS,
    FormatError,
    bits_to_count,
    hidden_bits,
    scaled_limit,
)
from qceptron_core.hints import Any, Settings
from qceptron_core.layout import READING_LIMIT, SCALER_WORDS, WORD_LIMIT
from qceptron_core.model import Model
from qceptron_core.network import Curves, Layer, Network, Scaler
from qceptron_core.rules.table import rule_names, rule_of


def network_of(model: Model, functions: "dict[Any, Any]") -> Network:
    settings, row, inputs = model.settings, model.span("row"), len(model.features)
    regresses, wanted = settings["regress"], row[inputs:]
    highest = len(model.classes) // len(wanted) - 1
    fields = _hidden_fields(model) if settings["hidden"] else {}
    if settings["curves"]:
        fields.update(curves=_curves_of(model))
    output = deciding = _output_layer(model, "touched" if settings["curves"] else "weights")
    if "means" in model.spans:
        deciding = _output_layer(model, "means")
    if "energy" in model.spans:
        frac = settings["energy_frac"]
        fields.update(energy=model.span("energy"), energy_frac=frac)
        fields.update(energy_shift=2 * settings["input_frac"] - frac)
    if regresses:
        fields.update(target_scaler=Scaler(**_scaler_fields(model, inputs, len(row))))
    fields.update(_scaler_fields(model, 0, inputs))
    fields.update({name: call for name, call in functions.items() if isinstance(name, str)})
    return Network(
        header=model.state,
        output=output,
        deciding=deciding,
        row=row,
        width=len(row),
        target_count=len(wanted),
        lowest=-READING_LIMIT if regresses else 0,
        highest=READING_LIMIT if regresses else highest,
        wanted=wanted,
        targets=fields["target_scaler"].scaled if regresses else wanted,
        answers=array("i", range(len(wanted))),
        rule=rule_names().index(rule_of(settings)),
        regresses=regresses,
        independent=settings["independent"],
        activation=ACTIVATIONS.index(settings["activation"]),
        restarts=settings["probabilistic"],
        averages=deciding is not output,
        masked=bool(model.mask),
        mask=model.mask,
        spare_bits=30 - settings["weight_bits"],
        score_frac=settings["score_frac"],
        error_frac=settings["error_frac"],
        gain_frac=settings["word_frac"] - settings["input_frac"],
        bends=bool(settings["curves"]),
        neurons=settings["hidden"],
        **fields,
    )


def _scaler_fields(model: Model, first: int, end: int) -> "dict[str, Any]":
    return {
        "columns": end - first,
        "readings": model.span("row")[first:end],
        "table": model.span("table")[first * SCALER_WORDS : end * SCALER_WORDS],
        "clips": model.span("clips")[first:end],
        "scaled": model.span("inputs")[1 + first : 1 + end],
    }


def _output_layer(model: Model, weights: str) -> Layer:
    settings = model.settings
    fixed_terms = 1 - settings["bias"]
    if settings["hidden"]:
        return _layer(model, "hidden", weights, "", hidden_bits(settings), fixed_terms)
    inputs = "shares" if settings["curves"] else "inputs"
    return _layer(model, inputs, weights, "", settings["input_bits"], fixed_terms)


def _curves_of(model: Model) -> Curves:
    settings = model.settings
    return Curves(
        columns=settings["inputs"],
        count=settings["curves"],
        scaled=model.span("inputs")[1 : 1 + settings["inputs"]],
        frac=settings["input_frac"],
        limit=scaled_limit(settings, 0),
        rows=settings["outputs"],
        knots=model.span("knots"),
        weights=model.span("weights"),
        places=model.span("places"),
        shares=model.span("shares"),
        touched=model.span("touched"),
    )


def _layer(model: Model, inputs: str, weights: str, prefix: str, bits: int, fixed: int) -> Layer:
    """Its spans are named, and its inputs have this many bits."""
    nets, words = model.span(prefix + "nets"), model.span(weights)
    terms = len(words) // len(nets)
    return Layer(
        header=model.state,
        rows=len(nets),
        terms=terms,
        inputs=model.span(inputs)[:terms],
        weights=words,
        nets=nets,
        errors=model.span(prefix + "errors"),
        weight_shift=bits - 1,
        product_shift=bits_to_count(terms),
        fixed_terms=fixed,
        gain_limit=1 << (30 - bits),
    )


def _hidden_fields(model: Model) -> "dict[str, Any]":
    settings = model.settings
    hidden = _layer(model, "inputs", "hidden_weights", "hidden_", settings["input_bits"], 0)
    neuron_shift = _surplus(settings, hidden.weight_shift, hidden.product_shift)
    # Blame is a dot product too, whose inputs are the output layer's errors.
    shifts = 17 if settings["regress"] else 15, bits_to_count(settings["outputs"])
    blame_shift = _surplus(settings, *shifts)
    if neuron_shift < 0 or not 0 <= blame_shift <= 20:
        raise FormatError("this number format has the wrong weight_frac for a hidden layer")
    largest = (1 << (hidden_bits(settings) - 1)) - 1
    return {
        "hidden": hidden,
        "neuron_limit": min(largest << neuron_shift, WORD_LIMIT),
        "neuron_shift": min(neuron_shift, 31),
        "blame": model.span("blame"),
        "blame_shift": blame_shift,
        "blame_weight_shift": shifts[0],
        "blame_product_shift": shifts[1],
    }


def _surplus(settings: Settings, weight_shift: int, product_shift: int) -> int:
    """The fraction bits that a dot product has beyond those of its inputs."""
    return int(settings["word_frac"] - weight_shift - product_shift)
