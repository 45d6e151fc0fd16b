"""`predict` for many rows at once. The arithmetic is the core's own, on arrays.

Each array here has a column for each sample.
"""

from collections.abc import Iterable
from types import SimpleNamespace as Record
from typing import Any

import numpy as np

from qceptron.array_types import Flags, Floats, Ints, Words
from qceptron.model.on_arrays import on_arrays
from qceptron_core import UNSURE, Perceptron, knots, layout, step
from qceptron_core.answers import values
from qceptron_core.network import LINEAR, Layer
from qceptron_core.teaching import profile

# So that the arrays stay in the processor's cache.
_WORDS_AT_ONCE = 1 << 16
_scaled_reading = on_arrays(profile.scaled_reading)
_find_neurons = on_arrays(step.find_neurons, forward=lambda _: None)
_upper_share = on_arrays(knots.upper_share)
_value_of = on_arrays(values.value_of, output_of=lambda network, _: network.outputs)


def predict_many(model: Perceptron, readings: Words, needs_nets: bool = True) -> tuple[Ints, Words]:
    """For each row of readings: an answer for each target, and the net inputs. Nothing is counted.

    Unless they are needed, the net inputs may be a little off where that cannot change an answer.
    """
    network, size = model.network, max(256, _WORDS_AT_ONCE // len(model.features))
    nets = np.empty((network.output.rows, len(readings)), np.int32)
    is_rough = not (needs_nets or network.regresses or network.neurons or network.bends)
    find = _rough_nets if is_rough else _nets
    for start in range(0, len(readings), size):
        nets[:, start : start + size] = find(network, readings[start : start + size])
    if is_rough and len(near := np.flatnonzero(_is_near(network, nets))):
        nets[:, near] = predict_many(model, readings[near])[1].T
    return _answers(network, nets).T, nets.T


def scaled(table: Words | Ints, readings: Words) -> Words:
    """Rows of readings as this table scales them."""
    entries = np.asarray(table, np.int32).reshape(-1, layout.SCALER_WORDS).T[:, :, None]
    found: Words = _scaled_reading(np.ascontiguousarray(entries), 0, readings.T.copy())
    return found


def _inputs(layer: Layer, others: Words) -> Words:
    return np.concatenate([np.full((1, others.shape[1]), layer.inputs[0], np.int32), others])


def _weights(layer: Layer) -> Words:
    return np.asarray(layer.weights).reshape(layer.rows, layer.terms)


def _forward(layer: Layer, inputs: Words, weights: Iterable[Words] | None = None) -> Words:
    """The core takes all of a row's terms for one, and they are summed here."""
    nets, one = np.empty((layer.rows, inputs.shape[1]), np.int32), Record(**vars(layer))
    one.rows, one.terms, one.inputs, one.nets = 1, 1, [inputs], [None]
    for row, own in enumerate(weights or _weights(layer)[:, :, None]):
        one.weights = [own]
        step.forward(one)  # type: ignore[arg-type]
        np.sum(one.nets[0], axis=0, out=nets[row], dtype=np.int32)
    return nets


def _nets(network: Any, readings: Words) -> Words:
    inputs = scaled(network.table, readings)
    if network.bends:
        return _on_curves(network, inputs)
    if network.neurons:
        inputs = _neurons(network, _inputs(network.hidden, inputs))
    return _forward(network.deciding, _inputs(network.output, inputs))


def _on_curves(network: Any, inputs: Words) -> Words:
    curves = network.curves
    each = np.reshape(curves.knots, (curves.columns, curves.count))
    lows = np.array(
        [np.searchsorted(own[1:-1], x, "right") for own, x in zip(each, inputs, strict=True)]
    )
    lows += curves.count * np.arange(curves.columns)[:, None]
    upper, one = (
        _upper_share(curves, inputs, each.flat[lows], each.flat[lows + 1]),
        1 << curves.frac,
    )
    shares = np.r_[np.full_like(upper[:1], one), one - upper, upper]
    places = np.r_[np.zeros_like(lows[:1]), lows + 1, lows + 2]
    rows = np.reshape(curves.weights, (curves.rows, -1))
    return _forward(network.output, shares, (row[places] for row in rows))


def _rough_nets(network: Any, readings: Words) -> Floats:
    """With nothing rounded, which makes it one product of matrices, and far quicker."""
    layer, entries = network.deciding, np.reshape(network.table, (-1, layout.SCALER_WORDS))
    low, span, middle, multiplier, shift = entries.T.copy()
    weights = (_weights(layer) >> layer.weight_shift) / 2**layer.product_shift
    inside = np.maximum(readings, low)
    np.minimum(inside, low + span, out=inside)
    inside -= low + middle
    gains = weights[:, 1:] * multiplier / 2.0 ** (shift + 1)
    return np.asarray(gains @ inside.astype(np.float64).T + weights[:, :1] * layer.inputs[0])


def _is_near(network: Any, rough_nets: Words) -> Flags:
    """To a decision. Rounding moves each input by up to a half, and each product by less than 1."""
    layer = network.deciding
    sizes = (
        np.abs(_weights(layer)[:, 1:] >> layer.weight_shift).sum(axis=1) / 2**layer.product_shift
    )
    doubt = sizes.max() / 2 + layer.terms + 2
    return np.asarray(
        (_leads(network, rough_nets) <= network.header[layout.REJECT] + 2 * doubt).any(axis=0)
    )


def _neurons(network: Any, inputs: Words) -> Words:
    one = Record(**vars(network))
    one.neurons, one.output = 1, Record(inputs=[None, None])
    one.hidden = Record(nets=[_forward(network.hidden, inputs)])
    _find_neurons(one)
    return np.asarray(one.output.inputs[1])


def _leads(network: Any, nets: Words) -> Words:
    """Each target's: how far its net input is from 0, or its best class ahead of the next."""
    if network.independent:
        return np.abs(nets)
    top, second = nets[0], np.full(nets.shape[1], -layout.READING_LIMIT, np.int32)
    for net in nets[1:]:
        top, second = np.maximum(top, net), np.maximum(second, np.minimum(top, net))
    return np.asarray(top - second)[None]


def _answers(network: Any, nets: Words) -> Ints:
    if network.regresses:
        return np.array([_values(network, target, own) for target, own in enumerate(nets)])
    best = (nets >= 0).astype(np.int64) if network.independent else nets.argmax(axis=0)[None]
    band = network.header[layout.REJECT]
    return np.where(_leads(network, nets) < band, UNSURE, best) if band else best


def _values(network: Any, target: int, nets: Words) -> Any:
    one, outputs = Record(**vars(network)), nets.astype(np.int64)
    if network.activation != LINEAR:  # a curve branches, so it takes them one by one
        one.output = Record(nets=nets.tolist())
        outputs = np.array([values.output_of(one, at) for at in range(len(nets))], np.int64)  # type: ignore[arg-type]
    one.outputs = outputs
    return _value_of(one, target)
