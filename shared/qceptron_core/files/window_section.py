"""Opens the sections of a model's window. docs/reference/formats.md gives the layout."""

import struct

from qceptron_core.delay_line import DelayLine
from qceptron_core.files.envelope import read, require, split
from qceptron_core.hints import Bytes, Callable
from qceptron_core.model import Model
from qceptron_core.window import Window

_SETTINGS = "<3i"
_MOST_FEATURES = 1024


def decode(model: Model, sections: "dict[str, Bytes]", text: "Callable[[Bytes], str]") -> None:
    fault = "malformed window"
    parts = list(split(memoryview(read(sections["window"])), 3 + _MOST_FEATURES))
    require(len(parts) > 3 and len(parts[0]) == struct.calcsize(_SETTINGS), fault)
    length, hop, bands = struct.unpack(_SETTINGS, parts[0])
    units, scalings, axes = bytes(parts[1]), parts[2], [text(name) for name in parts[3:]]
    slices, combs, trigger = [_words(sections[tag]) for tag in ("slices", "combs", "trigger")]
    # Before anything is made of that size.
    require(len(axes) * (length if bands < 0 else 4 + bands) <= len(model.features), fault)
    require(len(units) in (0, 8 * len(axes)) and (bands >= 0 or (bands, hop) == (-1, 1)), fault)
    require(len(scalings) == 8 * len(axes) * (bands >= 0), fault)
    # Judged by their exponents. Within 2^100 of 1, a unit fits any board's floats.
    require(all(923 <= (top >> 4) <= 1123 for top in _tops(units)), fault)
    require(not trigger or (len(trigger) > 4 and -1 <= trigger[0] < len(model.classes)), fault)
    try:
        if bands < 0:
            model.window = DelayLine(axes, length)
        else:
            level, timing = trigger[4:] or None, trigger[1:4]
            window = Window(axes, length, hop, bands, max(slices or (1,)), combs, level, timing)
            model.window, window.rest = window, trigger[0] if trigger else -1
            for axis in range(len(axes)):
                window.set_scaling(axis, *struct.unpack_from("<2i", scalings, 8 * axis))
    except ValueError as error:
        raise ValueError("damaged model: %s" % error)
    require(len(model.window.names) == len(model.features), fault)
    model.window.units = units
    if model.window.names == model.features:
        model.window.names = model.features  # one copy is enough


def _words(section: Bytes) -> "tuple[int, ...]":
    require(len(section) % 4 == 0 and len(section) <= 8 * _MOST_FEATURES, "malformed window")
    return struct.unpack("<%di" % (len(section) // 4), read(section))


def _tops(units: bytes) -> "list[int]":
    return [struct.unpack_from("<H", units, at)[0] for at in range(6, len(units), 8)]
