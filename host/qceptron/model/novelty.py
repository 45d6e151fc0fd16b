"""`model.novelty` for many rows at once. A test keeps it equal to the core's."""

from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Flags, Floats, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.model.many_rows import scaled
from qceptron.model.refining import reading_finely
from qceptron.model.view import rows_of, table_of
from qceptron_core import Perceptron, layout
from qceptron_core.teaching import first_use
from qceptron_core.teaching.novelty import HIGHEST_NOVELTY

_ROWS_AT_ONCE = 4000


@dataclass(frozen=True)
class Profile:
    """Views of a profile's words. All but `floors` have a row per class."""

    floors: Words
    heads: Words
    means: Words
    variances: Words

    @classmethod
    def of(cls, model: Perceptron) -> "Profile":
        words, columns = np.frombuffer(model.profile, np.int32), len(model.features)
        parts = words[layout.FLOORS + columns :].reshape(-1, layout.MEANS + 2 * columns)
        means, variances = np.split(parts[:, layout.MEANS :], 2, axis=1)
        return cls(words[layout.FLOORS :][:columns], parts[:, : layout.MEANS], means, variances)


def has_profile(model: Perceptron) -> bool:
    """Whether it knows what any class looks like. A model with only a memory finds out now."""
    if model.memory:
        first_use.give_profile(model)
    return bool(model.profile) and bool(Profile.of(model).heads[:, layout.COUNT].any())


def finds_its_scaling(model: Perceptron) -> bool:
    """Whether lessons fit its scaling, as for a model that is taught from nothing."""
    return bool(model.profile) and model.profile[layout.OWN_SCALING] != layout.SCALING_GIVEN


def probes_of(model: Perceptron, data: Dataset) -> Ints:
    """The scaled inputs, brought to 12 bits."""
    return probes_in(model, *_readings_of(model, data))


def sound_ranges(model: Perceptron, table: Ints, profile: Profile) -> tuple[Ints, Ints]:
    """For each input, the readings beyond which a sample is as novel as can be."""
    low, span = table.T[:2]
    margin = np.maximum(span, np.sum(span // len(span))) >> 2
    ends = probes_in(model, np.array([low, low + span], np.int32), table)
    widest = np.maximum(margin, np.minimum(margin, 1 << 20) << 8)
    below, above = (np.where(is_reached(end, slice(None), profile), widest, margin) for end in ends)
    return low - below, low + span + above


def is_reached(probes: Ints, columns: Ints | slice, profile: Profile) -> Flags:
    """Whether a class lies near each of these probes, which were clipped in these columns."""
    room = np.abs(4 * probes - (profile.means[:, columns] >> 14)) // 5
    variances = np.maximum(profile.variances, profile.floors)[:, columns]
    return np.asarray((room**2 <= variances).any(axis=0))


def _readings_of(model: Perceptron, data: Dataset) -> tuple[Words, Ints]:
    with reading_finely(model, data):
        readings = rows_of(model, data, labelled=False)[:, : len(model.features)]
        return readings, table_of(model).astype(np.int64)


def probes_in(model: Perceptron, readings: Words, table: Ints) -> Ints:
    return np.asarray(scaled(table, readings).T << 14 >> model.settings["input_bits"] + 2)


def likely_rows(model: Perceptron, count: int) -> Words:
    """Readings and a label, drawn about the mean of each class that the profile knows."""
    profile, columns = Profile.of(model), len(model.features)
    labels = np.repeat(np.flatnonzero(profile.heads[:, layout.COUNT]), count)
    means, deviations = profile.means[labels] / 2**16, np.sqrt(profile.variances[labels]) / 4
    probes = np.random.default_rng(0).normal(means, deviations)
    low, span, middle, multiplier, shift = table_of(model)[:columns].T.astype(np.int64)
    inputs = probes * 2.0 ** (model.settings["input_bits"] - 12)
    offsets = middle + inputs * 2.0 ** (shift + 1) / np.maximum(multiplier, 1)
    return np.asarray(np.c_[low + np.clip(np.rint(offsets), 0, span), labels], np.int32)


def distances(probes: Ints, means: Words | Ints, variances: Words | Ints) -> Ints:
    """From one class, whose variances are already floored."""
    return np.asarray(
        _squares(probes, means, variances).sum(axis=1).astype(np.int64) // probes.shape[1]
    )


def _squares(probes: Ints, means: Words | Ints, variances: Words | Ints) -> Floats:
    squares = ((probes << 2) - (means >> 14)) ** 2
    # Floats divide far sooner, and at these sizes round down to the same.
    each = squares / np.where(squares >> 22, np.maximum(variances >> 8, 1), variances / 256)
    return np.asarray(np.floor(np.minimum(each, layout.FARTHEST, out=each), out=each))


def nearest_classes(probes: Ints, profile: Profile) -> tuple[Ints, Ints]:
    """Each probe's novelty, and the class that gives it."""
    least, limits = np.full(len(probes), HIGHEST_NOVELTY << layout.CLASS_BITS), limits_of(profile)
    variances = np.maximum(profile.variances, profile.floors)
    for part in (slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(probes), _ROWS_AT_ONCE)):
        for label in np.flatnonzero(profile.heads[:, layout.COUNT]):
            found = distances(probes[part], profile.means[label], variances[label])
            novelty = layout.NOVEL * found // limits[label]
            least[part] = np.minimum(least[part], novelty << layout.CLASS_BITS | label)
    return least >> layout.CLASS_BITS, least & layout.CLASS_MASK


def novelty_of(model: Perceptron, data: Dataset) -> Ints:
    return judged(model, data, blames=False)[0]


def judged(model: Perceptron, data: Dataset, blames: bool = True) -> tuple[Ints, Ints]:
    """Each row's novelty and, if that is wanted, the input to blame for it."""
    profile, (novelty, blame) = Profile.of(model), np.zeros((2, len(data)), np.int64)
    variances = np.maximum(profile.variances, profile.floors)
    for start in range(0, len(data), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(data)))
        readings, table = _readings_of(model, data.take(rows))
        low, high = sound_ranges(model, table, profile)
        is_off, probes = (readings < low) | (readings > high), probes_in(model, readings, table)
        found, labels = nearest_classes(probes, profile)
        novelty[rows] = np.where(is_off.any(axis=1), HIGHEST_NOVELTY, found)
        if blames:
            squares = _squares(probes, profile.means[labels], variances[labels])
            blame[rows] = np.where(is_off, np.inf, squares).argmax(axis=1)
    return novelty, blame


def limits_of(profile: Profile) -> Ints:
    """For each class, the distance that gives a novelty of 100."""
    counts, usual, scatter = profile.heads.T[[layout.COUNT, layout.USUAL, layout.SCATTER]]
    limits = (usual + (7 * scatter >> 1) >> 8)[counts > 1]
    usual_limit = max(256, int(limits.sum()) // max(1, len(limits)))
    return np.maximum(profile.heads[:, layout.REACH].astype(np.int64), usual_limit)


def as_answers(data: Dataset, novelty: Ints | Floats) -> Floats:
    """To score a model of one class: an alarm is right for a row of any other class."""
    other = np.ones((len(data), 1)) if data.targets is None else np.fmax(data.targets, 1)
    return np.where(novelty[:, None] > layout.NOVEL, other, 0.0)
