"""What earlier releases left behind: model files, their results, and a board's packages."""

import json

import numpy as np
import pandas as pd

from qceptron_core.real import unit_of
from support.commands import ROOT

RELEASED = ROOT / "tests/core/released"
RECORDS = {
    record["file"]: record
    for record in map(json.loads, (RELEASED / "0.1.0.jsonl").read_text("utf-8").splitlines())
}


def rows_in_units(model, rows):
    """Rows of readings and targets as a training file would hold them."""
    frame, inputs = pd.DataFrame(), len(model.features)
    classes = np.reshape(model.classes, (len(model.targets), -1))
    for column, name in enumerate(model.features + model.targets):
        readings = np.array(rows)[:, column]
        if column >= inputs and model.classes:
            frame[name] = classes[column - inputs][readings]
        else:
            unit, origin = unit_of(model, column)
            frame[name] = origin + unit * readings
    return frame
