"""What the templates say of a model, beside its code: its names, its units and its kind."""

from typing import Any

import numpy as np

from qceptron.model.sensing import Sensing
from qceptron.model.view import units_of
from qceptron_core import UNSURE, Perceptron, __version__


def facts_of(model: Perceptron) -> dict[str, Any]:
    settings, window = model.settings, model.window
    columns = (window.axes if window else model.features) + model.targets * (not model.classes)
    return {
        **{name: settings[name] for name in ("inputs", "outputs", "hidden", "probabilistic")},
        "version": __version__,
        "targets": len(model.targets),
        "classes": len(model.classes) // len(model.targets),
        "unsure": UNSURE,
        "window": window,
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
