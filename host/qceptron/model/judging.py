"""`alarm`, `blame` and `confidence` for many rows. A test keeps them equal to the core's."""

from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from qceptron.array_types import Flags, Floats, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.model.files import load_model
from qceptron.model.framing import framing_of
from qceptron.model.many_rows import predict_many
from qceptron.model.novelty import (
    Profile,
    has_profile,
    is_reached,
    judged,
    nearest_classes,
    probes_in,
)
from qceptron.model.refining import reading_finely
from qceptron.model.scores import Score
from qceptron.model.view import rows_of, table_of, words_of
from qceptron_core import Perceptron, layout
from qceptron_core.answers.probability import odds_behind
from qceptron_core.teaching import judging
from qceptron_core.teaching.first_use import lesson_of
from qceptron_core.teaching.novelty import HIGHEST_NOVELTY
from qceptron_core.teaching.preparing import logit_of


@dataclass(frozen=True)
class Watch:
    """What an alarm makes of each of some rows in turn."""

    novelty: Ints
    alarms: Flags
    # The index of each row's most unusual input.
    blame: Ints

    @property
    def onsets(self) -> Ints:
        """The rows at which it starts to ring."""
        return np.flatnonzero(self.alarms & ~np.r_[False, self.alarms[:-1]])

    @property
    def spells(self) -> list[range]:
        """The rows of each time that it rings."""
        ends = np.flatnonzero(self.alarms & ~np.r_[self.alarms[1:], False]) + 1
        return list(map(range, self.onsets, ends))

    def entries(self, data: Dataset) -> list[dict[str, Any]]:
        """For JSON. A spell is blamed on the input that most of its novel rows are."""
        entries, is_novel = [], self.novelty > layout.NOVEL
        for rows in self.spells:
            culprit = data.schema.features[np.bincount(self.blame[rows], is_novel[rows]).argmax()]
            facts = {"time": data.time_of(rows[0]), "rows": len(rows), "blame": culprit}
            entries.append(data.place(rows[0]).to_json() | facts)
        return entries


def watch(model: Perceptron, data: Dataset) -> Watch:
    """Each recording starts from the model as it is stored."""
    novelty, blame = judged(model, data)
    alarms, persistence = np.zeros(len(data), np.bool_), lesson_of(model).persistence
    groups = np.zeros(len(data)) if data.groups is None else data.groups
    for rows in np.split(np.arange(len(data)), np.flatnonzero(np.diff(groups)) + 1):
        if model.settings["follow"]:  # each row then depends on all before it
            alarms[rows], blame[rows] = _followed(load_model(model), data.take(rows))
        else:
            state = new_alarm(persistence)
            alarms[rows] = [judging.persists(state, one) for one in novelty[rows].tolist()]
    return Watch(novelty, alarms, blame)


def new_alarm(persistence: int) -> Any:
    """As much of a lesson as `persists` needs."""
    return SimpleNamespace(alarm=[0, 0], persistence=persistence)


def _followed(model: Perceptron, data: Dataset) -> tuple[list[bool], list[int]]:
    with reading_finely(model, data):
        samples = rows_of(model, data, labelled=False)[:, : len(model.features)].tolist()
        pairs = [(model.blame(x), model.alarm(x)) for x in samples]
    return [rings for _, rings in pairs], [culprit for culprit, _ in pairs]


def with_alarms(score: Score, model: Perceptron, found: Watch, data: Dataset) -> Score:
    """The false ones: those that start in a healthy row."""
    assert data.targets is not None
    is_healthy, seconds = data.targets[:, 0] == 0, _seconds_between(model, data)
    hours = seconds and seconds * float(is_healthy.sum()) / 3600
    return replace(score, alarms=int(is_healthy[found.onsets].sum()), hours=hours or None)


def confidence_of(model: Perceptron, data: Dataset) -> Ints:
    with reading_finely(model, data):
        readings = rows_of(model, data, labelled=False)[:, : len(model.features)]
        table, nets = table_of(model).astype(np.int64), predict_many(model, readings)[1]
    sure = _probabilities(nets.astype(np.int64), model.network.independent, logit_of(model))
    if not (has_profile(model) or model.profile):
        return sure
    novelty = _latest_novelty(model, readings, table)
    return np.where(novelty > layout.NOVEL, np.minimum(sure, 5000 // novelty.clip(1)), sure)


def _probabilities(nets: Ints, independent: int, logit: int) -> Ints:
    leads = np.abs(nets).min(axis=1, keepdims=True) if independent else nets.max(1)[:, None] - nets
    spare = max(0, logit.bit_length() - 16)
    steps = (np.minimum(leads >> spare, 16 * (logit >> spare)) << 9) // (logit >> spare)
    distinct, places = np.unique(steps, return_inverse=True)
    odds = np.array([odds_behind(one, 512) for one in distinct.tolist()], np.int64)
    totals = odds[places].reshape(leads.shape).sum(axis=1) + 2 * layout.UNITY * independent
    return np.asarray((200 * layout.UNITY + (totals >> 1)) // totals)


def _latest_novelty(model: Perceptron, readings: Words, table: Ints) -> Ints:
    """From the scaled inputs alone, as `confidence` has nothing else."""
    profile, probes = Profile.of(model), probes_in(model, readings, table)
    rows, columns = np.nonzero(np.abs(probes) >= lesson_of(model).clipped_probe)
    is_strange = ~is_reached(probes[rows, columns], columns, profile)
    if model.settings["follow"]:
        limit = judging.PROBE_LIMIT
        probes = np.clip(probes - (words_of(model, "drift") >> 16), -limit, limit)
    novelty = nearest_classes(probes, profile)[0]
    novelty[rows[is_strange]] = HIGHEST_NOVELTY
    return novelty


def _seconds_between(model: Perceptron, data: Dataset) -> float | None:
    """Two samples, by their clock or else by the model's sample rate."""
    if data.times is None or not data.clock or data.clock.is_guessed or len(data) < 2:
        framing = framing_of(model)
        is_steady = model.sample_rate and not (framing and framing.trigger)
        return (framing.hop if framing else 1) / (model.sample_rate or 1) if is_steady else None
    steps: Floats = np.abs(np.diff(data.times)) * data.clock.tick
    # A pause in the log is no time in which an alarm could have rung.
    return float(steps[steps <= 10 * np.quantile(steps, 0.99)].mean()) or None
