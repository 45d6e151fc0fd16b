"""Gives a trained classifier samples of each class to rehearse when it is taught.

A model file gets passed around, so it must not carry the user's rows. Each sample is a blend.
"""

import math

import numpy as np

from qceptron.array_types import Words
from qceptron.learning.plan import Plan
from qceptron.model import inference
from qceptron.model.view import columns_of, rows_of
from qceptron_core import Perceptron, layout, rehearsal

ROWS_IN_A_BLEND = 3
_CANDIDATES_PER_SAMPLE = 3


def fill_memory(plan: Plan) -> None:
    model, wanted = plan.model, plan.options.rehearsal
    if not model.classes or len(model.targets) > 1:
        return
    if wanted == 0:
        del model.memory[:]
        return
    if not model.memory or wanted not in (None, rehearsal.capacity(model)):
        rehearsal.reserve(model, wanted)
    rows = rows_of(model, plan.given_rows)
    random, room = np.random.default_rng([plan.options.seed, 3]), rehearsal.capacity(model)
    for label in range(len(model.classes)):
        members = rows[rows[:, -1] == label, :-1]
        if len(members) < ROWS_IN_A_BLEND or rehearsal.in_use(model, label):
            continue
        blends = _blends(model, members, _CANDIDATES_PER_SAMPLE * room, random)
        # A blend from two clusters of one class may land in another, so the model has the say.
        agreed = inference.predict_rows(model, blends)[0][:, 0] == label
        for sample in blends[agreed][:room]:
            rehearsal.remember(model, sample.tolist(), label, layout.BLEND_WEIGHT)


def _blends(model: Perceptron, members: Words, count: int, random: np.random.Generator) -> Words:
    """Samples with the class's own mean and covariance; plain averages would huddle together."""
    columns = columns_of(model)
    members = np.clip(members, columns.low, columns.high).astype(np.int32)
    mean = members.mean(axis=0)
    picks = [random.choice(len(members), ROWS_IN_A_BLEND, replace=False) for _ in range(count)]
    blends = mean + (members[np.array(picks)] - mean).sum(axis=1) / math.sqrt(ROWS_IN_A_BLEND)
    return np.asarray(np.rint(np.clip(blends, columns.low, columns.high)), dtype=np.int32)
