"""Gives a trained classifier the profile of its training rows, for `novelty`."""

from array import array

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.learning.blends import FEWEST_ROWS, SMALL_CLASS, secret_random
from qceptron.learning.plan import Plan
from qceptron.learning.tilting import with_tilted
from qceptron.model.novelty import Profile, distances, has_profile, probes_of
from qceptron_core import layout
from qceptron_core.teaching import profile as class_profiles
from qceptron_core.teaching.first_use import lesson_of, part_of

_FOLDS = 8
# Each class's figures come from at most this many of its rows, evenly spaced.
_MOST_ROWS = 20_000
_SPELL_ROWS = 16
_USUAL_SHARE = 0.97


def fill_profile(plan: Plan) -> None:
    """A saved model's figures are pooled with those of the new rows."""
    model, data = plan.model, plan.given_rows
    if not model.classes or not plan.options.profile:
        model.profile = array("i")
        return
    given = data.targets
    data = with_tilted(data, plan.signals.train) if plan.signals else data
    assert data.targets is not None and given is not None
    # Several targets share one profile.
    labels = data.targets[:, 0] * (len(model.targets) == 1)
    parts = len(model.classes) if len(model.targets) == 1 else 1
    if not model.profile and not (plan.saved and has_profile(model)):
        model.profile = array("i", bytes(4 * part_of(model, parts)))
    model.profile[layout.OWN_SCALING] = 0
    model.profile[layout.TAUGHT_STEPS] = model.steps % 2**24
    profile, members = Profile.of(model), {}
    for label in range(parts):
        rows = np.flatnonzero(labels == label)
        if len(rows) or not plan.saved:
            profile.heads[label, layout.AGE] = layout.GROWN
        # The mean of fewer would give them away.
        if np.sum(labels[: len(given)] == label) >= FEWEST_ROWS:
            members[label] = data.take(rows[:: 1 + len(rows) // _MOST_ROWS])

    probes = {label: probes_of(model, rows) for label, rows in members.items()}
    shares = {label: _pool(profile, label, probes[label]) for label in members}
    blur_means(plan)
    for label, member in members.items():
        # Each healthy recording may be a state of its own, which the others say nothing of.
        groups = member.groups if len(model.classes) > 1 else None
        found = _unseen_distances(probes[label], groups, profile.floors.astype(np.int64))
        found = np.minimum(found, class_profiles.most_usual(len(model.features)))
        usual = found.mean()
        figures = profile.heads[label, layout.USUAL : layout.REACH]
        wanted = 256 * np.array([usual, np.abs(found - usual).mean()])
        figures[:] = np.rint(figures + (wanted - figures) * shares[label])
        variances = np.maximum(profile.variances[label], profile.floors)
        reach = _reach(distances(probes[label], profile.means[label], variances))
        profile.heads[label, layout.REACH] = max(profile.heads[label, layout.REACH], reach)


def blur_means(plan: Plan) -> None:
    """If any class is small, every class's mean moves at random by about its standard error.

    The scaling holds the mean of all rows, so the large classes' exact means would give it away.
    """
    model, profile = plan.model, Profile.of(plan.model)
    class_profiles.survey(lesson_of(model))
    counts = profile.heads[:, layout.COUNT, None]
    given = np.unique(plan.given_rows.columns[-1], return_counts=True)[1]
    if min(*counts[counts > 0], *given, SMALL_CLASS) < SMALL_CLASS:
        variances = np.maximum(profile.variances, profile.floors) / 2**4
        errors = np.sqrt(variances / np.maximum(counts, 1))
        noise = 2**16 * errors * secret_random(plan, 4).normal(size=errors.shape) * (counts > 0)
        profile.means[:] = np.clip(profile.means + noise, -layout.MEAN_LIMIT, layout.MEAN_LIMIT)
        class_profiles.survey(lesson_of(model))


def _reach(found: Ints) -> int:
    """A rare state lies far from its class's mean, but must raise no alarm."""
    spells = found[: len(found) // _SPELL_ROWS * _SPELL_ROWS].reshape(-1, _SPELL_ROWS)
    farthest = np.median(spells, axis=1).max(initial=0)
    return int(max(np.quantile(found, _USUAL_SHARE), farthest + min(farthest, layout.STATE_WIDTH)))


def _pool(profile: Profile, label: int, probes: Ints) -> float:
    """Returns the share that the new rows have in the class's figures."""
    count = int(profile.heads[label, layout.COUNT]) + len(probes)
    share, (mean, variance) = len(probes) / count, _moments(probes)
    gap = mean - profile.means[label]
    spread = variance * share + (1 - share) * (profile.variances[label] + share * gap**2 / 2**28)
    profile.variances[label] = np.rint(spread)
    profile.means[label] = np.rint(profile.means[label] + gap * share)
    # Not the sum, as these may be the same rows again.
    profile.heads[label, layout.COUNT] = min(
        max(count - len(probes), len(probes)), layout.MOST_COUNTED
    )
    return share


def _moments(probes: Ints) -> tuple[Floats, Floats]:
    """With the profile's fraction bits."""
    return probes.mean(axis=0) * 2**16, probes.var(axis=0) * 2**4


def _unseen_distances(probes: Ints, groups: Ints | None, floors: Ints) -> Ints:
    """Each row's distance from the rest, less its recording or else its neighbours in the file."""
    folds = np.arange(len(probes)) * _FOLDS // len(probes)
    if groups is not None and np.ptp(groups):
        folds = np.unique(groups, return_inverse=True)[1] % _FOLDS
    found = np.empty(len(probes), np.int64)
    inside = folds == np.unique(folds)[:, None]
    # Sums of whole numbers are exact, so those of the other folds come from one product.
    values, counts = probes.astype(np.float64), (~inside).sum(axis=1, keepdims=True)
    means, squares = (~inside @ part / counts for part in (values, values**2))
    variances = np.maximum(np.rint((squares - means**2) * 2**4).astype(np.int32), floors)
    for own, mean, variance in zip(
        inside, np.rint(means * 2**16).astype(np.int32), variances, strict=True
    ):
        found[own] = distances(probes[own], mean, variance)
    return found
