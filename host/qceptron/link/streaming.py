"""Pushes raw readings into a device's window, and checks its features against the host's."""

from collections.abc import Iterator

import numpy as np

from qceptron.array_types import Ints, Words
from qceptron.link.lockstep import Lockstep
from qceptron.link.mismatch import Difference
from qceptron.model.windowing import Stream
from qceptron_device import commands, protocol

# A row of the protocol carries several readings, in about this many words of the device's RAM.
_ROW_WORDS = 32


def first_wrong_sample(lockstep: Lockstep, stream: Stream) -> tuple[int, Difference | None] | None:
    """The first sample that the device gets wrong, and how if that repeats. None if all agree."""
    device, done = lockstep.device, 0

    def resume() -> bool:
        nonlocal done
        for agrees in _pushed(lockstep, stream, np.arange(done, len(stream.ends))):
            if not agrees:
                return False
            done += 1
        return True

    if device.persist(resume):
        return None
    device.abandon_stream()
    return done, device.persist(lambda: _difference(lockstep, stream, done))


def _pushed(lockstep: Lockstep, stream: Stream, samples: Ints) -> Iterator[bool]:
    """For each of these samples in turn, whether the device makes it, at the right reading."""
    rows, is_last = _rows(stream, samples)
    wanted = (commands.fold(row.astype(int).tolist()) for row in stream.samples.values[samples])
    replies = lockstep.stream(protocol.PUSH, rows)
    for reply, count, ends_window in zip(replies, rows[:, 1], is_last, strict=True):
        if ends_window or reply != (0, 0):
            yield bool(ends_window) and reply == (count, next(wanted))


def _rows(stream: Stream, samples: Ints) -> tuple[Words, Ints]:
    """The rows that `pushing.push` takes, and which of them end a window."""
    framing, ends, origins = stream.framing, stream.ends[samples], stream.origins[samples]
    is_fresh = np.r_[True, origins[1:] != origins[:-1]]
    needed = np.where(is_fresh, framing.length, framing.hop)
    most = min(framing.hop, max(1, _ROW_WORDS // len(framing.axes)))
    counts = -(-needed // most)
    sample = np.repeat(np.arange(len(ends)), counts)
    sent = most * (np.arange(len(sample)) - np.repeat(np.cumsum(counts) - counts, counts))
    left = needed[sample] - sent
    places = ends[sample, None] - np.maximum(0, left[:, None] - 1 - np.arange(most))
    readings = stream.readings[places].reshape(len(sample), -1)
    heads = np.c_[is_fresh[sample] & (sent == 0), np.minimum(left, most)]
    return np.c_[heads, readings].astype(np.int32), left <= most


def _difference(lockstep: Lockstep, stream: Stream, wrong: int) -> Difference | None:
    """Replays the stretch up to that sample, since a fault may lie in what came before it."""
    device = lockstep.device
    first = int(np.searchsorted(stream.origins, stream.origins[wrong]))
    rows, is_last = _rows(stream, np.arange(first, wrong + 1))
    replies = list(lockstep.stream(protocol.PUSH, rows))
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
