"""A fit of one target that a few wild rows cannot bend, and the rows that lie far off it."""

import numpy as np
import scipy

from qceptron.array_types import Flags, Floats, Ints

# In deviations of the fit's error: the rows to fit on, and glitches.
_NEAR, _FAR_OFF = 3, 8
# In deviations of the target: the error of a good fit, and the least miss that matters.
_GOOD, _LEAST_MISS = 0.3, 0.2
# More rows than this share, or this many in a row, are another state of the sensor.
MOST_GLITCHES, _STATE = 0.15, np.ones(11)
_MOST_ROWS, _MOST_TERMS, _ROUNDS = 4000, 64, 8
_KNOTS = (0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97)


class Fit:
    """Made from the `usual` rows. Inputs and misses are in deviations of those rows."""

    def __init__(self, inputs: Floats, target: Floats, usual: Ints) -> None:
        self._usual, self._rows = usual, usual[:: 1 + len(usual) // _MOST_ROWS]
        self._most = min(_MOST_TERMS, len(self._rows) // 4)
        x, self._y = (_standardised(part, self._rows) for part in (inputs, target))
        # With too many inputs for the rows any fit is perfect, so only the most telling are used.
        telling = np.argsort(-np.abs(self._y[self._rows] @ x[self._rows]))[: self._most]
        self._x = np.c_[np.ones(len(x)), x[:, telling]]
        size = np.abs(self._x[self._rows, 1:]).max(axis=1)
        # Wild inputs capture a fit that starts from all rows. One from the middle misses a switch.
        fits = [self._refined(self._x, size <= np.quantile(size, share)) for share in (1, 0.75)]
        cap = _FAR_OFF * min(error for _, error in fits)
        self._misses, self._error = min(fits, key=lambda fit: abs(fit[0][usual]).clip(0, cap).sum())

    def is_off(self, rows: Ints, surely: bool) -> bool:
        """`surely` allows for the fit's own doubt, which grows with the distance of the inputs."""
        doubt = np.sqrt(1 + surely * (self._x[rows] ** 2).sum(axis=1) / len(self._rows))
        return bool(np.median(abs(self._misses[rows]) / doubt) > _NEAR * self._error)

    def is_end(self, rows: Ints) -> bool:
        """Whether the fit puts these rows beyond nearly all others, on the side of their target."""
        fitted = (self._y - self._misses) * np.sign(self._y[rows[0]])
        return bool(np.median(fitted[rows]) > np.quantile(fitted[self._usual], 0.99))

    def is_wild(self, rows: Ints) -> bool:
        """Whether a line through these rows would lose a quarter of the others' variance."""
        pull, miss = (np.sum(one[rows] ** 2) / len(self._usual) for one in (self._x, self._misses))
        return bool(miss * pull / (1 + pull) ** 2 > 0.25)

    def glitches(self) -> Ints:
        """The few usual rows that lie far off a good fit, even if it may bend with each input."""
        if abs(self._misses[self._usual]).max() < max(_LEAST_MISS, 2 * _NEAR * self._error):
            return self._usual[:0]
        x, knots = self._x[:, 1:], np.quantile(self._x[self._rows, 1:], _KNOTS, axis=0)
        bends = [np.maximum(x - knot, 0) for knot in knots if knots.size <= self._most]
        bent = np.c_[self._x, np.hstack([x**2, *bends]) / 10]  # small, so a tie goes to the line
        misses, error = self._refined(bent, abs(self._misses[self._rows]) < _NEAR * self._error)
        y, line, misses = (one[self._usual] for one in (self._y, self._misses, misses))
        is_odd = abs(misses) > max(_LEAST_MISS, _FAR_OFF * error)
        is_good = error < _GOOD * y[~is_odd].std() and is_odd.mean() <= MOST_GLITCHES
        is_stuck = (same := np.diff(y, prepend=np.nan) == 0) & (same.mean() < MOST_GLITCHES)
        is_odd &= ~scipy.ndimage.binary_opening(~is_stuck & (abs(misses) > _NEAR * error), _STATE)
        is_odd &= ~(_are_ends(y, y - line, is_odd) | _are_borne_out(y, y - line, is_odd, 4 * error))
        near = (order := np.argsort(y - line))[~is_odd[order]]  # noise may grow with the reading
        local = scipy.ndimage.median_filter(abs(misses[near]), 41, mode="mirror")
        is_odd &= abs(misses) > _FAR_OFF * np.interp(y - line, (y - line)[near], local)
        does_harm = 4 * np.sum(misses[is_odd] ** 2) > np.sum(misses**2)
        # A sharp bend that few rows show escapes the robust fit, but not one of all the rows.
        left = self._refined(bent, self._rows >= 0, rounds=1)[0][self._usual]
        may_bend = is_odd.sum() > 2 or self._error > _NEAR * error
        is_bend = may_bend and np.sum(left[is_odd] ** 2) < is_odd.sum() * _LEAST_MISS**2
        return self._usual[is_odd & (is_good and does_harm and not is_bend)]

    def _refined(self, terms: Floats, near: Flags, rounds: int = _ROUNDS) -> tuple[Floats, float]:
        """Each row's miss, and their usual size, after fitting again and again to the near rows."""
        x, y = terms[self._rows], self._y[self._rows]
        for _ in range(rounds):
            weights = np.linalg.lstsq(x[near], y[near], rcond=1e-4)[0]
            misses = np.abs(y - x @ weights)
            # Few rows understate their own scatter.
            error = max(1.48 * np.median(misses) * (1 + 3 * len(weights) / len(y)), 1e-3)
            if len(np.unique(y[near := misses < _NEAR * error])) < 3:  # classes, or mostly zeros
                error = max(np.sqrt(np.mean(misses**2)), 1e-3)
                break
        return self._y - terms @ weights, float(error)


def _standardised(values: Floats, rows: Ints) -> Floats:
    part = values[rows]
    return np.asarray((values - part.mean(axis=0)) / np.where(np.ptp(part, 0), part.std(0), np.inf))


def _are_borne_out(target: Floats, fitted: Floats, is_odd: Flags, near: float) -> Flags:
    """Where a response folds, a run of odd rows with like inputs lies on a curve of its own."""
    _, firsts, places = np.unique(fitted, return_index=True, return_inverse=True)
    y, f = target[firsts], fitted[firsts]
    between = y[:-2] + (y[2:] - y[:-2]) * (f[1:-1] - f[:-2]) / (f[2:] - f[:-2])
    is_on = np.r_[False, (abs(y[1:-1] - between) < near) & (y[2:] != y[:-2]), False]
    runs = scipy.ndimage.binary_erosion(is_on & is_odd[firsts])
    return np.asarray(scipy.ndimage.binary_propagation(runs, mask=is_odd[firsts]))[places]


def _are_ends(target: Floats, fitted: Floats, is_odd: Flags) -> Flags:
    """At the end of a curve, a row's inputs and its target are both extreme, on the same side."""
    ends = np.zeros(len(target), np.bool_)
    for y, f in ((target, fitted), (-target, -fitted)):
        least_y, least_f = np.quantile(y[~is_odd], 0.9), np.quantile(f[~is_odd], 0.97)
        is_end = (y > least_y - _LEAST_MISS) & (f >= least_f)
        # Where glitches land beyond the other rows, one of them may have a high target by chance.
        ends |= is_end & ~((f > f[~is_odd].max()) & (f[is_odd & ~is_end] > f[~is_odd].max()).any())
    return ends
