"""Chooses a window's length and its features, by trials on the training rows."""

from dataclasses import dataclass, replace

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.errors import InputError
from qceptron.learning.holdout import recordings_by_class
from qceptron.learning.new_framing import framing_for
from qceptron.learning.new_trigger import learn_trigger
from qceptron.learning.options import Options
from qceptron.learning.window_trials import Trial, tried
from qceptron.model.framing import Framing
from qceptron.model.windowing import stream_of, stretch_lengths, whole_takes, why_short
from qceptron_core.signals.band_tables import most_bands
from qceptron_core.window import FEWEST_POINTS, MOST_SLICES, SHAPE_AXES, SLICE_LIMIT

_LENGTHS = (16, 32, 64, 128, 256, 512, 1024)
# A longer window averages more noise away, which pays once the conditions change. For the same
# reason bands stay, unless something else gains more than this.
NEAR_EQUAL = 0.02
# Of all axes together: 12 KB of a board's RAM. A whole recording may take more.
_MOST_READINGS, _MOST_WHOLE = 3072, SLICE_LIMIT * MOST_SLICES
_LEAST_USED, _FEWEST_PARTS = 0.75, 12
# It takes about this many to tell how much a healthy machine varies.
_NORMAL_SAMPLES = 40
_SHORTEST_SOUND, _MOST_CHANNELS = 256, 2


@dataclass(frozen=True)
class Choice:
    framing: Framing
    # Those that gave a score. The first is the one that others had to beat.
    trials: tuple[Trial, ...] = ()
    # By how much.
    margin: float = NEAR_EQUAL


def choose_window(raw: Dataset, options: Options, held: Dataset | None = None) -> Choice:
    """Of the `held` rows only the length counts: a window that they cannot fill has no score."""
    is_open = options.features in (None, "auto") and options.bands is None
    if options.events:
        length, trigger = learn_trigger(raw, options)
        # A movement has a direction, so here it is shape that the others must beat.
        kinds = sorted(_kinds(raw, length), key="shape".__ne__) if is_open else [options.features]
        asked = (replace(options, features=kind) for kind in kinds)
        first, *rivals = (framing_for(raw, length, each, trigger) for each in asked)
        return _challenged(raw, [tried(raw, first)], rivals)
    if options.window == "auto":
        trials = _by_length(raw, options, held)
        lengths = {trials[0].framing.length: None, _own_length(raw): None}
    else:
        framing = framing_for(raw, int(options.window or 0), options)
        if not (is_open or framing.combs):
            return Choice(framing)
        trials, lengths = [tried(raw, framing)], {framing.length: None}
    rivals = [
        framing_for(raw, length, replace(options, features=kind) if is_open else options)
        for length in filter(None, lengths)
        for kind in _kinds(raw, length)
        if is_open or (kind == trials[0].framing.kind and _has_bands(length, options))
    ]
    known = {(trial.framing.length, trial.framing.kind) for trial in trials}
    return _challenged(raw, trials, [one for one in rivals if (one.length, one.kind) not in known])


def _challenged(raw: Dataset, trials: list[Trial], rivals: list[Framing]) -> Choice:
    """With no score to beat, the first trial stands."""
    # Among few recordings, one that is answered better by chance is worth many points.
    margin = max(NEAR_EQUAL, 1 / max(sum(map(len, recordings_by_class(raw))), _FEWEST_PARTS))
    bar = max((trial.score for trial in trials if trial.score is not None), default=1) + margin
    others = [tried(raw, rival) for rival in rivals if bar < 1]
    better = [trial for trial in others if trial.score is not None and trial.score > bar]
    scored = tuple(trial for trial in trials + others if trial.score is not None)
    return Choice((_longest_near_best(better) if better else trials[0]).framing, scored, margin)


def _longest_near_best(trials: list[Trial]) -> Trial:
    best = max(trial.score or 0 for trial in trials)
    near = (trial for trial in trials if (trial.score or 0) >= best - NEAR_EQUAL)
    return max(near, key=lambda trial: (trial.framing.length, trial.score))


def _kinds(raw: Dataset, length: int) -> list[str]:
    """Those that are worth a trial."""
    axes = len(raw.schema.features)
    is_short = length <= SLICE_LIMIT
    has_shape = is_short and length >= FEWEST_POINTS and axes <= SHAPE_AXES
    is_sound = length >= _SHORTEST_SOUND and (axes <= _MOST_CHANNELS or not is_short)
    return ["bands"] * is_short + ["shape"] * has_shape + ["slices"] * is_sound


def _has_bands(length: int, options: Options) -> bool:
    slices = MOST_SLICES if options.features == "slices" else 1
    return (options.bands or 2 * (slices > 1)) <= most_bands(length // slices)


def _own_length(raw: Dataset) -> int:
    """That of nearly all the recordings, or 0 if they are not whole or would not fit."""
    takes = whole_takes(raw)
    sizes = np.array([len(rows) for rows in takes])
    if sizes.sum() < _LEAST_USED * len(raw):
        return 0
    length = int(sizes[sizes <= 1.25 * np.quantile(sizes, 0.9)].max())
    return length if FEWEST_POINTS <= length <= _MOST_WHOLE // len(raw.schema.features) else 0


def _by_length(raw: Dataset, options: Options, held: Dataset | None) -> list[Trial]:
    """The chosen one comes first."""
    longest, plain = (
        max(64, _MOST_READINGS // len(raw.schema.features)),
        framing_for(raw, 2, Options()),
    )
    if held and not whole_takes(held):
        longest = min(longest, stretch_lengths(held, plain).max())
    lengths = [length for length in _LENGTHS if _has_bands(length, options)]
    lengths = [length for length in lengths if length <= longest] or lengths[:1]
    if raw.schema.task_name == "novelty" and lengths:  # there are no classes to score a length by
        framings = [framing_for(raw, length, options) for length in lengths]
        enough = [one for one in framings if len(stream_of(raw, one).samples) >= _NORMAL_SAMPLES]
        return [Trial((enough or framings[:1])[-1], None)]
    stretches = stretch_lengths(raw, plain)
    lengths = [n for n in lengths if stretches[stretches >= n].sum() >= _LEAST_USED * len(raw)]
    if not lengths and (own := _own_length(raw)) and _has_bands(own, options):
        lengths = [own]
    trials = [tried(raw, framing_for(raw, length, options)) for length in lengths]
    if not (trials := [trial for trial in trials if trial.score is not None]):
        cure = why_short(raw, _LENGTHS[0]) or "Record for longer, or give a length with --window N."
        raise InputError(
            f"{raw.source} has too few readings in a row to try windows of {_LENGTHS[0]} or more "
            f"on every class. {cure}"
        )
    chosen = _longest_near_best(trials)
    return [chosen, *(trial for trial in trials if trial is not chosen)]
