"""Estimates the RAM and the flash that a model needs, under MicroPython and in C."""

import math
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from qceptron.errors import InputError
from qceptron.model.novelty import finds_its_scaling, has_profile
from qceptron_core import Perceptron, rehearsal
from qceptron_core.rules.table import RULES
from qceptron_core.window import Window

_KB = 1024
# KB of code with native kernels, and of the gaps that loading it leaves. tools/program_heap.py
# measures them.
_LEARNER, _LESSONS, _WINDOW, _BANDS, _SHAPE, _GENERAL = 64, 3, 15, 5, 15, 4
# A Learner copies part of the model's words, and its names take room too.
_BYTES_A_WORD = 5.5
# On littlefs, where a block has 8 bytes of links.
_INSTALL, _BLOCK, _LINKS = 200 * _KB, 4 * _KB, 8

# Bytes of code at -Os on an AVR and on a Cortex-M0. tools/c_size.py measures them.
_CODE = {
    "step": (1650, 880),
    "division": (0, 450),
    "values": (400, 60),
    "probabilities": (1370, 460),
    "a lone class": (1030, 0),
    "energy": (560, 340),
    "several classes": (420, 210),
    "averaging": (320, 10),
    "activation": (650, 300),
    "short weights": (200, 60),
    "hidden layer": (950, 270),
    "curves": (650, 200),
    "window": (1300, 470),
    "bands": (4500, 940),
    "shape": (2500, 450),
    "turns": (1400, 400),
    "trigger": (1300, 420),
    "lessons": (13000, 4200),
    "scaling": (6200, 2450),
    "trims": (6300, 3200),
    "agent": (3900, 2500),
    "judging": (2000, 550),
    "distances": (1300, 0),
}
_ALARM_CODE, _LONE_ALARM_CODE = (3200, 1160), (2600, 1350)
_FRAMES, _LESSON_FRAMES, _TRIM_FRAMES, _AGENT_BYTES = 100, 250, 1100, 141

# The KB of free heap after a reset and of the filesystem, about.
_BOARDS = {"ESP32": (150, 2048), "Pico W": (180, 848), "Pico": (220, 1408), "Pico 2": (470, 3072)}
# A chip's KB of RAM, of flash, and of the EEPROM that the Arduino sketch can use.
_CHIPS = {
    "ATtiny85": ("avr", 0.5, 8, 0.5),
    "Uno": ("avr", 2, 31.5, 1),
    "Mega": ("avr", 8, 248, 4),
    "STM32F103": ("arm", 20, 64, 0),
    "SAMD21": ("arm", 32, 248, 0),
    "Uno R4": ("arm", 32, 256, 7),
    "RP2040": ("arm", 264, 2048, 4),
    "ESP32": ("arm", 280, 1280, 4),
}
# The sketch saves a model with 8 more bytes, and again without its memory.
_SEAL_BYTES = 8
_FEW_ROWS = 4
# Of a chip, the share that a model may take. The rest is for the program around it, which needs
# no more flash than the sketch's 2.5 KB.
_SHARE = 0.75


@dataclass(frozen=True)
class BoardSize:
    """In bytes: a Learner's free heap at its peak; and the install, a model and its backup."""

    ram: int
    flash: int
    fits: tuple[str, ...]


@dataclass(frozen=True)
class CSize:
    """In bytes, for a program that pushes, predicts and learns. Flash is for "avr" and "arm"."""

    ram: int
    stack: int
    flash: dict[str, int]
    # What `novelty`, `alarm` and `confidence` add, if the model has a profile.
    alarm_flash: dict[str, int] | None
    fits: tuple[str, ...]


def peak_heap(model: Perceptron) -> int:
    """In bytes, for a Learner that opens it, learns or is taught, and saves it."""
    is_teachable = bool(model.classes) and len(model.targets) == 1
    code, window, own = _LEARNER + _LESSONS * is_teachable, model.window, 0
    code += _GENERAL * bool(model.settings["hidden"] or model.settings["curves"])
    if window:
        code, own = code + _WINDOW, 2 * len(window.features)
    if isinstance(window, Window):
        own = _words_in(window, "rings features sines taper work trace comb_table")
        code += _BANDS * bool(window.bands) + _SHAPE * bool(window.points)
    words = len(model.words) + len(model.memory) + len(model.profile)
    return round(_KB * code + _BYTES_A_WORD * words + 4 * own)


def board_size(model: Perceptron) -> BoardSize:
    ram = peak_heap(model)
    flash = _INSTALL + 2 * _BLOCK * math.ceil(len(model.to_bytes()) / (_BLOCK - _LINKS))
    fits = (
        name for name, (heap, room) in _BOARDS.items() if ram < heap * _KB and flash < room * _KB
    )
    return BoardSize(ram, flash, tuple(fits))


def c_size(model: Perceptron, teach: bool = False, agent: bool = False) -> CSize:
    """With `teach`, the model must be `teachable`."""
    window, sizes = model.window, {name: end - at for name, (at, end) in model.spans.items()}
    terms, is_profiled = 1 + len(model.features), has_profile(model) and not teach
    ram = _model_bytes(model, teach)
    ram += 4 * _words_in(window, "features wait clipped_count oldest rings work trace movement")
    stack = 4 * (len(model.words) - sizes["checked"] + is_profiled * terms) + _FRAMES
    tables = 4 * (sizes["state"] + _words_in(window, "ranges sines taper comb_table levels"))
    if window and not isinstance(window, Window):  # the lags of an axis share their scaling
        tables -= 4 * sizes["table"] * (len(window.axes) == 1)
    parts = _parts_of(model)
    if teach and model.classes:
        parts += ["lessons", *["scaling"] * finds_its_scaling(model)]
        tables += 4 * (len(model.profile) + len(model.memory) * any(model.memory))
        stack += 8 * terms + _LESSON_FRAMES
    elif teach:
        parts.append("trims")
        stack += 4 * (sizes["weights"] + terms) + _TRIM_FRAMES
    if agent:
        width = max(model.network.width, 34 * bool(window))
        parts += ["agent", *["judging", "distances"] * is_profiled]
        parts += ["judging"] * bool(teach and model.classes)
        ram += _AGENT_BYTES + 8 * width + max(55, width * 30 // 7)
        stack += 4 * width
        tables += len(model.to_bytes()) - 4 * (len(model.span("learned")) + len(model.memory))
        tables += 4 * len(model.profile) * (is_profiled - teach)
        is_profiled = False  # its code has been counted
    code = [sum(each) for each in zip(*(_CODE[part] for part in parts), strict=True)]
    flash = {
        chip: tables + len(model.mask) + size
        for chip, size in zip(("avr", "arm"), code, strict=True)
    }
    judging = _LONE_ALARM_CODE if "a lone class" in parts else _ALARM_CODE
    alarm = {chip: 4 * len(model.profile) + size for chip, size in zip(flash, judging, strict=True)}
    alarm["arm"] += _CODE["division"][1] * ("division" not in parts)
    fits = (
        name
        for name, (chip, its_ram, its_flash, _) in _CHIPS.items()
        if ram + stack <= _SHARE * its_ram * _KB
        and flash[chip] + alarm[chip] * is_profiled
        <= max(_SHARE * its_flash, its_flash - 2.5) * _KB
    )
    return CSize(ram, stack, flash, alarm if is_profiled else None, tuple(fits))


def chip_named(name: str) -> str:
    """In any letter case, and with or without its space."""
    spellings = {re.sub(r"\W", "", chip).lower(): chip for chip in _CHIPS}
    if found := spellings.get(re.sub(r"[\W_]", "", name).lower()):
        return found
    raise InputError(f"there is no chip {name!r}: choose one of {', '.join(spellings)}")


def rows_for(model: Perceptron, chip: str, agent: bool) -> int:
    """The most of its rows a class that fit the RAM, and the EEPROM too if any number does."""
    size, ram = c_size(model, True, agent), _CHIPS[chip][1]
    rows, row_bytes = rehearsal.capacity(model), 4 * len(model.classes) * model.network.width
    fitting = rows + int((_SHARE * ram * _KB - size.ram - size.stack) // row_bytes)
    if fitting < 1:
        raise InputError(
            f"with lessons, this model is too big for the RAM of the {chip}: use fewer inputs or "
            "classes, or leave out --teach"
        )
    savable = rows + _eeprom_left(model, chip) // row_bytes
    return min(rows, fitting, savable if savable > 0 else rows)


def doubts_about(model: Perceptron, chip: str, agent: bool) -> Iterator[str]:
    """For a model that is exported with lessons or trims."""
    if chip not in c_size(model, True, agent).fits:
        yield f"By these estimates, it does not fit the {chip}."
    if model.classes and _CHIPS[chip][3] and _eeprom_left(model, chip) < 0:
        yield f"It is too big for the learner sketch to save on the {chip}: use fewer inputs."
    if model.classes and rehearsal.capacity(model) < _FEW_ROWS:
        yield "With so little memory, a lesson for one class may undo part of another."


def _eeprom_left(model: Perceptron, chip: str) -> int:
    saved = 2 * (_model_bytes(model, True) + _SEAL_BYTES) - 4 * len(model.memory)
    return int(_CHIPS[chip][3] * _KB - saved)


def _model_bytes(model: Perceptron, teach: bool) -> int:
    """Of its struct."""
    sizes, terms = (
        {name: end - at for name, (at, end) in model.spans.items()},
        len(model.sample) + 1,
    )
    words = sizes["checked"] - terms - sizes["table"] - sizes.get("knots", 0)
    if teach and model.classes:
        words += 2 + len(model.profile) + len(model.memory) + (len(model.classes) + 1) // 2
        words += sizes["table"] * finds_its_scaling(model)
    else:
        words += 2 * has_profile(model) + (sizes["weights"] + 1) * teach
    return 4 * words + 2 * terms


def _words_in(window: object, buffers: str) -> int:
    return sum(len(getattr(window, name, ())) for name in buffers.split())


def _parts_of(model: Perceptron) -> list[str]:
    settings, window, rule = model.settings, model.window, RULES[model.settings["rule"]]
    is_bent = settings["activation"] != "linear"
    is_lone = len(model.classes) == 1  # then a compiler drops much of the rule
    divides = rule.probabilistic and (window or not is_lone)
    has = {
        "step": True,
        "division": divides or rule.needs_energy or is_bent or settings["curves"],
        "values": rule.regresses,
        "probabilities": rule.probabilistic and not is_lone,
        "a lone class": is_lone,
        "energy": rule.needs_energy,
        "several classes": not settings["independent"] and len(model.classes) > 1,
        "averaging": rule.averages,
        "activation": is_bent,
        "short weights": settings["weight_bits"] < 30,
        "hidden layer": settings["hidden"],
        "curves": settings["curves"],
    }
    if isinstance(window, Window):
        has |= {"window": True, "bands": window.bands, "shape": window.points}
        has |= {"turns": window.points and len(window.axes) > 1, "trigger": window.pause}
    return [part for part, is_there in has.items() if is_there]


def sizes_json(model: Perceptron) -> dict[str, Any]:
    sizes = {"micropython": asdict(board_size(model)), "c": asdict(c_size(model))}
    listed = {name: size | {"fits": list(size["fits"])} for name, size in sizes.items()}
    return {"ram_bytes": peak_heap(model), "size": listed}


def footprint_of(model: Perceptron) -> dict[str, int]:
    """The readings that an answer waits for, and the bytes of heap, as entries for JSON."""
    assert model.window
    delay = getattr(model.window, "pause", 0) or model.window.length
    return {"delay_readings": delay, "ram_bytes": peak_heap(model)}
