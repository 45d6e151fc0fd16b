"""A sensor is never held twice at one angle, though one sitting's recordings may not show it."""

from dataclasses import replace

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.model.features import features_of
from qceptron.model.windowing import Stream

_COPIES, _RADIANS = 3, 0.12


def with_tilted(samples: Dataset, stream: Stream) -> Dataset:
    """For events of axes in threes: the samples, and the stream's as a tilted sensor gives them."""
    framing, raw, random = stream.framing, stream.raw, np.random.default_rng(0)
    if not framing.trigger or len(framing.axes) % 3:
        return samples
    from scipy.spatial.transform import Rotation

    # Each event has a tilt of its own, from its first reading on.
    owners = np.searchsorted(stream.ends, np.arange(len(stream.fed))).clip(max=len(stream.ends) - 1)
    vectors = raw.values[stream.fed].reshape(len(stream.fed), -1, 3)
    # An analogue sensor reads far above 0 with no force. Its gravity is taken for half a swing.
    means, swings = vectors.mean(axis=0), np.ptp(vectors, axis=0).max(axis=1, keepdims=True)
    zeros = (means - swings / 4) * (means.min(axis=1, keepdims=True) > swings)
    for _ in range(_COPIES):
        turns = Rotation.from_rotvec(random.normal(0, _RADIANS, (len(stream.ends), 3))).as_matrix()
        values = np.einsum("rab,rtb->rta", turns[owners], vectors - zeros) + zeros
        readings = framing.readings(values.reshape(len(values), -1))
        features = features_of(framing, readings, stream.ends, stream.ages)
        samples = samples.joined(replace(stream.samples, values=features * 1.0))
    return samples
