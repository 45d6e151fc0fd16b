"""Pushes raw readings into a device's window, and checks its features against the host's."""

from collections.abc import Iterator

import numpy as np

from qceptron.array_types import Flags, Ints, Words
from qceptron.link.lockstep import Lockstep
from qceptron.link.mismatch import Difference
from qceptron.model.windowing import Stream
from qceptron_device import commands, protocol


def first_wrong_sample(lockstep: Lockstep, stream: Stream) -> tuple[int, Difference | None] | None:
    """The first sample that the device gets wrong, and how if that repeats. None if all agree."""
    device, given, done = lockstep.device, np.flatnonzero(stream.is_given), 0

    def resume() -> bool:
        nonlocal done
        if done == len(given):
            return True
        start = int((stream.ends + 1 - stream.ages)[given[done]]) if done else 0
        for agrees in _pushed(lockstep, stream, given[done:], start):
            if not agrees:
                return False
            done += 1
        return True

    if device.persist(resume):
        return None
    device.abandon_stream()
    wrong = int(given[min(done, len(given) - 1)])
    return wrong, device.persist(lambda: _difference(lockstep, stream, given, done))


def _pushed(lockstep: Lockstep, stream: Stream, samples: Ints, start: int) -> Iterator[bool]:
    """For each of these samples in turn, whether the device makes it, at the right reading."""
    rows, is_last = _rows(stream, stream.ends[samples], start, len(stream.fed))
    wanted = (commands.fold(row.astype(int).tolist()) for row in stream.samples.values[samples])
    replies = lockstep.stream(protocol.PUSH, rows)
    for reply, count, ends_window in zip(replies, rows[:, 1], is_last, strict=True):
        if ends_window or reply != (0, 0):
            yield bool(ends_window) and reply == (count, next(wanted))


def _rows(stream: Stream, ends: Ints, start: int, stop: int) -> tuple[Words, Flags]:
    """The rows that `pushing.push` takes for part of the feed, and which of them end a window."""
    framing, resets = stream.framing, np.r_[start, stream.resets]
    cuts = np.unique(np.r_[resets, ends + 1, stop].clip(start, stop))
    most = min(framing.hop, max(1, protocol.PUSHED_WORDS // len(framing.axes)))
    counts = -(-np.diff(cuts) // most)
    piece = np.repeat(np.arange(len(counts)), counts)
    firsts = cuts[piece] + most * (np.arange(len(piece)) - (np.cumsum(counts) - counts)[piece])
    sizes = np.minimum(cuts[piece + 1] - firsts, most)
    places = firsts[:, None] + np.minimum(np.arange(most), sizes[:, None] - 1)
    readings = stream.readings[stream.fed[places]].reshape(len(piece), -1)
    rows = np.c_[np.isin(firsts, resets), sizes, readings].astype(np.int32)
    return rows, np.isin(firsts + sizes - 1, ends)


def _difference(lockstep: Lockstep, stream: Stream, given: Ints, done: int) -> Difference | None:
    """Replays from the reset before the last right sample, since a fault may lie that far back."""
    device, ends = lockstep.device, stream.ends[given]
    start = int(stream.resets[stream.resets <= ends[done - 1]][-1]) if done else 0
    stop = int(ends[done]) + 1 if done < len(ends) else len(stream.fed)
    rows, is_last = _rows(stream, ends, start, stop)
    replies, wrong = list(lockstep.stream(protocol.PUSH, rows)), given[min(done, len(ends) - 1)]
    for (ended, total), count in zip(replies, (rows[:, 1] * is_last).tolist(), strict=True):
        if total == protocol.RAISED:
            text = device.raised(replies[-1][0] if replies[-1][1] == total else ended)
            return Difference("push", 0, 0, raised=f"{text} on the device")
        if ended != count:
            return Difference("the number of pushes to a window's end", ended, count)
    theirs, ours = np.frombuffer(device.features(), "<i4"), stream.samples.values[wrong]
    for name, their, our in zip(stream.samples.schema.features, theirs, ours, strict=False):
        if their != our:
            return Difference("feature", int(their), int(our), name=name)
    return None
