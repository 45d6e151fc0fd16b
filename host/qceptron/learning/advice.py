"""Suggests a window or lags for rows that score badly, if a quick trial with them scores well."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache

from qceptron.data.dataset import Dataset
from qceptron.errors import InputError
from qceptron.learning.new_framing import framing_for
from qceptron.learning.options import Options
from qceptron.learning.signals import as_recordings
from qceptron.learning.stretches import within_classes
from qceptron.learning.window_choice import choose_window
from qceptron.learning.window_trials import tried
from qceptron.model.scores import Score, score_text

_POOR = {"accuracy": 0.9, "r2": 0.8}
_MOST_AXES, _FEWEST_ROWS, _LAGS = 16, 200, 16
# A trial must gain this much on the run's own score, and this much on guessing.
_GAIN, _USEFUL = 0.1, 0.3

Adviser = Callable[[Score], str | None]


def adviser_for(rows: Dataset) -> Adviser:
    """For all of a run's rows, in order. The trials are made once, and only after a poor score."""
    trials = cache(lambda: _trials(rows))

    def advice(score: Score) -> str | None:
        if score.value is None or score.value >= _POOR[score.metric] or not (found := trials()):
            return None
        option = max(found, key=found.__getitem__)
        if found[option] < score.value + _GAIN:
            return None
        return (
            f"These rows look like raw readings, which say little one by one: try {option}, "
            f"which scored {score_text(score.metric, found[option])} in a quick trial."
        )

    return advice


def _trials(rows: Dataset) -> dict[str, float]:
    schema, found = rows.schema, {}
    if len(rows) < _FEWEST_ROWS or len(schema.features) > _MOST_AXES:
        return {}
    least = _USEFUL
    if schema.classes:
        least += (1 - _USEFUL) / len(schema.classes[0])
    else:
        with suppress(InputError):
            single, found[f"--lags {_LAGS}"] = (_with_lags(rows, lags) for lags in (1, _LAGS))
            least = max(least, single + _GAIN)
    with suppress(InputError):  # as when no class lasts for a window
        best = _with_windows(rows)
        # In a table that is only sorted by class, a window would gain by averaging its rows.
        is_table = schema.classes and rows.groups is None and rows.clock is None and best > least
        centred = replace(rows, values=within_classes(rows, rows.values)) if is_table else None
        if not centred or _with_windows(centred) > least:
            found["--window auto"] = best
    return {option: score for option, score in found.items() if score > least}


def _with_lags(rows: Dataset, lags: int) -> float:
    return tried(rows, framing_for(rows, lags, Options(lags=lags))).score or 0.0


def _with_windows(rows: Dataset) -> float:
    choice = choose_window(as_recordings(rows, False), Options(window="auto", features="bands"))
    return max(
        (one.score or 0 for one in choice.trials if one.framing == choice.framing), default=0
    )
