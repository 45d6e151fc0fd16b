"""Finds the inputs that are still drifting when a log ends."""

from dataclasses import replace

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset
from qceptron.data.phrases import listed_names
from qceptron.learning.stretches import is_one_log, moves_on_purpose, time_order, within_classes
from qceptron.model.framing import framing_of
from qceptron.model.novelty import novelty_of
from qceptron.model.scores import Score
from qceptron_core import Perceptron, layout

_PARTS, _FEWEST_ROWS = 8, 40
# Less than this share of the whole change in the later half means that the input has settled.
_UNSETTLED = 0.1


def drift_of(data: Dataset, is_stream: bool) -> Floats:
    """How far each input would move if the log went on as long again. It is 0 for a steady one."""
    logs, is_alarm = [data], data.schema.task_name == "novelty"
    if data.groups is not None and not is_one_log(data):
        # Only a healthy machine's recordings are each a log of the same thing.
        logs = [data.take(data.groups == group) for group in np.unique(data.groups) if is_alarm]
    drift = np.zeros(len(data.schema.features))
    for log in (log for log in logs if len(log) >= _FEWEST_ROWS):
        order = time_order(log, is_stream or is_alarm)
        if order is not None and (is_alarm or not moves_on_purpose(log, order)):
            drift = np.where(drift, drift, _drift(within_classes(log, log.values)[order]))
    return drift


def with_drift(score: Score, model: Perceptron, scored: Dataset, drift: Floats) -> Score:
    """An alarm is also tried on the scored rows as they would read later."""
    if not drift.any():
        return score
    framing = framing_of(model)
    places = np.flatnonzero(drift).tolist()
    each = (
        framing.axis_of(model.window.names[at]) if framing and model.window else model.features[at]
        for at in places
    )
    names = tuple(dict.fromkeys(each))
    warning = f"Still drifting when the log ends: {listed_names(names, 20)}. "
    score = replace(score, drifting=names)
    if len(model.classes) != 1:
        return score.warned(warning + "The score may not hold later.")
    later = replace(scored, values=scored.values + drift)
    quiet = float(np.mean(novelty_of(model, later) <= layout.NOVEL))
    if score.interval:
        score = replace(score, interval=(min(score.interval[0], quiet), score.interval[1]))
    warning += (
        f"If the drift goes on for as long again, {1 - quiet:.0%} of healthy rows would raise an "
        "alarm. Record until the readings have settled, or --drop the column."
    )
    return score.warned(warning, "if the drift goes on", quiet)


def _drift(values: Floats) -> Floats:
    parts = np.array_split(values, _PARTS)
    levels = np.array([part.mean(axis=0) for part in parts])
    noise = np.median([part.std(axis=0) for part in parts], axis=0)
    noise *= max(1, 5 * np.sqrt(2 / len(parts[-1])))
    steps = np.diff(levels[_PARTS // 2 - 1 :], axis=0)
    change = steps.sum(axis=0)
    setbacks = np.sum(steps * change <= 0, axis=0)
    is_beyond = np.argmax(levels * np.sign(change), axis=0) == _PARTS - 1
    is_large = np.abs(change) > np.maximum((1 + setbacks) * noise, _UNSETTLED * np.ptp(levels, 0))
    return np.asarray(np.where(is_beyond & is_large & (setbacks <= 1), 2 * change, 0))
