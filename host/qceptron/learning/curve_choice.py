"""`--curves auto`: finds by validation how many knots pay, if any do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset
from qceptron.learning.convergence import probabilities, wanted_of
from qceptron.learning.curve_fit import by_level, fit_curves
from qceptron.learning.holdout import hold_out
from qceptron.learning.options import Options
from qceptron.learning.spread import Spread, standardised

_COUNTS = (3, 5, 9, 17, 33, 65)
_LINE, _KNOTS_A_POINT = 2, 3
# Knots in all, and rows times weights, beyond which a trial would be slow.
_MOST_KNOTS, _MOST_ROWS, _MOST_WORK = 600, 6000, 4e6
_SPLITS, _ENOUGH_SCORED, _FEWEST_ROWS = 4, 1000, 6
_SHORT_TABLE = 50
# Curves must cut the loss by this share, and by this many standard errors. More knots must too.
_GAIN, _ERRORS = 0.03, 2.0
# A gain of this share needs no more proof, and nor does a fit that leaves this share of the line's.
_MOST, _CLOSE = 0.75, 0.02
# More knots that fit twice as closely may lose this much.
_LOOSE = 1.25


@dataclass(frozen=True)
class Trial:
    knots: int
    # For each validated row: the squared error of its probabilities, or of its scaled values.
    losses: Floats
    # Accuracy, or the RMSE of the first target in its own units.
    figure: float
    # A regression's mean squared error on the rows that it was fitted to.
    own_loss: float
    # How many rows those are, or how many levels of a calibration.
    points: int


@dataclass(frozen=True)
class CurveChoice:
    line: Trial
    # The line itself, unless curves are clearly better.
    best: Trial
    is_of_classes: bool

    @property
    def knots(self) -> int:
        return 0 if self.best is self.line else self.best.knots

    @property
    def figures(self) -> str:
        """The best trial's beside the line's, in words."""
        if self.is_of_classes:
            return f"{self.best.figure:.1%}, against {self.line.figure:.1%} for a straight line"
        return (
            f"an RMSE of {self.best.figure:.3g}, against {self.line.figure:.3g} for a straight line"
        )


def choose_curves(
    train: Dataset, spreads: Sequence[Spread], options: Options, counts: Sequence[int] = _COUNTS
) -> CurveChoice | None:
    """On the training rows alone. None if they are too few to judge by."""
    splits = list(_splits(train, options))
    if not splits:
        return None
    distinct = len({beat for _, held in splits for beat in held.beats.tolist()})
    line, misses, is_of_classes = _trial(splits, spreads, _LINE), 0, bool(train.schema.classes)
    # In a short table, one steep end that no fit reaches would outweigh all the other points.
    worst = np.median(line.losses) if len(train) < _SHORT_TABLE and not is_of_classes else np.inf
    best = line = replace(line, losses=np.minimum(line.losses, worst))
    for count in (count for count in counts if count * train.values.shape[1] <= _MOST_KNOTS):
        if count > _KNOTS_A_POINT * line.points:
            break
        trial = _trial(splits, spreads, count)
        trial = replace(trial, losses=np.minimum(trial.losses, worst))
        gains = line.losses - trial.losses
        is_sure = gains.mean() > min(
            _ERRORS * gains.std() / distinct**0.5, _MOST * line.losses.mean()
        )
        is_close = trial.own_loss < _CLOSE * line.own_loss and line.points >= _FEWEST_ROWS
        is_sure |= is_close and gains.mean() > 0
        is_sure &= not is_of_classes or trial.figure > line.figure
        # Between a calibration's few levels, validation cannot see that knots are too far apart.
        allowed = _LOOSE if trial.own_loss < best.own_loss / 2 else 1 - _GAIN
        if is_sure and trial.losses.mean() < allowed * best.losses.mean():
            best, misses = trial, 0
        elif (misses := misses + 1) > 1 + (best is line and gains.mean() > 0):
            break
    return CurveChoice(line, best, is_of_classes)


def _splits(train: Dataset, options: Options) -> Iterator[tuple[Dataset, Dataset]]:
    """They hold rows out as the score does. A small table that is split at random has several."""
    seen: list[list[int]] = []
    for turn in range(_SPLITS if len(train) >= _FEWEST_ROWS else 0):
        drawn = replace(options, holdout=0.25, test=None, seed=(options.seed + 1 + turn) % 2**32)
        known, held, _ = hold_out(train, drawn, False, False)
        if held is None or held.beats.tolist() in seen or sum(map(len, seen)) > _ENOUGH_SCORED:
            return
        seen.append(held.beats.tolist())
        yield known, held


def _trial(splits: list[tuple[Dataset, Dataset]], spreads: Sequence[Spread], count: int) -> Trial:
    losses, marks, own = [], [], 0.0
    for known, held in splits:
        schema, inputs = known.schema, known.values.shape[1]
        most = min(_MOST_ROWS, _MOST_WORK / (inputs * _COUNTS[2] * len(schema.outputs)))
        some, held = (sample_of(rows, max(500, int(most))) for rows in (known, held))
        assert some.targets is not None and held.targets is not None
        scaled, unseen = (standardised(rows.values, spreads[:inputs]) for rows in (some, held))
        if schema.classes:
            nets = fit_curves(scaled, some.targets, some, count).nets(unseen)
            wanted, independent = wanted_of(schema, held.targets)
            misses = probabilities(nets, independent) - wanted
            points = scaled
            marks.append(abs(misses) < 0.5 if independent else nets.argmax(1) == wanted.argmax(1))
        else:
            targets, due = (standardised(rows.targets, spreads[inputs:]) for rows in (some, held))  # type: ignore[arg-type]
            fit = fit_curves(scaled, targets, some, count)
            misses, (points, levels) = fit.nets(unseen) - due, by_level(scaled, targets, some)
            own += np.mean((fit.nets(points) - levels) ** 2)
            marks.append((misses[:, 0] * spreads[inputs].deviation) ** 2)
        losses.append(np.sum(misses**2, axis=1))
    mean = float(np.concatenate(marks).mean())
    return Trial(
        count, np.concatenate(losses), mean if schema.classes else mean**0.5, own, len(points)
    )


def sample_of(data: Dataset, most: int) -> Dataset:
    """At most so many rows, at random, in their order."""
    if len(data) <= most:
        return data
    return data.take(np.sort(np.random.default_rng(0).choice(len(data), most, replace=False)))
