"""Tells copies of a row, which a model could simply remember, from readings that coincide."""

import math

import numpy as np
from pandas.util import hash_array

from qceptron.array_types import Ints
from qceptron.data.dataset import Dataset

# A row is a copy if the columns' frequencies would give its like less often than this in the file.
_CHANCE = 0.05


def originals(*parts: Dataset) -> Ints:
    """For the rows of these data sets in turn, the position of the first copy of each."""
    own = np.arange(sum(map(len, parts)))
    keys = finest = np.zeros(len(own), np.uint64)
    most_levels, log_chance = 0, np.full(len(own), math.log(len(own)))
    for at, pieces in enumerate(zip(*(part.columns for part in parts), strict=True)):
        column = np.concatenate(pieces) + 0.0  # so that -0.0 is 0.0
        hashed = hash_array(hash_array(column) + np.uint64(at))
        keys = keys + hashed
        if at.bit_count() == 1 and (np.diff(np.sort(keys)) != 0).all():
            return own  # the columns so far tell all rows apart
        if at < len(parts[0].schema.features):
            _, levels, counts = np.unique(column, return_inverse=True, return_counts=True)
            log_chance += np.log(counts[levels] / len(own))
            if len(counts) > most_levels:
                most_levels, finest = len(counts), hashed
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    # Where rows agree by chance, many more of them agree in all but their finest column.
    near_misses = len(first) - len(np.unique(keys - finest))
    if near_misses >= len(own) - len(first):
        return own
    return np.where(log_chance < math.log(_CHANCE), first[kinds], own)
