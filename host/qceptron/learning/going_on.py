"""Training a saved model further: it may gain classes, and must not lose what it knew."""

import math
from dataclasses import replace

import numpy as np

from qceptron.array_types import Floats, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.data.phrases import listed_names, quoted
from qceptron.errors import InputError, refused_as
from qceptron.learning.options import Options
from qceptron.model.curves import knot_values
from qceptron.model.inference import predict_data, predict_rows
from qceptron.model.novelty import Profile, likely_rows, novelty_of
from qceptron.model.scores import Score
from qceptron.model.view import columns_of, rate_in, schema_of, words_of
from qceptron_core import Perceptron, layout, rehearsal

# Keeping less is worth a warning. The second is for a regression that saw a part of its range.
_INTACT, _INTACT_VALUES = 0.95, 0.995
# Of an input in training, in deviations.
_USUAL_SPAN = 3.5
_PROBES = 200


def add_classes(model: Perceptron, data: Dataset) -> list[str]:
    """Returns the names that were new."""
    pairs = zip(schema_of(model).classes, data.schema.classes, strict=True)
    new = [name for known, found in pairs for name in found[len(known) :]]
    with refused_as(InputError, f"{data.source} has the new class {listed_names(new)}, but "):
        for name in new:
            model.add_class(name)
    return new


def at_first_rate(model: Perceptron, options: Options) -> Options:
    """The rate that training ended with is too low to learn a class from nothing."""
    words = words_of(model)
    if options.rate is not None or options.halvings is not None or not words[layout.RESTART]:
        return options
    halvings, left = int(words[layout.RESTART]), int(words[layout.HALVINGS])
    rate = float(rate_in(model, words)) * 2.0 ** (halvings - left)
    return replace(options, rate=rate, halvings=halvings)


def remembered_rows(model: Perceptron, train: Dataset, new: int) -> Dataset:
    """Rows from the memory, for the classes that have far fewer here than they used to have.

    The last `new` classes were just added, and every other class gets as many rows as those have.
    """
    assert train.targets is not None
    fixed = [model.targets[at] for at in np.flatnonzero(np.ptp(train.targets, axis=0) == 0)]
    if fixed and len(model.targets) > 1 and model.classes and model.steps:
        raise _would_erase(train, f"one class of {listed_names(fixed)}")
    if len(model.targets) > 1 or len(model.classes) < 2:
        return train.take(np.arange(0))
    counts, wanted = _shortfall(model, train)
    is_known = np.full(len(counts), model.steps > 0)
    if model.profile:
        is_known = Profile.of(model).heads[:, layout.AGE] > 0
    readings, labels = [np.empty((0, len(model.features)))], list[int]()
    for label, count in enumerate(counts[: len(counts) - new]):
        rows = [list(row) for row, _ in rehearsal.rows_of(model, label)]
        if not (rows or count) and is_known[label]:
            raise _would_erase(train, f"class {model.classes[label]!r}")
        lacking = (counts[-new:].max() if new else wanted[label]) - count
        if rows and lacking > 0:
            rows *= math.ceil(lacking / len(rows))
            readings.append(np.array(rows))
            labels += [label] * len(rows)
    blank, columns = train.take(np.zeros(len(labels), np.int64)), columns_of(model)
    return replace(
        blank,
        values=columns.origin + columns.unit * np.concatenate(readings),
        targets=np.array(labels, np.float64)[:, None],
        file_rows=0 * blank.file_rows,
    )


def _shortfall(model: Perceptron, rows: Dataset) -> tuple[Ints, Floats]:
    """Each class's rows, and how many it should have if it has under half its former share."""
    classes = len(model.classes)
    counts = np.bincount(rows.columns[-1].astype(np.int64), minlength=classes)[:classes]
    before = np.ones(classes)
    if model.profile:
        before = np.maximum(Profile.of(model).heads[:, layout.COUNT], 1)
    wanted = before * counts.max() / before[counts.argmax()]
    return counts, np.where(counts < wanted / 2, np.minimum(wanted, counts.max()), 0)


def require_within_curves(model: Perceptron, rows: Dataset) -> None:
    """A curve gains no knots, so rows far past its ends would only drag the rest of it away."""
    knots = knot_values(model) if model.settings["curves"] > 3 else ()
    for name, own, values in zip(model.features, knots, rows.values.T, strict=False):
        # The end knots lie far out, so the trained range ends about a segment beyond the next ones.
        low, high = 3 * own[1] - 2 * own[2], 3 * own[-2] - 2 * own[-3]
        if not model.classes and np.mean((values < low) | (values > high)) > 0.5:
            raise InputError(
                f"most rows of {rows.source} lie beyond the model's curve for {quoted(name)}, "
                "which cannot be extended. Train a new model on the old rows together with these."
            )


def with_kept(score: Score, old: Perceptron, model: Perceptron, given: Dataset) -> Score:
    """Tries the model on what it knew before, of which the `given` rows may show only a part."""
    kept, is_partial = (_kept_classes if model.classes else _kept_values)(old, model, given)
    score = replace(score, kept=kept)
    intact = _INTACT_VALUES if is_partial and not model.classes else _INTACT
    if kept is None or kept >= min(intact, score.value or 1):
        return score
    warning = (
        f"The model now keeps only {max(0, kept):.1%} of what it knew, which the score on these "
        "rows does not show. If that still matters, train on the old rows together with these."
    )
    return score.warned(warning, "on what the model knew before" * is_partial, kept)


def _kept_classes(old: Perceptron, model: Perceptron, given: Dataset) -> tuple[float | None, bool]:
    """Of the samples that it knew and got right, the share that it still does."""
    rows = _known_rows(old)
    if len(old.targets) > 1 or not len(rows):
        return None, False
    inputs, labels = columns_of(old)[: len(old.features)], rows[:, -1]
    blank = given.take(np.zeros(len(rows), np.int64))
    probes = replace(blank, values=inputs.origin + inputs.unit * rows[:, :-1])
    before, after = (
        novelty_of(one, probes) <= layout.NOVEL
        if len(old.classes) == 1
        else predict_rows(one, rows)[0][:, 0] == labels
        for one in (old, model)
    )
    is_partial = len(old.classes) == 1 or (_shortfall(old, given)[1][labels] > 0).any()
    kept = float(min(1, after.sum() / before.sum())) if before.any() else None
    return kept, bool(is_partial)


def _known_rows(model: Perceptron) -> Words:
    """Labelled readings from its memory, or else drawn from its profile."""
    classes = range(len(model.classes) if model.memory else 0)
    rows = [[*row, label] for label in classes for row, _ in rehearsal.rows_of(model, label)]
    return np.array(rows, np.int32) if rows or not model.profile else likely_rows(model, _PROBES)


def _kept_values(old: Perceptron, model: Perceptron, given: Dataset) -> tuple[float | None, bool]:
    """The R2 of its answers against its old ones, over the old range."""
    inputs, random = columns_of(old)[: len(old.features)], np.random.default_rng(0)
    is_spanned = np.ptp(inputs.scale(inputs.readings(given.values)), axis=0) > _USUAL_SPAN / 2
    scaled = _USUAL_SPAN * random.uniform(-0.5, 0.5, (_PROBES, len(is_spanned)))
    # An input that these rows do span may be tied to another, so a gate leaves it as they have it.
    probes = given.take(np.arange(_PROBES) * len(given) // _PROBES)
    values = np.where(is_spanned & ~is_spanned.all(), probes.values, inputs.unscale(scaled))
    before, after = (predict_data(one, replace(probes, values=values))[0] for one in (old, model))
    if not np.ptp(before, axis=0).all():
        return None, False
    lost = np.max(np.mean((after - before) ** 2, axis=0) / before.var(axis=0))
    return float(1 - lost), not is_spanned.all()


def _would_erase(train: Dataset, what: str) -> InputError:
    return InputError(
        f"{train.source} has no row of {what}, and the model remembers none, so training would "
        "erase it. Add rows of it."
    )
