"""One answer for each recording, from those of its windows or its events."""

import re
from dataclasses import replace

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.data.dataset import Schema
from qceptron.data.phrases import counted, listed
from qceptron.model.scores import Score
from qceptron.model.windowing import Stream, recording_numbers, recording_starts
from qceptron_core import UNSURE

REST_NAMES = re.compile(
    r"(?i).*(idle|rest|still|none|nothing|no.?(motion|move|gesture)|noise|silen|background"
    r"|stationary|static|negative).*"
)


def recording_answers(stream: Stream, answers: Floats) -> tuple[Ints, Floats]:
    """The first raw row of each recording, and its answer for each target.

    Windows vote, or give their mean. A recording with no event is at rest, and one with several is
    unsure. Otherwise a recording with no sample is left out.
    """
    numbers, trigger = recording_numbers(stream.raw), stream.framing.trigger
    starts, owners = recording_starts(stream.raw), numbers[stream.rows[: len(answers)]]
    counts = np.bincount(owners, minlength=len(starts))
    if not stream.raw.schema.classes:
        sums = np.column_stack([np.bincount(owners, one, len(starts)) for one in answers.T])
        return starts[counts > 0], sums[counts > 0] / counts[counts > 0, None]
    if trigger:
        is_event = _are_events(stream, answers)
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


def _are_events(stream: Stream, answers: Floats) -> Flags:
    assert stream.framing.trigger
    rest = stream.framing.trigger.rest
    return np.asarray(stream.is_given[: len(answers)] & ((answers[:, 0] != rest) | (rest < 0)))


def with_recordings(result: Score, stream: Stream | None, answers: Floats, classes: int) -> Score:
    """Events must pass a gate by recording too, or one that never came would cost nothing.

    The model has so many `classes`.
    """
    if not stream or stream.framing.bands is None:
        return result
    result = replace(result, noun="event" if stream.framing.trigger else "window")
    if stream.raw.schema.task_name != "classify":
        return result
    raw, (starts, found) = stream.raw, recording_answers(stream, answers)
    assert raw.targets is not None
    known, wanted, trigger = raw.labelled[starts], raw.targets[starts], stream.framing.trigger
    is_right, is_odd = found == wanted, np.full(len(starts), False)
    if trigger:
        owners = recording_numbers(raw)[stream.rows[_are_events(stream, answers)]]
        counts = np.bincount(owners, minlength=len(starts))
        # The data may have a class of rest that the model never had.
        names = enumerate(raw.schema.classes[0])
        is_calm = np.isin(
            wanted[:, 0], [at for at, name in names if at >= classes and REST_NAMES.fullmatch(name)]
        )
        is_right[is_calm] = counts[is_calm, None] == 0
        is_odd = known & ~is_right[:, 0] & (counts != 1)
    share = float(is_right[known].mean())
    ends, wrong = np.r_[recording_starts(raw), len(raw)], []
    for at in np.flatnonzero(known & ~is_right.all(axis=1)).tolist():
        last = int(raw.file_rows[ends[np.searchsorted(ends, starts[at], "right")] - 1])
        answer = _names(raw.schema, found[at])
        if is_odd[at]:
            answer = counted(int(counts[at]), "event") if counts[at] else "no event"
        entry = {"last_row": last, "label": _names(raw.schema, wanted[at]), "answer": answer}
        if raw.group_column and raw.groups is not None and (key := raw.groups[starts[at]]) >= 0:
            entry["group"] = (
                f"{raw.group_column} {raw.group_names[key] if raw.group_names else key}"
            )
        wrong.append(raw.place(starts[at]).to_json() | entry)
    answered = int(known.sum())
    result = replace(
        result, by_recording=share, answered_recordings=answered, wrong_recordings=tuple(wrong)
    )
    if trigger:
        result = replace(result, also_gated=result.also_gated | {"by recording": share})
    if not is_odd.any():
        return result
    rows = listed([str(place) for place in raw.places(starts[is_odd])], 5)
    return result.warned(f"No event, or more than one, came from the recordings at row {rows}.")


def _names(schema: Schema, labels: Floats) -> str:
    pairs = zip(schema.classes, labels.astype(int).tolist(), strict=True)
    return ", ".join("unsure" if at == UNSURE else names[at] for names, at in pairs)
