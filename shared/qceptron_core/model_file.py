"""A model as bytes. docs/formats.md gives the layout."""

import struct
from array import array

from qceptron_core import envelope
from qceptron_core.runtime import const, load
from qceptron_core.settings import ACTIVATIONS, RULES, SHAPE, scaled_limit

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterable

    from qceptron_core.hints import Bytes, Settings
    from qceptron_core.model import Perceptron

_READING_LIMIT = const(536870912)
_WORD_LIMIT = const(536870911)
_RATE_LIMIT = const(4095)
_INTERVAL_LIMIT = const(16777216)
_INTERVAL = const(0)
_PHASE = const(1)
_RATE = const(2)
_RATE_SHIFT = const(3)
_HALVINGS = const(6)
_STEPS_LOW = const(7)
_DAMPING = const(11)
_RESTART = const(12)
_RECENT_MISS = const(13)
_USUAL_MISS = const(14)
_SCALER_WORDS = const(5)

VERSION = const(1)
_SETTINGS = "<12h"
_NAMES = ("features", "targets", "classes")
_SECTIONS = const(9)


def encode(model: "Perceptron") -> bytes:
    settings, regions = model.settings, model.regions
    numbers = [RULES.index(settings["rule"]), ACTIVATIONS.index(settings["activation"])]
    numbers += [settings[entry[0]] for entry in SHAPE]
    sections = [struct.pack(_SETTINGS, *numbers)]
    sections += [_join(name.encode() for name in getattr(model, kind)) for kind in _NAMES]
    sections += [model.mask, model.units, bytes(model.words[regions["table"][0] :])]
    sections += [bytes(model.words[: regions["inputs"][0]]), bytes(model.memory)]
    return envelope.wrap(VERSION, _join(sections))


def decode(model_type: "type[Perceptron]", data: "Bytes", kernel: "str | None") -> "Perceptron":
    version, body = envelope.verify(data)
    if version > VERSION:
        raise ValueError("the model has the newer format %d: upgrade qceptron" % version)
    _require(version == VERSION, "bad version")
    sections = _split(body, _SECTIONS)
    _require(len(sections) == _SECTIONS, "a section is missing")
    mask, units, table, state, memory = sections[4:]
    given = _settings(sections[:4], mask, len(state))
    given["kernel"] = kernel
    try:
        model = model_type(**given)
    except ValueError as error:
        raise error if kernel else ValueError("damaged model: %s" % error)
    columns = model.regions["clips"][1] - model.regions["clips"][0]
    _require(len(units) in (0, 16 * columns) and len(table) == 20 * columns, "bad scaling")
    for column in range(columns):
        _load_column(model, column, table, units)
    model.units = bytes(units)
    _load_state(model, state)
    if len(memory):
        _require(len(memory) % 4 == 0, "malformed memory")
        model.memory = array("i", bytes(memory))
        _require(load("rehearsal").is_sound(model), "malformed memory")
    return model


def _settings(sections: "list[memoryview]", mask: memoryview, state_bytes: int) -> "Settings":
    _require(len(sections[0]) == struct.calcsize(_SETTINGS), "bad settings")
    numbers = struct.unpack(_SETTINGS, sections[0])
    _require(0 <= numbers[0] < len(RULES) and 0 <= numbers[1] < len(ACTIVATIONS), "unknown rule")
    given: Settings = {"rule": RULES[numbers[0]], "activation": ACTIVATIONS[numbers[1]]}
    for entry, value in zip(SHAPE, numbers[2:]):
        given[entry[0]] = value
    inputs, outputs, hidden = given["inputs"], given["outputs"], given["hidden"]
    # A short file must not be able to ask for a large model.
    _require(
        4 * (hidden * inputs + outputs * (hidden or inputs)) < state_bytes,
        "wrong number of weights",
    )
    for kind, section in zip(_NAMES, sections[1:]):
        try:
            given[kind] = [str(bytes(name), "utf-8") for name in _split(section, 1024)]
        except UnicodeError:
            _require(False, "malformed name")
    if len(mask):
        _require(inputs > 0 and len(mask) == inputs * outputs, "malformed mask")
        given["mask"] = [mask[row * inputs : (row + 1) * inputs] for row in range(outputs)]
    given["_blank"] = True  # the file has the starting values
    return given


def _load_column(model: "Perceptron", column: int, table: memoryview, units: memoryview) -> None:
    entry = struct.unpack_from("<5i", table, 20 * column)
    low, span, middle, multiplier, shift = entry
    _require(0 <= shift < 30 and multiplier > 0 and 0 <= middle <= span < 1 << 30, "bad scaling")
    widest = min(scaled_limit(model.settings, column) << (shift + 1), (1 << 30) - 2)
    _require(
        -_READING_LIMIT <= low <= _READING_LIMIT - span
        and max(middle, span - middle) * multiplier <= widest,
        "its scaling overflows",
    )
    for index, word in enumerate(entry):
        model.words[model.regions["table"][0] + column * _SCALER_WORDS + index] = word
    if len(units):
        # Judged by their exponents, as a board's floats may not hold them. A unit is positive, and
        # within 2^500 of 1, and an origin is below 2^501: their ratio cannot overflow.
        tops = struct.unpack_from("<8H", units, 16 * column)
        unit, origin = tops[3] >> 4, tops[7] >> 4 & 2047
        _require(523 <= unit <= 1523 and origin <= 1523, "malformed unit")


def _load_state(model: "Perceptron", state: memoryview) -> None:
    words, counters = model.words, model.regions["clips"][1]
    _require(len(state) == 4 * model.regions["inputs"][0], "wrong number of weights")
    for index in range(len(state) // 4):
        word = struct.unpack_from("<i", state, 4 * index)[0]
        low = 0 if index < counters else -_WORD_LIMIT
        _require(low <= word <= _WORD_LIMIT, "a number is out of range")
        words[index] = word
    _require(
        words[_PHASE] < words[_INTERVAL] <= _INTERVAL_LIMIT
        and words[_STEPS_LOW] < 1 << 24
        and 0 < words[_RATE] <= _RATE_LIMIT
        and words[_RATE_SHIFT] + words[_HALVINGS] <= 29
        and words[_RESTART] <= words[_RATE_SHIFT] + words[_HALVINGS]
        and max(words[_RECENT_MISS], words[_USUAL_MISS]) <= 1 << 24
        and (words[_DAMPING] > 0 or model.settings["rule"] != "nlms"),
        "bad schedule",
    )


def _join(parts: "Iterable[bytes]") -> bytes:
    return b"".join(struct.pack("<I", len(part)) + part for part in parts)


def _split(data: memoryview, most: int) -> "list[memoryview]":
    parts: list[memoryview] = []
    start = 0
    while start < len(data):
        _require(start + 4 <= len(data) and len(parts) < most, "bad section")
        end = start + 4 + struct.unpack_from("<I", data, start)[0]
        _require(end <= len(data), "bad section")
        parts.append(data[start + 4 : end])
        start = end
    return parts


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError("damaged model: " + fault)
