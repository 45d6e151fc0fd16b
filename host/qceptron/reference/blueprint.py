"""A model as it should be before its first step: from what was asked for, or from a file's bytes.

Both follow docs/reference/formats.md and docs/design.md. Neither asks the core.
"""

import math
import struct
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.learning.plan import Plan
from qceptron.learning.scaling import ColumnScaling
from qceptron.learning.schedule import Schedule
from qceptron.model.framing import Framing
from qceptron.model.precision import WORD_LIMIT, Format
from qceptron.reference.features import framing_in
from qceptron.reference.rules import rule_named

# The header's words, in order.
HEADER = (
    "interval", "phase", "rate", "rate shift", "dither", "saturated", "halvings", "steps low",
    "steps high", "margin", "reject", "damping", "restart", "recent miss", "usual miss", "run",
)  # fmt: skip
_OLD_RULES = ("perceptron", "lms", "margin", "averaged", "pa", "logistic", "nlms")
_OLD_ACTIVATIONS = ("linear", "sigmoid", "tanh")
_SHAPE = (
    "rule", "activation", "inputs", "outputs", "hidden", "independent", "bias", "input_bits",
    "input_frac", "weight_bits", "weight_frac", "error_frac",
)  # fmt: skip
_EXTRAS = ("curves", "follow", "persistence", "logit")


@dataclass
class Blueprint:
    """All but `units` are the integers that a model file holds."""

    shape: dict[str, Any]
    header: dict[str, int]
    # The rest of the state: clip counts, the scaler's table, and weights with a row per unit.
    spans: dict[str, Ints]
    # A row per column: unit, origin.
    units: Floats
    # Which inputs each output sees, if not all.
    mask: Ints | None
    memory: Ints

    @property
    def format(self) -> Format:
        return Format(self.shape, rule_named(self.shape["rule"]).regresses)


def blueprint_of(plan: Plan) -> Blueprint:
    if plan.design:
        made = _from_request(plan.design.request, plan.design.columns, plan.design.init)
        if plan.design.knots is not None:
            made.spans["knots"] = plan.design.knots
    else:
        made = _from_file(plan.saved)
    form = made.format
    if plan.schedule:
        _set_schedule(made, form, plan.schedule)
    if plan.options.reject is not None:
        made.header["reject"] = min(round(plan.options.reject / form.last.step) + 1, WORD_LIMIT)
    return made


def framing_asked(plan: Plan) -> Framing:
    assert plan.signals
    return (
        plan.signals.framing
        if plan.design
        else framing_in(_parts(sections_of(plan.saved)["window"]), sections_of(plan.saved))
    )


def _parts(data: bytes) -> list[bytes]:
    parts, at = [], 0
    while at < len(data):
        (size,) = struct.unpack_from("<I", data, at)
        parts.append(data[at + 4 : at + 4 + size])
        at += 4 + size
    return parts


def sections_of(data: bytes) -> dict[str, bytes]:
    """As today's release would write them."""
    parts = _parts(data[10:-4])
    tagged = zip(map(bytes.decode, parts[::2]), parts[1::2], strict=False)
    sections = defaultdict(bytes, _from_format_1(parts) if data[4] == 1 else tagged)
    if sections["memory"]:  # format 1 went on counting a class's rows once they were full
        inputs, outputs = struct.unpack_from("<2h", sections["shape"])
        words = _words(sections["memory"])
        classes = len(_parts(sections["classes"])) or max(2, outputs)
        used = words[1 : 1 + classes]
        used[:] = np.minimum(used, (len(words) - 1 - classes) // (classes * (inputs + 1)))
        sections["memory"] = words.astype("<i4").tobytes()
    return sections


def _from_file(data: bytes) -> Blueprint:
    sections = sections_of(data)
    values = [sections[name].decode() for name in _SHAPE[:2]]
    shape = dict[str, Any](
        zip(_SHAPE, [*values, *struct.unpack("<10h", sections["shape"])], strict=True)
    )
    shape |= zip(_EXTRAS, struct.unpack("<4i", sections["extras"] or bytes(16)), strict=True)
    words, spans, at = _words(sections["state"]), _blank_spans(shape), len(HEADER)
    for name, blank in spans.items():
        spans[name] = words[at : at + blank.size].reshape(blank.shape)
        at += blank.size
    units = sections["units"] or struct.pack("<2d", 1, 0) * len(spans["table"])
    mask = np.frombuffer(sections["mask"], np.uint8).astype(np.int64)
    return Blueprint(
        shape,
        dict(zip(HEADER, words.tolist(), strict=False)),
        spans,
        np.frombuffer(units, "<f8").reshape(-1, 2),
        mask.reshape(shape["outputs"], -1) if len(mask) else None,
        _words(sections["memory"]),
    )


def _from_format_1(parts: list[bytes]) -> dict[str, bytes]:
    settings, _, _, _, mask, units, table, old, memory = parts
    rule, activation = _OLD_RULES[settings[0]].encode(), _OLD_ACTIVATIONS[settings[2]].encode()
    clips_end = 60 + len(table) // 5
    state = old[:60] + bytes(4) + old[60:clips_end] + table + old[clips_end:]
    tags = "rule", "activation", "shape", "mask", "units", "state", "memory"
    return dict(
        zip(tags, (rule, activation, settings[4:], mask, units, state, memory), strict=True)
    )


def _words(section: bytes) -> Ints:
    return np.frombuffer(section, "<i4").astype(np.int64)


def _blank_spans(shape: Mapping[str, Any]) -> dict[str, Ints]:
    inputs, outputs, hidden = shape["inputs"], shape["outputs"], shape["hidden"]
    columns = inputs + outputs * rule_named(shape["rule"]).regresses
    sizes = {
        "clips": (1, columns),
        "table": (columns, 5),  # lowest reading, span, centre - lowest, multiplier, shift - 1
        "knots": (inputs * bool(shape["curves"]), shape["curves"]),
        "drift": (int(shape["follow"] > 0), inputs),
        "hidden_weights": (hidden, inputs + 1),
        "weights": (outputs, (hidden or inputs * (shape["curves"] or 1)) + 1),
        "means": (outputs * rule_named(shape["rule"]).averages, inputs + 1),
    }
    return {name: np.zeros(size, np.int64) for name, size in sizes.items() if size[0]}


def _from_request(
    asked: Mapping[str, Any], columns: Sequence[ColumnScaling], init: Sequence[float] | None
) -> Blueprint:
    kind = rule_named(asked["rule"])
    defaults = {
        "activation": "linear",
        **dict.fromkeys(("hidden", *_EXTRAS), 0),
        "weight_bits": 30,
        "error_frac": kind.error_frac,
    }
    shape: dict[str, Any] = {name: (defaults | dict(asked))[name] for name in _SHAPE + _EXTRAS}
    form, spans = Format(shape, kind.regresses), _blank_spans(shape)
    header = dict.fromkeys(HEADER, 0)
    margin = round(asked.get("margin", kind.default_margin) / form.last.step)
    header["margin"] = max(margin, asked.get("zero_is_mistake", 0))
    if "damping" in asked:
        header["damping"] = max(1, round(asked["damping"] / form.energy_step))

    mask = np.array(asked["mask"], np.int64) if "mask" in asked else None
    start = np.zeros(spans["weights"].shape)
    if init is not None:  # each output's weights, and then its bias if there is one
        rows = np.reshape(init, (len(start), -1))
        start[:, : rows.shape[1]] = rows
        start = np.roll(start, 1, axis=1)
        start[:, 1:] *= 1 if mask is None else mask
    start[:, 0] -= asked.get("offset", 0)
    weights = {"weights": np.rint(start / form.weight_step).astype(np.int64)}
    if shape["hidden"]:
        drawn = _seeded(spans["hidden_weights"].shape, start.shape, asked["seed"], form)
        drawn[1][:, 0] = weights["weights"][:, 0]
        weights = dict(zip(("hidden_weights", "weights"), drawn, strict=True))
    for name in spans.keys() - {"clips", "table", "knots", "drift"}:
        spans[name] = weights.get(name, weights["weights"]) << (30 - shape["weight_bits"])

    limits = [form.input_limit] * shape["inputs"] + [form.target_limit] * shape["outputs"]
    spans["table"][:] = [_table_entry(*pair) for pair in zip(columns, limits, strict=False)]
    units = np.array([(column.unit, column.origin) for column in columns], np.float64)
    return Blueprint(shape, header, spans, units, mask, np.zeros(0, np.int64))


def _table_entry(column: ColumnScaling, limit: int) -> list[int]:
    """A column's range is all that scales to within the limit, with a product that fits a word."""
    reach = min(min(limit << column.shift, 2**30 - 2) // column.multiplier, WORD_LIMIT)
    low, high = max(-(2**29), column.centre - reach), min(2**29, column.centre + reach)
    return [low, high - low, column.centre - low, column.multiplier, column.shift - 1]


def _seeded(first: tuple[int, ...], last: tuple[int, ...], seed: int, form: Format) -> list[Ints]:
    """Each layer's weights in steps: uniform within sqrt(3 / terms), from a hash of their place."""
    places = np.arange(1, math.prod(first) + math.prod(last) + 1, dtype=np.uint32)
    hashes = places * np.uint32(0x9E3779B9) + np.uint32(seed)
    for _ in range(2):
        hashes = (hashes ^ hashes >> 16) * np.uint32(0x45D9F3B)
    layers, most = [], form.weight_limit // form.weight_step
    for shares, size in zip(
        np.split((hashes >> 16) / 32768 - 1, [math.prod(first)]), (first, last), strict=True
    ):
        weights = shares.reshape(size) * math.ceil(256 * math.sqrt(3 / size[1])) / 256
        layers.append(np.clip(weights // form.weight_step, -most, most).astype(np.int64))
    return layers


def _set_schedule(made: Blueprint, form: Format, asked: Schedule) -> None:
    """A rate is 12 bits and a shift that leaves room to halve it. A period in hand is closed."""
    kind, header = rule_named(made.shape["rule"]), made.header
    gain = asked.rate * form.error_step / form.gain_step
    finest = min(29 - asked.halvings, made.shape["error_frac"] if kind.mistake_driven else 29)
    shift = max(0, min(finest, math.ceil(math.log2(4095 / gain)) - 1))
    carry, low = divmod(header["steps low"] + header["phase"], 2**24)
    header |= {
        "interval": asked.interval or 2**24,
        "phase": 0,
        "rate": math.floor(gain * 2**shift + 0.5),
        "rate shift": shift,
        "halvings": asked.halvings,
        "steps low": low,
        "steps high": min(header["steps high"] + carry, WORD_LIMIT),
    }
    if kind.restarts:
        header |= {"restart": asked.halvings, "recent miss": 2**24}
