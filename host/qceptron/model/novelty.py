"""`model.novelty` for many rows at once. A test keeps it equal to the core's."""

from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Floats, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.model.many_rows import scaled
from qceptron.model.refining import reading_finely
from qceptron.model.view import rows_of, table_of
from qceptron_core import Perceptron, layout
from qceptron_core.teaching import first_use

ALARM_LEVEL = 100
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


def probes_of(model: Perceptron, data: Dataset) -> Ints:
    """The scaled inputs, brought to 12 bits."""
    return _probes(model, *_readings_of(model, data))


def sound_ranges(model: Perceptron, table: Ints, profile: Profile) -> tuple[Ints, Ints]:
    """For each input, the readings beyond which a sample is as novel as can be."""
    low, span = table.T[:2]
    margin = np.maximum(span, np.sum(span // len(span))) >> 2
    ends = _probes(model, np.array([low, low + span], np.int32), table)
    room = np.abs(4 * ends[:, None] - (profile.means >> 14)) // 5
    widest = np.maximum(margin, np.minimum(margin, 1 << 20) << 8)
    is_reached = room**2 <= np.maximum(profile.variances, profile.floors)
    below, above = np.where(is_reached.any(axis=1), widest, margin)
    return low - below, low + span + above


def _readings_of(model: Perceptron, data: Dataset) -> tuple[Words, Ints]:
    with reading_finely(model, data):
        readings = rows_of(model, data, labelled=False)[:, : len(model.features)]
        return readings, table_of(model).astype(np.int64)


def _probes(model: Perceptron, readings: Words, table: Ints) -> Ints:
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
    squares = ((probes << 2) - (means >> 14)) ** 2
    # Floats divide far sooner, and at these sizes round down to the same.
    each = squares / np.where(squares >> 22, np.maximum(variances >> 8, 1), variances / 256)
    each = np.floor(np.minimum(each, layout.FARTHEST, out=each), out=each)
    return np.asarray(each.sum(axis=1).astype(np.int64) // probes.shape[1])


def novelty_of(model: Perceptron, data: Dataset) -> Ints:
    profile, least = Profile.of(model), np.full(len(data), ALARM_LEVEL * layout.FARTHEST >> 8)
    limits = limits_of(profile)
    for start in range(0, len(data), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(data)))
        readings, table = _readings_of(model, data.take(rows))
        low, high = sound_ranges(model, table, profile)
        is_sound = ((low <= readings) & (readings <= high)).all(axis=1)
        rows, probes = rows[is_sound], _probes(model, readings[is_sound], table)
        for label in np.flatnonzero(profile.heads[:, layout.COUNT]):
            variances = np.maximum(profile.variances[label], profile.floors)
            found = distances(probes, profile.means[label], variances)
            least[rows] = np.minimum(least[rows], ALARM_LEVEL * found // limits[label])
    return least


def limits_of(profile: Profile) -> Ints:
    """For each class, the distance that gives a novelty of 100."""
    counts, usual, scatter = profile.heads.T[[layout.COUNT, layout.USUAL, layout.SCATTER]]
    limits = (usual + (7 * scatter >> 1) >> 8)[counts > 1]
    usual_limit = max(256, int(limits.sum()) // max(1, len(limits)))
    return np.maximum(profile.heads[:, layout.REACH].astype(np.int64), usual_limit)


def as_answers(data: Dataset, novelty: Ints | Floats) -> Floats:
    """To score a model of one class: an alarm is right for a row of any other class."""
    other = np.ones((len(data), 1)) if data.targets is None else np.fmax(data.targets, 1)
    return np.where(novelty[:, None] > ALARM_LEVEL, other, 0.0)
