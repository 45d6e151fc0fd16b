"""`alarm`, `blame` and `confidence` from their formulas, each allowing for the core's rounding."""

from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.reference.profile import FARTHEST, Profile

_NOVEL, _FOLLOWED_OVER, _PROBE_LIMIT = 100, 256, 2047


@dataclass(frozen=True)
class Judged:
    """What the core made of some samples in turn. A state is given before each, and at the end."""

    probes: Floats
    # Whether each sample has an input that was clipped, far from every class.
    is_strange: Flags
    # For each sample and input.
    is_off_scale: Flags
    # As log-odds.
    nets: Floats
    confidence: Ints
    blame: Ints
    alarms: Ints
    tallies: Ints
    drifts: Floats


def judging_faults(
    seen: Judged, profile: Profile, independent: bool, persistence: int, follow: int
) -> dict[str, Flags]:
    """For each call, the samples that it got wrong."""
    probes = seen.probes - np.floor(seen.drifts[:-1])
    probes = probes.clip(-_PROBE_LIMIT, _PROBE_LIMIT) if follow else probes
    is_off = seen.is_off_scale.any(axis=1)
    each = profile.novelty_by_class(probes)
    least, most = np.where(is_off, 100 * FARTHEST, each.min(axis=1))
    # The classes that may be the nearest, by class and sample.
    is_near = each[0] <= each[1].min(axis=0)
    return {
        "confidence": _wrong_confidence(seen, independent, each.min(axis=1)),
        "blame": _wrong_blame(seen, profile, probes, is_near),
        "alarm": _wrong_alarm(seen, persistence, least, most)
        | _wrong_drift(seen, profile, probes, is_near, follow),
    }


def _wrong_confidence(seen: Judged, independent: bool, novelty: Floats) -> Flags:
    nets = np.abs(seen.nets).min(axis=1, keepdims=True) * [1, 0] if independent else seen.nets
    sure = 100 / np.exp(nets - nets.max(axis=1, keepdims=True)).sum(axis=1)
    novelty = np.where(seen.is_strange, 100 * FARTHEST, novelty)
    high, low = np.minimum(sure, np.where(novelty > _NOVEL, 5000 / novelty.clip(1), 100))
    return np.asarray((seen.confidence < low - 1) | (seen.confidence > high + 0.8))


def _wrong_blame(seen: Judged, profile: Profile, probes: Floats, is_near: Flags) -> Flags:
    samples, is_right = np.arange(len(probes)), np.zeros(len(probes), np.bool_)
    blamed = seen.blame.clip(0, probes.shape[1] - 1)
    for label, may_be in enumerate(is_near):
        least, most = profile.squares(probes, label)
        is_right |= may_be & (most[samples, blamed] >= least.max(axis=1) - 2**-8)
    is_first = seen.blame == seen.is_off_scale.argmax(axis=1)
    return np.asarray(~np.where(seen.is_off_scale.any(axis=1), is_first, is_right))


def _wrong_alarm(seen: Judged, persistence: int, least: Floats, most: Floats) -> Flags:
    before, after = seen.tallies[:-1], seen.tallies[1:]
    has_risen = (after == np.minimum(before + 1, persistence)) & (most > _NOVEL)
    has_fallen = (after == np.maximum(before - 1, 0)) & (least <= _NOVEL)
    rings = (after == persistence) | ((after > 0) & (np.r_[0, seen.alarms[:-1]] > 0))
    return np.asarray(~(has_risen | has_fallen) | (seen.alarms != rings))


def _wrong_drift(
    seen: Judged, profile: Profile, probes: Floats, is_near: Flags, follow: int
) -> Flags:
    before, after = seen.drifts[:-1], seen.drifts[1:]
    is_calm = (np.diff(seen.tallies) < 0) | (seen.tallies[1:] == 0)
    is_right = (~is_calm | (not follow)) & (after == before).all(axis=1)
    for label, may_be in enumerate(is_near if follow else ()):
        moved = before + (probes - profile.means[label]) / _FOLLOWED_OVER
        room = follow * np.sqrt(np.maximum(profile.variances[label], profile.floors))
        excess = np.abs(moved) - np.maximum(np.abs(before), np.minimum(room, _PROBE_LIMIT))
        has_moved = (np.abs(after - moved) <= 2**-15) & (excess <= follow)
        has_stayed = (after == before) & (excess >= -(2**-15))
        is_right |= is_calm & may_be & (has_moved | has_stayed).all(axis=1)
    return np.asarray(~is_right)
