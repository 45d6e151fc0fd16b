"""Notices when a poor score comes from learning a raw signal one reading at a time."""

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.model.scores import Score

_POOR = {"accuracy": 0.9, "r2": 0.8}
_MOST_AXES, _FEWEST_ROWS = 16, 200
_LONG_SPELL = 50
_LAGS = range(1, 17)
_MOST_ROWS = 20_000


def looks_like_a_signal(data: Dataset) -> bool:
    """For all of a file's rows, in order."""
    if data.targets is None or len(data) < _FEWEST_ROWS or len(data.schema.features) > _MOST_AXES:
        return False
    if not data.schema.classes:
        return _echoes(data)
    # Sorted tables have long spells of a class too, but not in recordings, nor with echoes.
    spells = 1 + int(np.count_nonzero(np.diff(data.targets[:, 0])))
    return len(data) >= _LONG_SPELL * spells and (data.groups is not None or _echoes(data))


def hint_for(score: Score) -> str | None:
    """The advice for rows that look like a signal, if their score is poor."""
    if score.value is None or score.value >= _POOR[score.metric]:
        return None
    cure = "--window auto" if score.metric == "accuracy" else "--lags 16, or --window auto"
    return f"These rows look like raw readings over time, which say little one by one: try {cure}."


def _echoes(data: Dataset) -> bool:
    """Whether a row's inputs foretell what follows: later inputs, or what is left of the target."""
    data = data.take(np.arange(min(len(data), _MOST_ROWS)))
    assert data.targets is not None
    with np.errstate(all="ignore"):
        earlier = later = np.nan_to_num((data.values - data.values.mean(0)) / data.values.std(0))
        if data.schema.classes:
            for label in np.unique(data.targets[:, 0]):
                earlier[data.targets[:, 0] == label] -= earlier[data.targets[:, 0] == label].mean(0)
        else:
            known = np.c_[np.ones(len(data)), earlier]
            later = data.targets - known @ np.linalg.lstsq(known, data.targets)[0]
        earlier, later = (
            np.nan_to_num(part / part.std(axis=0), posinf=0, neginf=0) for part in (earlier, later)
        )
    strongest = max(np.abs(earlier[:-lag].T @ later[lag:]).max() for lag in _LAGS) / len(data)
    return bool(strongest > max(0.25, 5 / np.sqrt(len(data))))
