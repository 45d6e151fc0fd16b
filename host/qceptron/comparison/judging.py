"""Checks `alarm`, `blame` and `confidence` on the device, through a fault that comes and goes."""

import numpy as np

from qceptron.array_types import Words
from qceptron.comparison.findings import Event
from qceptron.comparison.novelty import with_dead_input
from qceptron.learning.plan import Plan
from qceptron.link.lockstep import Lockstep
from qceptron.link.mismatch import Difference, Mismatch
from qceptron.model.files import load_model
from qceptron.model.view import rows_of, table_of, words_of
from qceptron.reference.judging import Judged, judging_faults
from qceptron.reference.profile import Profile, off_scale_inputs, probes_of
from qceptron_core import Perceptron
from qceptron_core.teaching.first_use import lesson_of
from qceptron_device import commands, protocol

_USUAL_PERSISTENCE, _LONGEST_FAULT, _FEWEST_ROWS = 5, 60, 20


def check_judging(plan: Plan, lockstep: Lockstep) -> tuple[Mismatch | None, Event | None]:
    """Where the device first differs from the host, and where that first strays from the floats."""
    model, settings = plan.model, plan.model.settings
    persistence = settings["persistence"] or _USUAL_PERSISTENCE
    length = min(persistence + 1, _LONGEST_FAULT)
    picked = np.linspace(0, len(plan.scored) - 1, max(length, _FEWEST_ROWS)).astype(np.int64)
    healthy = plan.scored.take(picked)
    data = healthy.joined(with_dead_input(model, healthy.take(np.arange(length)))).joined(healthy)
    with lockstep.reading_finely(data):
        rows, twin = rows_of(model, data, labelled=False), load_model(model)

        def from_the_start() -> list[tuple[int, int]]:
            lockstep.expect(rows, reload=True)
            return list(lockstep.stream(protocol.JUDGE, rows))

        replies = lockstep.device.persist(from_the_start)
    ours, seen = _on_the_host(twin, rows)
    for at, (theirs, own) in enumerate(zip(replies, ours, strict=True)):
        if theirs != own:
            row, file = data.place(at)
            return Mismatch(at + 1, row, _difference(theirs, own), file), None
    profile = Profile.of(np.array(model.profile), len(model.features))
    faults = judging_faults(seen, profile, settings["independent"], persistence, settings["follow"])
    for call, is_wrong in faults.items():
        for at in np.flatnonzero(is_wrong).tolist():
            row, file = data.place(at)
            return None, Event(
                at + 1, row, call, f"`{call}` is not what the manual describes", file
            )
    return None, None


def _on_the_host(model: Perceptron, rows: Words) -> tuple[list[tuple[int, int]], Judged]:
    """The replies that the device must give, and what lies behind them."""
    settings, inputs, lesson = model.settings, len(model.features), lesson_of(model)
    drift = words_of(model, "drift") if settings["follow"] else np.zeros(inputs)
    replies, nets, tallies, drifts = [], [], [0], [drift / 2**16]
    for row in rows:
        answer = commands.call(model, protocol.JUDGE, row[:inputs].data, row[inputs:].data)
        replies.append((commands.fold(answer), model.checksum()))
        nets.append(list(model.scores))
        tallies.append(lesson.alarm[0])
        drifts.append(drift / 2**16)
    readings, table = rows[:, :inputs].astype(np.int64), table_of(model).astype(np.int64)
    profile, bits = Profile.of(np.array(model.profile), inputs), settings["input_bits"]
    probes = probes_of(readings, table, bits)
    confidence, blame, alarms = np.array([_parts(answer) for answer, _ in replies]).T
    return replies, Judged(
        probes,
        # Within a 128th of an end, and a step of the input.
        ((np.abs(probes) >= 2032 - (4096 >> bits)) & ~profile.reaches(probes)).any(axis=1),
        off_scale_inputs(readings, table, profile, bits),
        np.array(nets) / (settings["logit"] or 2.0 ** np.clip(settings["score_frac"], 0, 29)),
        confidence,
        blame,
        alarms,
        np.array(tallies),
        np.array(drifts),
    )


def _parts(answer: int) -> tuple[int, int, int]:
    return answer >> 11, answer >> 1 & 1023, answer & 1


def _difference(theirs: tuple[int, int], ours: tuple[int, int]) -> Difference:
    if theirs[1] == protocol.RAISED:
        return Difference("alarm, blame or confidence", 0, 0, raised="an exception on the device")
    names = ("confidence", "blame", "alarm", "checksum")
    pairs = zip(names, (*_parts(theirs[0]), theirs[1]), (*_parts(ours[0]), ours[1]), strict=True)
    return next(Difference(*pair) for pair in pairs if pair[1] != pair[2])
