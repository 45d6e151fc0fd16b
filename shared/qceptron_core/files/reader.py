"""Opens a model's file, a little at a time. docs/reference/formats.md gives the layout."""

import struct
from array import array

from qceptron_core.building.settings import ACTIVATIONS, SHAPE, scaled_limit
from qceptron_core.files import format1, window_section
from qceptron_core.files.envelope import pieces, read, require, split, verify
from qceptron_core.hints import Any, Bytes, Container, Contents, Settings
from qceptron_core.layout import (
    AGE,
    CLASS_BITS,
    CLASS_MASK,
    DAMPING,
    FLOORS,
    GROWN,
    HALVINGS,
    HEAVIEST,
    INTERVAL,
    INTERVAL_LIMIT,
    MEAN_LIMIT,
    MEANS,
    MOST_COUNTED,
    PHASE,
    RATE,
    RATE_LIMIT,
    RATE_SHIFT,
    READING_LIMIT,
    RECENT_MISS,
    RESTART,
    SCALER_WORDS,
    STEPS_LOW,
    SURVEY_EVERY,
    USUAL,
    USUAL_MISS,
    WORD_LIMIT,
)
from qceptron_core.model import Model
from qceptron_core.rules.table import RULES
from qceptron_core.runtime import make_room

_VERSION = 2
_SHAPE, _EXTRAS_BYTES = "<4i10h", 16
_NAMES = ("features", "targets", "classes")
_TAGS = (
    "rule", "activation", "shape", "features", "targets", "classes", "mask", "units", "state",
    "memory", "profile", "held", "untrimmed", "unit_names", "sample_rate", "window",
    "slices", "combs", "trigger", "extras", "ranking",
)  # fmt: skip
_MOST_SECTIONS = 64


def survey(data: Bytes) -> "tuple[Settings, Contents]":
    """The settings of a blank model of the file's shape, and what `fill` needs for it."""
    sections = _sections(data)
    make_room()
    # First, as it can be most of the heap, which building the model splits up.
    memory = array("i", range(len(sections["memory"]) // 4))
    profile = array("i", range(len(sections["profile"]) // 4))
    return _settings(sections), (sections, memory, profile)


def fill(model: Model, contents: Contents) -> None:
    sections, memory, profile = contents
    model.units, model.ranking = read(sections["units"]), read(sections["ranking"])
    _load_state(model, sections["state"])
    columns = len(model.span("clips"))
    require(len(model.units) in (0, 16 * columns), "bad scaling")
    for column in range(columns):
        _check_column(model, column)
    if model.settings["curves"]:
        _check_knots(model)
    if len(sections["memory"]):
        model.memory = memory
        _load_memory(model, sections["memory"])
    if len(sections["profile"]):
        model.profile = profile
        _load_profile(model, sections["profile"])
    make_room()
    model.held = bytearray(read(sections["held"]))
    require(len(model.held) <= 2 * len(model.classes), "malformed glitch counts")
    if len(sections["untrimmed"]):
        model.untrimmed = read(sections["untrimmed"])
        is_whole = not model.classes and len(model.untrimmed) == 4 * len(model.span("weights"))
        require(
            is_whole and _within(array("i", model.untrimmed), -WORD_LIMIT, WORD_LIMIT),
            "malformed trim",
        )
    texts = [_text(part) for part in split(sections["unit_names"], 2 * columns)]
    require(len(texts) % 2 == 0, "malformed unit")
    model.unit_names = {texts[at]: texts[at + 1] for at in range(0, len(texts), 2)}
    rate = read(sections["sample_rate"])
    if len(rate):
        require(len(rate) == 4 and 0 < rate[3] < 127, "malformed sample rate")  # by its exponent
        model.sample_rate = struct.unpack("<f", rate)[0]
    if len(sections["window"]):
        window_section.decode(model, sections, _text)


def _sections(data: Bytes) -> "dict[str, Bytes]":
    """By tag. One that the file leaves out is empty."""
    version, body = verify(data)
    if version > _VERSION:
        raise ValueError("the model has the newer format %d: upgrade qceptron" % version)
    sections: dict[str, Bytes] = dict.fromkeys(_TAGS, b"")
    if version == 1:
        sections.update(format1.sections_of(memoryview(read(body))))
        return sections
    parts = list(split(body, 2 * _MOST_SECTIONS))
    require(version == _VERSION and len(parts) % 2 == 0, "bad section")
    for at in range(0, len(parts), 2):
        tag = _known("section", parts[at], _TAGS)
        require(not len(sections[tag]), "a section is repeated")
        sections[tag] = parts[at + 1]
    return sections


def _known(kind: str, text: Bytes, names: "Container[str]") -> str:
    """Leaving out what a later release has stored would change the model, or lose part of it."""
    require(len(text), "a %s is missing" % kind)
    name = _text(text)
    if name not in names:
        raise ValueError("the model has the unknown %s %r: upgrade qceptron" % (kind, name))
    return name


def _text(data: Bytes) -> str:
    try:
        return str(read(data), "utf-8")
    except UnicodeError:
        raise ValueError("damaged model: malformed name")


def _settings(sections: "dict[str, Bytes]") -> Settings:
    given: Settings = {"_blank": True}  # the file has the starting values
    given["rule"] = _known("rule", sections["rule"], RULES)
    given["activation"] = _known("activation", sections["activation"], ACTIVATIONS)
    shape = (read(sections["extras"]) or bytes(_EXTRAS_BYTES)) + read(sections["shape"])
    require(len(shape) == 20 + _EXTRAS_BYTES and len(sections["shape"]) == 20, "bad settings")
    for entry, value in zip(SHAPE, struct.unpack(_SHAPE, shape)):
        given[entry[0]] = value
    inputs, outputs, hidden = given["inputs"], given["outputs"], given["hidden"]
    # A short file must not be able to ask for a large model.
    weights = hidden * inputs + outputs * (hidden or inputs * max(1, given["curves"]))
    require(4 * weights < len(sections["state"]), "wrong number of weights")
    for kind in _NAMES:
        given[kind] = [_text(name) for name in split(memoryview(read(sections[kind])), 1024)]
    mask = read(sections["mask"])
    if len(mask):
        require(inputs > 0 and len(mask) == inputs * outputs, "malformed mask")
        given["mask"] = [mask[row * inputs : (row + 1) * inputs] for row in range(outputs)]
    return given


def _load_state(model: Model, state: Bytes) -> None:
    words = model.state
    table_start, table_end = model.spans["table"]
    require(len(state) == 4 * len(words), "wrong number of weights")
    copy(words, state)
    require(
        _within(words[:table_start], 0, WORD_LIMIT)  # the header and the counts
        and _within(words[table_end:], -WORD_LIMIT, WORD_LIMIT),
        "a number is out of range",
    )
    require(
        words[PHASE] < words[INTERVAL] <= INTERVAL_LIMIT
        and words[STEPS_LOW] < 1 << 24
        and 0 < words[RATE] <= RATE_LIMIT
        and words[RATE_SHIFT] + words[HALVINGS] <= 29
        and words[RESTART] <= words[RATE_SHIFT] + words[HALVINGS]
        and max(words[RECENT_MISS], words[USUAL_MISS]) <= 1 << 24
        and (words[DAMPING] > 0 or not RULES[model.settings["rule"]].is_damped),
        "bad schedule",
    )


def _check_column(model: Model, column: int) -> None:
    entry = model.span("table")[column * SCALER_WORDS : (column + 1) * SCALER_WORDS]
    low, span, middle, multiplier, shift = entry
    require(0 <= shift < 30 and multiplier > 0 and 0 <= middle <= span < 1 << 30, "bad scaling")
    widest = min(scaled_limit(model.settings, column) << (shift + 1), (1 << 30) - 2)
    require(
        -READING_LIMIT <= low <= READING_LIMIT - span
        and max(middle, span - middle) * multiplier <= widest
        and multiplier <= WORD_LIMIT,
        "its scaling overflows",
    )
    if model.units:
        # Judged by their exponents, as a board's floats may not hold them. A unit is positive, and
        # within 2^500 of 1, and an origin is below 2^501: their ratio cannot overflow.
        tops = struct.unpack_from("<8H", model.units, 16 * column)
        unit, origin = tops[3] >> 4, (tops[7] >> 4) & 2047
        require(523 <= unit <= 1523 and origin <= 1523, "malformed unit")


def _check_knots(model: Model) -> None:
    knots, limit = model.span("knots"), scaled_limit(model.settings, 0)
    for at in range(len(knots)):
        least = knots[at - 1] + 1 if at % model.settings["curves"] else -limit
        require(least <= knots[at] <= limit, "malformed curve")


def _load_memory(model: Model, data: Bytes) -> None:
    """It must have the size, the counters and the labels that rehearsal.py describes."""
    classes, width = len(model.classes), len(model.features) + 1
    rows = (len(data) // 4 - 1 - classes) // (classes * width) if classes else 0
    fault = "malformed memory"
    require(rows > 0 and len(data) == 4 * (1 + classes + classes * rows * width), fault)
    memory = model.memory
    copy(memory, data)
    require(len(model.targets) == 1 and 0 <= memory[0] < classes * rows, fault)
    for y in range(classes):
        require(0 <= memory[1 + y] <= WORD_LIMIT, fault)
        memory[1 + y] = min(memory[1 + y], rows)  # format 1 went on counting once they were full
        for slot in range(memory[1 + y]):
            end = classes + (y * rows + slot + 1) * width
            require(memory[end] & CLASS_MASK == y, fault)
            require(0 <= (memory[end] >> CLASS_BITS) < HEAVIEST, fault)


def _load_profile(model: Model, data: Bytes) -> None:
    """Its numbers must be in the ranges within which no sum overflows."""
    columns, fault = len(model.features), "malformed profile"
    first, size = FLOORS + columns, MEANS + 2 * columns
    end = first + size * (len(model.classes) if len(model.targets) == 1 else 1)
    require(model.classes and len(data) == 4 * end, fault)
    words = memoryview(model.profile)
    copy(words, data)
    require(
        _within(words[:FLOORS], 0, 1 << 24) and _within(words[FLOORS:first], 16, 1 << 28), fault
    )
    for at in range(first, end, size):
        means = at + MEANS
        require(
            _within(words[at : at + USUAL], 0, MOST_COUNTED)
            and words[at + AGE] < GROWN + SURVEY_EVERY
            and _within(words[at + USUAL : means], 0, 1 << 24)
            and _within(words[means : means + columns], -MEAN_LIMIT, MEAN_LIMIT)
            and _within(words[means + columns : at + size], 0, 1 << 28),
            fault,
        )


def copy(words: Any, data: Bytes) -> None:
    at = 0
    for piece in pieces(data):
        words[at : at + len(piece) // 4] = array("i", piece)
        at += len(piece) // 4


def _within(words: Any, low: int, high: int) -> bool:
    return bool(low <= min(words) and max(words) <= high)
