"""The numbers that the templates work with, all taken from the core."""

from typing import Any

import numpy as np

from qceptron.array_types import Words
from qceptron.model.novelty import Profile, has_profile, limits_of, sound_ranges
from qceptron.model.sensing import Sensing
from qceptron.model.view import table_of, units_of, words_of
from qceptron_core import UNSURE, Perceptron, __version__, layout
from qceptron_core.building.layers import Layers
from qceptron_core.rules.exponential import POWERS
from qceptron_core.rules.table import RULES
from qceptron_core.window import Window

_MASK_BITS = 16
# The constants that are indices, under the heading that they get in a header.
PLACES = {
    "The places of words in a model's header.": (
        "INTERVAL", "PHASE", "RATE", "RATE_SHIFT", "DITHER", "SATURATED", "HALVINGS", "STEPS_LOW",
        "STEPS_HIGH", "MARGIN", "REJECT", "DAMPING", "RESTART", "RECENT_MISS", "USUAL_MISS", "RUN",
    ),
    "The places of words in a column's scaling.": ("LOW", "SPAN", "MIDDLE", "MULTIPLIER", "SHIFT"),
}  # fmt: skip


def constants_of(model: Perceptron) -> dict[str, int]:
    """What each QC_ name stands for. A header defines only those that it uses."""
    settings, layers = model.settings, Layers(model.settings, model.spans)
    head, first = layers.head(), layers.first
    found = {name: value for name, value in vars(layout).items() if name.isupper()}
    found |= {name.upper(): value for name, value in settings.items() if isinstance(value, int)}
    found |= {
        "COLUMNS": len(table_of(model)),
        "TERMS": head[layout.WIDTH],
        "BIAS_INPUT": model.span("inputs")[0],
        "SPARE_BITS": 30 - settings["weight_bits"],
    }
    for name in ("WEIGHT_SHIFT", "PRODUCT_SHIFT", "GAIN_LIMIT", "FIXED_TERMS", "GAIN_FRAC"):
        found[name] = head[getattr(layout, name)]
    if "energy" in model.spans:
        found["ENERGY_SHIFT"] = layers.energy()[layout.PRODUCT_SHIFT]
    if settings["hidden"]:
        rectifier = model.span("rectifier")
        found |= {
            "HIDDEN_WEIGHT_SHIFT": first[layout.WEIGHT_SHIFT],
            "HIDDEN_PRODUCT_SHIFT": first[layout.PRODUCT_SHIFT],
            "HIDDEN_GAIN_LIMIT": first[layout.GAIN_LIMIT],
            "UNIT_LIMIT": rectifier[layout.SPAN],
            "UNIT_SHIFT": rectifier[layout.SHIFT],
            "BLAME_WEIGHT_SHIFT": layers.back[layout.WEIGHT_SHIFT],
            "BLAME_PRODUCT_SHIFT": layers.back[layout.PRODUCT_SHIFT],
            "BLAME_SHIFT": first[layout.ERROR_SHIFT],
        }
    if window := model.window:
        found |= {"LENGTH": window.length, "HOP": window.hop}
    if isinstance(window, Window):
        found |= {"RING_BIAS": window.limit, "BANDS": window.bands}
        if window.spectrum:
            bits, offset = (
                window.spectrum.plan[at] for at in (layout.SIZE_BITS, layout.LOG_OFFSET)
            )
            found |= {"FFT_BITS": bits, "FFT_SIZE": 1 << bits, "LOG_OFFSET": offset}
    # names.h defines these, as plain numbers for users' own arrays.
    return {name: found[name] for name in found.keys() - {"INPUTS", "TARGETS", "OUTPUTS", "AXES"}}


def tables_of(model: Perceptron) -> dict[str, list[Any]]:
    """The constant arrays beyond the scaling and the starting values, by their names in C."""
    tables: dict[str, list[Any]] = {}
    if _uses_exponential(model):
        tables["powers"] = list(POWERS)
    if model.mask:
        rows = np.frombuffer(model.mask, np.uint8).reshape(len(model.scores), -1)
        parts = np.split(rows, range(_MASK_BITS, rows.shape[1], _MASK_BITS), axis=1)
        tables["mask"] = np.transpose(
            [part @ 2 ** np.arange(part.shape[1]) for part in parts]
        ).tolist()
    if has_profile(model):
        profile = Profile.of(model)
        pairs = np.dstack([profile.means >> 14, np.maximum(profile.variances, profile.floors)])
        is_known = profile.heads[:, layout.COUNT] > 0
        tables["profile"] = pairs.reshape(len(pairs), -1)[is_known].tolist()
        sound = sound_ranges(table_of(model).astype(np.int64), profile)
        tables["sound_ranges"] = np.c_[sound].tolist()
        tables["limits"] = limits_of(profile)[is_known].tolist()
    if isinstance(window := model.window, Window):
        entries = window.words[layout.WINDOW_WORDS : window.words[layout.RING]]
        tables["axes"] = np.reshape(entries, (-1, layout.AXIS_WORDS)).tolist()
        if window.spectrum:
            plan = window.spectrum.plan.tolist()
            tables["sines"] = plan[layout.SINES : plan[layout.TAPER]]
            tables["taper"] = plan[plan[layout.TAPER] :]
    return tables


def facts_of(model: Perceptron) -> dict[str, Any]:
    """The templates' variables: what the model needs, its names, and its starting values."""
    settings, window, tables = model.settings, model.window, tables_of(model)
    rule, activation = RULES[settings["rule"]], settings["activation"]
    bands = isinstance(window, Window) and window.bands
    layers = [
        (name, rows, width)
        for name, rows, width in (
            ("hidden_weights", "QC_HIDDEN", "1 + QC_INPUTS"),
            ("weights", "QC_OUTPUTS", "QC_TERMS"),
            ("means", "QC_OUTPUTS", "QC_TERMS"),
        )
        if name in model.spans
    ]
    columns = (window.axes if window else model.features) + model.targets * (not model.classes)
    start = {"header": words_of(model)[: layout.HEADER_WORDS], "clips": words_of(model, "clips")}
    start |= {name: _rows(model, name) for name, _, _ in layers}
    return {
        **{name: settings[name] for name in ("inputs", "outputs", "hidden", "independent")},
        **dict.fromkeys(("mask", "profile")) | tables,
        "version": __version__,
        "rule": rule,
        "activation": activation,
        "curved": activation != "linear",
        "targets": len(model.targets),
        "classes": len(model.classes) // len(model.targets),
        "unsure": UNSURE,
        "score_frac": settings["score_frac"],
        "decay_frac": max(0, settings["score_frac"] - (activation == "tanh")),
        "uses_exponential": _uses_exponential(model),
        "uses_sigmoid": activation == "sigmoid" or (rule.probabilistic and settings["independent"]),
        "divides_down": bands or not model.classes,
        "has_short_weights": settings["weight_bits"] < 30,
        "seen": "units" if settings["hidden"] else "m->inputs",
        "window": window and ("window" if isinstance(window, Window) else "delay line"),
        "bands": bands,
        "layers": layers,
        "tables": tables,
        "scaling": table_of(model).tolist(),
        "start": {name: words.tolist() for name, words in start.items()},
        "identity": int.from_bytes(model.to_bytes()[-4:], "little"),
        "feature_names": model.features,
        "target_names": model.targets,
        "class_names": model.classes,
        "units": units_of(model)[:, 0].tolist(),
        "origins": units_of(model)[:, 1].tolist(),
        "unit_names": [model.unit_names.get(name, "") for name in columns],
        "sample_rate": Sensing.of(model).rate,
        "axis_names": window and window.axes,
        "axis_units": window
        and (np.frombuffer(window.units, "<f8").tolist() or [1] * len(window.axes)),
    }


def _uses_exponential(model: Perceptron) -> bool:
    return bool(model.settings["probabilistic"] or model.settings["activation"] != "linear")


def _rows(model: Perceptron, span: str) -> Words:
    count = model.settings["hidden" if span == "hidden_weights" else "outputs"]
    return words_of(model, span).reshape(count, -1)
