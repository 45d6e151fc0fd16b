"""Gives a trained classifier samples of each class to rehearse when it is taught.

A model file gets passed around, so it must not carry the user's rows. Each sample is made up: a
blend of all its class's rows in random amounts, with noise that hides the rows of a small class.
"""

import hashlib
from array import array
from collections import Counter

import numpy as np

from qceptron.array_types import Words
from qceptron.learning.plan import Plan
from qceptron.model import inference
from qceptron.model.view import columns_of, rows_of
from qceptron_core import Perceptron, layout, rehearsal

# Nothing is stored of a class with fewer training rows.
FEWEST_ROWS = 3
# The mean of fewer rows than this says too much about each of them.
SMALL_CLASS = 10
_CANDIDATES_PER_SAMPLE, _MOST_ROWS = 3, 2000
# In deviations of an input: however tight a class is, it is hidden as if it were this wide.
_LEAST_SPREAD = 0.25


def secret_random(plan: Plan, purpose: int) -> np.random.Generator:
    """Seeded by the rows themselves: noise that a reader could draw again would hide nothing."""
    digest = hashlib.sha256(plan.saved)
    digest.update(np.ascontiguousarray(plan.train.values).data)
    return np.random.default_rng([plan.options.seed, purpose, *digest.digest()])


def fill_memory(plan: Plan) -> None:
    """What a saved model remembers goes into the blends too, since it may hold taught readings."""
    model, wanted = plan.model, plan.options.rehearsal
    if not model.classes or len(model.targets) > 1:
        return
    if wanted == 0:
        model.memory = array("i")
        return
    labels = range(len(model.classes))
    remembered = [[list(row) for row, _ in rehearsal.rows_of(model, label)] for label in labels]
    rehearsal.reserve(model, wanted or rehearsal.capacity(model) or None)
    rows = rows_of(model, plan.given_rows)
    random, room = secret_random(plan, 3), rehearsal.capacity(model)
    for label, old in enumerate(remembered):
        members = rows[rows[:, -1] == label, :-1]
        if not old and len(members) < FEWEST_ROWS:
            continue
        members = np.vstack([*old, members[:: 1 + len(members) // _MOST_ROWS]])
        blends = _blends(model, members, _CANDIDATES_PER_SAMPLE * room, random)
        # A blend from two clusters of one class may land in another, so the model has the say.
        agreed = inference.predict_rows(model, blends)[0][:, 0] == label
        for sample in blends[agreed][:room]:
            rehearsal.remember(model, sample.tolist(), label, layout.BLEND_WEIGHT)


def _blends(model: Perceptron, members: Words, count: int, random: np.random.Generator) -> Words:
    """Samples with about the class's own mean and covariance, of which none is one of its rows."""
    columns = columns_of(model)
    rows = np.clip(members, columns.low, columns.high)
    mean, share = rows.mean(axis=0), len(rows) ** -0.5
    blur = share * np.maximum(rows.std(axis=0), _LEAST_SPREAD / columns.factor)
    # The first row of noise moves them all, so that their average does not give the mean back.
    noise = blur * random.normal(size=(1 + count, len(mean)))
    blends = mean + share * random.normal(size=(count, len(rows))) @ (rows - mean)
    blends = np.rint(np.clip(blends + noise[0] + noise[1:], columns.low, columns.high))
    # Readings that many rows share, as those of switches do, are nobody's own.
    repeats = Counter(map(bytes, rows + 0.0))  # so that -0.0 is 0.0
    most = FEWEST_ROWS if len(rows) >= SMALL_CLASS else np.inf
    return np.asarray(
        blends[[not 0 < repeats[bytes(one)] < most for one in blends + 0.0]], np.int32
    )
