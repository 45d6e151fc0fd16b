"""Checks `novelty` on the device, for some of the scored rows."""

from dataclasses import replace

import numpy as np

from qceptron.comparison.findings import Event
from qceptron.data.dataset import Dataset
from qceptron.learning.plan import Plan
from qceptron.link.lockstep import Lockstep
from qceptron.link.mismatch import Mismatch
from qceptron.model.novelty import novelty_of
from qceptron.model.view import columns_of, rows_of, table_of
from qceptron.reference.profile import FARTHEST, Profile, off_scale_inputs, probes_of
from qceptron_core import Perceptron, layout
from qceptron_device import protocol

_MOST_ROWS = 100


def check_novelty(plan: Plan, lockstep: Lockstep) -> tuple[Mismatch | None, Event | None]:
    """Where the device first differs from the host, and where that first strays from the floats."""
    model, inputs = plan.model, len(plan.model.features)
    data = plan.scored.take(np.arange(0, len(plan.scored), 1 + len(plan.scored) // _MOST_ROWS))
    data = data.joined(with_dead_input(model, data.take(np.zeros(2, np.int64))))
    with lockstep.reading_finely(data):
        rows = rows_of(model, data, labelled=False)
        table = table_of(model).astype(np.int64)
        lockstep.expect(rows, reload=True)
        outcome = lockstep.run(protocol.NOVELTY, rows, lambda _: None)
    if outcome.error:
        raise outcome.error
    answers = outcome.answers[:, 0]
    if outcome.mismatched:
        row, file = data.place(len(answers))
        return Mismatch(len(answers) + 1, row, outcome.difference, file), None

    readings = rows[:, :inputs].astype(np.int64)
    probes = probes_of(readings, table, model.settings["input_bits"])
    profile = Profile.of(np.array(model.profile), inputs)
    is_off_scale = off_scale_inputs(readings, table, profile, model.settings["input_bits"])
    least, most = np.where(
        is_off_scale.any(axis=1), 100 * FARTHEST, profile.novelty_by_class(probes).min(axis=1)
    )
    reported = answers if lockstep.device.is_fixed else novelty_of(model, data)
    for at in np.flatnonzero((answers < least) | (answers > most) | (answers != reported)).tolist():
        cause = f"novelty is {answers[at]}, not {(least[at] + most[at]) / 2:.1f}"
        if least[at] <= answers[at] <= most[at]:
            cause = f"novelty is {answers[at]}, but `predict` would report {reported[at]}"
        row, file = data.place(at)
        return None, Event(at + 1, row, "novelty", cause, file)
    return None, None


def with_dead_input(model: Perceptron, data: Dataset) -> Dataset:
    """The last input of these rows is at either end in turn."""
    inputs, values = len(model.features), data.values.copy()
    last, signs = columns_of(model)[inputs - 1 : inputs], np.resize([-1, 1], len(data))
    values[:, -1] = last.origin + last.unit * signs * layout.READING_LIMIT
    return replace(data, values=values)
