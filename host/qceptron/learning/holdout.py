"""Sets rows aside to score on, in the way that keeps the score honest."""

import numpy as np

from qceptron.array_types import Ints
from qceptron.data.copies import originals
from qceptron.data.dataset import Dataset, Verdict
from qceptron.data.phrases import counted
from qceptron.errors import InputError
from qceptron.learning.options import Options

_DEFAULT_SHARE = 0.25
_FEWEST_ROWS = 20


def hold_out(data: Dataset, options: Options) -> tuple[Dataset, Dataset | None, list[str]]:
    """The training rows, the held-out rows if any, and notes that say how they were chosen."""
    share = options.holdout
    if share is None:
        share = _DEFAULT_SHARE if len(data) >= _FEWEST_ROWS else 0
    if options.split == "group" and data.groups is None:
        raise InputError("--split group needs a column to split by: name it with --group")
    if not share:
        why = "" if options.holdout == 0 else f", as there are fewer than {_FEWEST_ROWS}"
        return data, None, [f"No rows are held out{why}: the score is on the training rows."]

    random = np.random.default_rng([options.seed, 1])
    natural = "time" if data.times is not None else "shuffle" if data.groups is None else "group"
    split = options.split or natural
    if split == "time":
        order = (
            np.arange(len(data)) if data.times is None else np.argsort(data.times, kind="stable")
        )
        held, how = _last(order, share), "the latest"
    elif split == "group":
        held, how = _by_group(data, share, random)
    else:
        held, how = _at_random(data, share, random)
    if not len(held):
        return data, None, ["Too few rows to hold any out: the score is on the training rows."]

    is_held = np.zeros(len(data), dtype=bool)
    is_held[held] = True
    train, test = data.take(~is_held), data.take(is_held)
    return train, test, [f"Held out {len(test)} of {len(data)} rows, {how}."]


def missing_classes(train: Dataset, held: Dataset) -> list[str]:
    return _lopsided(train, held, "held-out") + _lopsided(held, train, "training")


def keep_unseen(
    train: Dataset, test: Dataset, is_filter: bool = False
) -> tuple[Dataset, bool, list[str]]:
    """The training rows without copies of test rows; whether those are then unseen; and a note."""
    if is_filter:
        # A periodic signal repeats its samples, so only the same stream over again is a copy.
        is_copy = np.full(len(train), all(map(np.array_equal, train.columns, test.columns)))
    else:
        is_copy = originals(test, train)[len(test) :] < len(test)
    if train.source == test.source and np.array_equal(train.values, test.values):
        is_copy[:] = True
    copies = counted(int(is_copy.sum()), "training row")
    if is_copy.mean() > 0.5:
        return train, False, [f"The scored rows repeat {copies}, so they do not count as unseen."]
    if is_copy.any():
        return train.take(~is_copy), True, [f"Left out {copies} that the scored rows repeat."]
    return train, True, []


def _at_random(data: Dataset, share: float, random: np.random.Generator) -> tuple[Ints, str]:
    original, strata = originals(data), _strata(data)
    if not data.schema.classes:
        # Like a rare class, a calibration's few far points must be learned as well as scored.
        real = (found for found in data.far if found.verdict is Verdict.REAL)
        for number, found in enumerate(real, 1):
            strata[np.isin(data.beats, found.beats)] = number
    firsts = np.unique(original)
    drawn = [_last(random.permutation(firsts[rows]), share) for rows in _parts(strata[firsts])]
    how = "at random" + " from each class" * bool(data.schema.classes)
    how += ", keeping copies of a row together" * (len(firsts) < len(data))
    return np.flatnonzero(np.isin(original, np.concatenate(drawn))), how


def _strata(data: Dataset) -> Ints:
    if not data.schema.classes or data.targets is None:
        return np.zeros(len(data), dtype=np.int64)
    return data.targets[:, 0].astype(np.int64)


def _parts(keys: Ints) -> list[Ints]:
    """The positions of each key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _last(items: Ints, share: float, fewest: int = 0) -> Ints:
    """That share of the items, always leaving one."""
    count = min(max(round(share * len(items)), fewest), len(items) - 1)
    return items[len(items) - count :]


def recordings_by_class(data: Dataset) -> list[list[Ints]]:
    """The rows of each group, sorted by class. Groups that mix classes come together too."""
    groups = [np.arange(len(data))] if data.groups is None else _parts(data.groups)
    strata = _strata(data)
    kinds = np.array([strata[rows[0]] if np.ptp(strata[rows]) == 0 else -1 for rows in groups])
    return [[groups[member] for member in members] for members in _parts(kinds)]


def _by_group(data: Dataset, share: float, random: np.random.Generator) -> tuple[Ints, str]:
    held, whole, ends = [], 0, 0
    if data.schema.task_name == "novelty":  # a recording may be the only one of its state
        [groups] = recordings_by_class(data)
        return np.concatenate([_last(rows, share) for rows in groups]), "the end of each recording"
    for groups in recordings_by_class(data):
        if len(groups) > 1:
            chosen = _last(random.permutation(len(groups)), share, fewest=1)
            held += [groups[group] for group in chosen]
            whole += len(chosen)
        else:
            held.append(_last(groups[0], share))
            ends += 1
    if data.group_column is None:
        how = [counted(whole, "whole recording")] * bool(whole)
        lone = f"{counted(ends, 'recording')} with no other in the same class"
    else:
        how = [f"{whole} whole groups by {data.group_column!r}"] * bool(whole)
        lone = f"{ends} groups that are alone in their class"
    if ends:
        how.append(f"the ends of {lone} (these may flatter)")
    return np.concatenate(held), " and ".join(how)


def _lopsided(has: Dataset, lacks: Dataset, part: str) -> list[str]:
    if not has.schema.classes:
        return []
    missing = np.setdiff1d(_strata(has), _strata(lacks))
    names = ", ".join(repr(has.schema.classes[0][index]) for index in missing)
    return [f"The {part} rows have no example of class {names}."] if names else []
