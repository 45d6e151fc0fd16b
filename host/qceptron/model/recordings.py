"""One answer for each recording, from those of its windows or its events."""

from dataclasses import replace

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.phrases import listed
from qceptron.model.scores import Score
from qceptron.model.windowing import Stream, recording_numbers
from qceptron_core import UNSURE


def recording_answers(stream: Stream, answers: Floats) -> tuple[Ints, Floats]:
    """The first raw row of each recording, and its answer for each target.

    Windows vote, or give their mean. A recording with no event is at rest, and one with several is
    unsure. Otherwise a recording with no sample is left out.
    """
    numbers, trigger = recording_numbers(stream.raw), stream.framing.trigger
    starts = np.flatnonzero(np.diff(numbers, prepend=-1))
    owners, answers = numbers[stream.rows[: len(answers)]], answers.copy()
    counts = np.bincount(owners, minlength=len(starts))
    if not stream.raw.schema.classes:
        sums = np.column_stack([np.bincount(owners, one, len(starts)) for one in answers.T])
        return starts[counts > 0], sums[counts > 0] / counts[counts > 0, None]
    if trigger:
        is_event = stream.is_given[: len(answers)]
        is_event = is_event & ((answers[:, 0] != trigger.rest) | (trigger.rest < 0))
        counts = np.bincount(owners[is_event], minlength=len(starts))
        found = np.full((len(starts), answers.shape[1]), float(trigger.rest))
        found[owners[is_event]] = answers[is_event]
        found[counts > 1] = UNSURE
        return starts, found
    # A tie goes to the window nearest the middle.
    places = np.arange(len(owners)) - (np.cumsum(counts) - (counts + 1) / 2)[owners]
    weights, winners = 1 + 1e-9 / (1 + np.abs(places - 0.1)), []
    for column in answers.T.astype(np.int64):
        votes = np.zeros((len(starts), column.max(initial=0) + 2))
        np.add.at(votes, (owners, column + 1), weights * (column != UNSURE))
        winners.append(votes.argmax(axis=1) - 1.0)
    return starts[counts > 0], np.column_stack(winners)[counts > 0]


def with_recordings(result: Score, stream: Stream | None, answers: Floats) -> Score:
    """Events must pass a gate by recording too, or one that never came would cost nothing."""
    if not stream or stream.framing.bands is None or stream.raw.schema.task_name != "classify":
        return result
    raw, (starts, found) = stream.raw, recording_answers(stream, answers)
    assert raw.targets is not None
    known = raw.labelled[starts]
    starts, found = starts[known], found[known]
    share = float(np.mean(found == raw.targets[starts]))
    result = replace(result, by_recording=share, answered_recordings=len(starts))
    if not (trigger := stream.framing.trigger):
        return result
    is_odd = (found[:, 0] != raw.targets[starts, 0]) & np.isin(found[:, 0], (UNSURE, trigger.rest))
    result = replace(result, also_gated=result.also_gated | {"by recording": share})
    if not is_odd.any():
        return result
    rows = listed([str(place) for place in raw.places(starts[is_odd])], 5)
    return result.warned(f"No event, or more than one, came from the recordings at row {rows}.")
