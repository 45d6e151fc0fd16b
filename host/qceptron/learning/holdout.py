"""Sets rows aside to score on, in the way that keeps the score honest."""

import numpy as np

from qceptron.array_types import Ints
from qceptron.data.copies import originals
from qceptron.data.dataset import Dataset, Verdict
from qceptron.data.phrases import counted, listed, quoted
from qceptron.errors import InputError
from qceptron.learning import stretches
from qceptron.learning.options import Options
from qceptron.model.unscored import lost_classes

_DEFAULT_SHARE = 0.25
_FEWEST_ROWS = 20
# With fewer, a healthy recording may well be the only one of its state.
_MANY_RECORDINGS = 10
# Recordings are levels if their targets span this many times the scatter within one.
_LEVELS_APART = 10


def hold_out(
    data: Dataset, options: Options, is_stream: bool, is_filter: bool
) -> tuple[Dataset, Dataset | None, list[str]]:
    """The training rows, the held-out rows if any, and notes that say how they were chosen."""
    share, split = options.holdout, options.split
    if share is None:
        share = _DEFAULT_SHARE if len(data) >= _FEWEST_ROWS else 0
    if split == "group" and data.groups is None:
        raise InputError("--split group needs a column to split by: name it with --group")
    if split == "shuffle" and is_stream:
        raise InputError(
            "--split shuffle would scatter the readings of a window: use --split group or time"
        )
    if not share:
        why = "" if options.holdout == 0 else f", as there are fewer than {_FEWEST_ROWS}"
        return data, None, [f"No rows are held out{why}: the score is on the training rows."]

    random = np.random.default_rng([options.seed, 1])
    # An alarm is for later, whether or not the rows look like a log.
    is_log = is_stream or split == "time" or data.schema.task_name == "novelty"
    if split == "group" or (split is None and data.groups is not None):
        held, how = _by_group(data, share, random)
    elif split == "shuffle" or (order := stretches.time_order(data, is_log)) is None:
        held, how = _at_random(data, share, random)
    else:
        # A filter adapts as it goes, so only its end shows what it has become.
        held, how = _by_time(data, order, share, split == "time" or is_filter)
    if not len(held):
        return data, None, ["Too few rows to hold any out: the score is on the training rows."]

    is_held = np.zeros(len(data), dtype=bool)
    is_held[held] = True
    train, test = data.take(~is_held), data.take(is_held)
    notes = [f"Held out {len(test)} of {len(data)} rows, {how}."]
    for part, has, lacks in (("held-out", train, test), ("training", test, train)):
        if absent := lost_classes(has, lacks).names:
            notes.append(f"The {part} rows have no example of {listed(absent, len(absent))}.")
    return train, test, notes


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


def _by_time(data: Dataset, order: Ints, share: float, only_end: bool) -> tuple[Ints, str]:
    """The end of the log, unless that would leave part of the job untrained or unscored."""
    held, by = _last(order, share), f" by {quoted(data.clock.name)}" if data.clock else " in order"
    if only_end or data.schema.task_name == "novelty":
        return held, f"the latest{by}"
    classes, how = _parts(_strata(data)), f"the latest{by}"
    shares = [np.isin(rows, held).mean() for rows in classes if len(rows) * share >= 1]
    if not share / 3 <= min(shares, default=share) <= max(shares, default=share) <= (1 + share) / 2:
        held = np.concatenate([stretches.end_of(rows, order, share) for rows in classes])
        how = f"the latest of each class{by}"
    if len(held) and stretches.is_sweep(data, order, held):
        how = "in stretches all along the calibration run (if it is not one, pass --split time)"
        return stretches.spread_out(data, order, share), how
    return held, how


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
    kinds = recordings_by_class(data)
    if data.schema.task_name == "novelty" and len(kinds[0]) < _MANY_RECORDINGS:
        return _ends(kinds[0], share), "the end of each recording"
    is_one_log = stretches.is_one_log(data)
    for groups in kinds:
        if (times := data.times) is not None and data.clock and data.clock.is_absolute:
            groups.sort(key=lambda rows: times[rows].min())
        elif is_one_log:
            groups.sort(key=lambda rows: rows[0])
        elif groups[1:]:
            groups = [groups[at] for at in random.permutation(len(groups))]
        spare = _without_extremes(data, groups)
        fewest = 1 if len(spare) == len(groups) else 2  # one level alone has no R2
        count = min(len(_last(np.arange(len(groups)), share, fewest)), len(spare))
        if count >= fewest:
            held += spare[-count:]
            whole += count
        else:
            held.append(_ends(groups, share))
            ends += len(groups)
    if data.group_column is None:
        how = [counted(whole, "whole recording")] * bool(whole)
        lone = f"{counted(ends, 'recording')} that training cannot spare"
    else:
        how = [f"{whole} whole groups by {data.group_column!r}"] * bool(whole)
        lone = f"{ends} groups that training cannot spare"
    if ends:
        how.append(f"the ends of {lone} (so the score may be too high)")
    return np.concatenate(held), " and ".join(how)


def _ends(groups: list[Ints], share: float) -> Ints:
    return np.concatenate([_last(rows, share) for rows in groups])


def _without_extremes(data: Dataset, groups: list[Ints]) -> list[Ints]:
    """Where each recording is one level of a calibration, training needs the lowest and highest."""
    if data.schema.classes or data.targets is None:
        return groups
    means = np.array([data.targets[rows].mean(axis=0) for rows in groups])
    scatter = np.mean([data.targets[rows].std(axis=0) for rows in groups], axis=0)
    levels = means[:, scatter < np.ptp(means, axis=0) / _LEVELS_APART]
    needed = {*levels.argmin(axis=0), *levels.argmax(axis=0)}
    return [rows for at, rows in enumerate(groups) if at not in needed]
