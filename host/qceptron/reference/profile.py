"""A classifier's profile as real numbers, and `novelty` from it, as docs/design.md has them."""

from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Flags, Floats, Ints

FARTHEST, SCATTERS_TO_LIMIT = 256, 3.5
# A distance is summed with 8 fraction bits, and a large one is divided to within a 64th.
_DISTANCE_STEP, _LARGE_ERROR = 2**-8, 1 / 64


@dataclass
class Profile:
    """In steps of a probe. The arrays have a row per class, but for `floors`."""

    own_scaling: int
    taught_steps: int
    floors: Floats
    counts: Ints
    ages: Ints
    usual: Floats
    scatter: Floats
    reach: Floats
    means: Floats
    variances: Floats

    @classmethod
    def of(cls, words: Ints, inputs: int) -> "Profile":
        parts = words[2 + inputs :].reshape(-1, 5 + 2 * inputs).astype(np.int64)
        return cls(
            int(words[0]),
            int(words[1]),
            words[2 : 2 + inputs] / 2**4,
            parts[:, 0],
            parts[:, 1],
            parts[:, 2] / 2**16,
            parts[:, 3] / 2**16,
            parts[:, 4] / 2**8,
            parts[:, 5 : 5 + inputs] / 2**16,
            parts[:, 5 + inputs :] / 2**4,
        )

    def pooled(self) -> tuple[Floats, Floats]:
        """Each column's mean and variance, with all classes alike."""
        means, variances = self.means[self.counts > 0], self.variances[self.counts > 0]
        return means.mean(axis=0), variances.mean(axis=0) + means.var(axis=0)

    def squares(self, probes: Floats, label: int) -> Floats:
        """The least and the most that the integers may give. They see a mean in quarter steps."""
        gaps = np.abs(probes - self.means[label])
        variances = np.maximum(self.variances[label], self.floors)
        ends = ((-0.25, 1), (0.25, 1 + _LARGE_ERROR))
        squares = [np.maximum(gaps + slack, 0) ** 2 / variances * share for slack, share in ends]
        return np.asarray(np.minimum(squares, FARTHEST))

    def distance(self, probes: Floats, label: int) -> Floats:
        """The least and the most, likewise."""
        least, most = self.squares(probes, label).mean(axis=-1)
        return np.array([least - 2 * _DISTANCE_STEP, most])

    def novelty_by_class(self, probes: Floats) -> Floats:
        """The least and the most, by class and probe."""
        limits = (self.usual + SCATTERS_TO_LIMIT * self.scatter)[self.counts > 1]
        limit = limits.mean() if len(limits) else 0
        found = np.full((2, len(self.counts), len(probes)), float(FARTHEST))
        for label in np.flatnonzero(self.counts).tolist():
            ends = np.maximum([limit, limit - 2 * _DISTANCE_STEP], max(1, self.reach[label]))
            found[:, label] = np.minimum(self.distance(probes, label) / ends[:, None], FARTHEST)
        found *= 100
        found[0] -= 1
        return found

    def reaches(self, probes: Floats) -> Flags:
        """For each probe's input, whether it is within five standard deviations of some class."""
        room = np.floor(np.abs(4 * probes[:, None] - np.floor(4 * self.means)) / 5) / 4
        return np.asarray((room**2 <= np.maximum(self.variances, self.floors)).any(axis=1))

    def separation(self, first: int, second: int) -> tuple[float, float]:
        """Two classes' squared distance less 16 times their variances: the least and the most."""
        gaps, most = np.abs(self.means[first] - self.means[second]), 2**29 - 1
        within = min(16 * self.variances[[first, second]].sum(), most)
        low, high = np.maximum(gaps - 0.25, 0) ** 2 - 1, (gaps + 0.25) ** 2
        return min(low.sum(), most) - within, min(high.sum(), most) - within


def probes_of(readings: Ints, table: Ints, input_bits: int) -> Floats:
    """Scaled inputs, rounded as in a step, and then cut or extended to 12 bits."""
    low, span, middle, multiplier, shift = table.T
    scaled = (np.clip(readings, low, low + span) - low - middle) * multiplier / 2.0 ** (shift + 1)
    return np.asarray(np.floor(np.floor(scaled + 0.5) * 2.0 ** (12 - input_bits)))


def off_scale_inputs(readings: Ints, table: Ints, profile: Profile, input_bits: int) -> Flags:
    """Whether each reading lies beyond its range by a quarter of that, or of the mean range."""
    low, span = table.T[:2]
    margins = np.floor(np.maximum(span, np.floor(span / len(span)).sum()) / 4)
    ends = probes_of(np.array([low, low + span]), table, input_bits)
    is_reached = np.where(readings < low, *profile.reaches(ends))
    margins = np.maximum(margins, is_reached * np.minimum(256 * margins, 2**28))
    return np.asarray(np.abs(readings - (low + span / 2)) > span / 2 + margins)
