"""What `predict` says of a stream beyond its samples: its events' times, and its recordings."""

from typing import Any

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.model.windowing import Stream


def event_seconds(stream: Stream, rate: float | None) -> Floats | None:
    """When each movement began, from its file's first reading. None with no clock or rate."""
    raw = stream.raw
    if not stream.framing.trigger:
        return None
    if (
        raw.times is not None
        and raw.clock
        and raw.clock.tick
        and not (raw.clock.is_guessed and rate)
    ):
        seconds = raw.times * raw.clock.tick
    elif rate:
        seconds = raw.beats / rate
    else:
        return None
    files = np.zeros(len(raw), np.int64) if raw.file_numbers is None else raw.file_numbers
    starts = _starts(stream)
    return np.asarray((seconds[starts] - seconds[np.searchsorted(files, files[starts])]).round(3))


def _starts(stream: Stream) -> Ints:
    """The raw row at which each movement began. Its event opens a few readings before that."""
    assert stream.framing.trigger
    opened = stream.ends + 1 - stream.ages
    return np.asarray(stream.fed[np.minimum(stream.ends, opened + stream.framing.trigger.lag)])


def event_entries(
    stream: Stream, seconds: Floats | None, answers: list[Any]
) -> list[dict[str, Any]]:
    firsts = stream.raw.file_rows[_starts(stream)].tolist()
    times = [None] * len(firsts) if seconds is None else seconds.tolist()
    return [
        place.to_json() | {"first_row": first, "seconds": time, "answer": answer}
        for place, first, time, answer in zip(
            stream.samples.places(), firsts, times, answers, strict=False
        )
    ]
