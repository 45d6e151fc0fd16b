"""Suggests a window, lags or curves, if a quick trial with them scores far better."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from qceptron.data.dataset import Dataset
from qceptron.errors import InputError
from qceptron.learning.curve_choice import choose_curves, sample_of
from qceptron.learning.new_framing import framing_for
from qceptron.learning.options import Options
from qceptron.learning.signals import as_recordings
from qceptron.learning.spread import Spread
from qceptron.learning.stretches import within_classes
from qceptron.learning.window_choice import choose_window
from qceptron.learning.window_trials import tried
from qceptron.model.scores import Score, score_text

_POOR = {"accuracy": 0.9, "r2": 0.8}
_MOST_AXES, _FEWEST_ROWS, _LAGS = 16, 200, 16
# A trial must gain this much on the run's own score, and this much on guessing.
_GAIN, _USEFUL = 0.1, 0.3
# Curves must gain this much accuracy, or leave only this share of the RMSE.
_CURVE_GAIN, _CURVE_SHARE, _CURVE_ROWS = 0.05, 0.7, 3000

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


def curve_adviser_for(train: Dataset, spreads: Sequence[Spread], options: Options) -> Adviser:
    """A line can score an R2 of 0.98 and still be useless, so a regression is always tried."""
    trial = cache(lambda: choose_curves(sample_of(train, _CURVE_ROWS), spreads, options, (9,)))

    def advice(score: Score) -> str | None:
        is_of_classes, value = score.metric == "accuracy", score.value or 0
        if is_of_classes and value > 1 - _CURVE_GAIN:
            return None
        if not (choice := trial()) or not choice.knots:
            return None
        line, best = choice.line.figure, choice.best.figure
        if best < line + _CURVE_GAIN if is_of_classes else best > _CURVE_SHARE * line:
            return None
        return (
            f"Curves would do far better: try --curves auto. A quick trial gave {choice.figures}."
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
