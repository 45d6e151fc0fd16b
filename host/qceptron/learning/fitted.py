"""Reads a fitted scikit-learn model and its scalers by running them, whatever their classes."""

import warnings
from typing import Any

import numpy as np

from qceptron.array_types import Floats
from qceptron.errors import InputError
from qceptron.learning import scaling
from qceptron.learning.spread import Spread

_MADE_UP_ROWS = 1000


class Fitted:
    """The estimator with its scalers, as one function of unscaled rows."""

    def __init__(self, estimator: Any, scaler: Any) -> None:
        steps = [step for _, step in getattr(estimator, "steps", [(None, estimator)])]
        *self._scalers, self._last = (s for s in (scaler, *steps) if s not in (None, "passthrough"))
        if not hasattr(self._last, "coef_"):
            raise self._not_linear()
        first = (*self._scalers, self._last)[0]
        if not hasattr(first, "n_features_in_"):
            raise InputError(f"the {type(first).__name__} is not fitted")
        numbered = [f"x{number + 1}" for number in range(first.n_features_in_)]
        self.features = list(getattr(first, "feature_names_in_", numbered))
        self.classes = [str(name) for name in getattr(self._last, "classes_", ())]

    def table(self, rows: Any) -> Floats:
        if hasattr(rows, "columns") and set(self.features) <= set(rows.columns):
            rows = rows[self.features]
        try:
            values = np.asarray(rows, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"`rows` is not a table of numbers: {error}") from error
        count = len(self.features)
        if values.shape[1:] != (count,) or len(values) < 2 or not np.isfinite(values).all():
            raise InputError(f"`rows` needs two or more rows of {count} finite numbers")
        return values

    def spreads(self) -> list[Spread]:
        """Where the first scaler says that each column lies."""
        facts = vars(self._scalers[0]) if self._scalers else {}
        known = {name: value for name, value in facts.items() if value is not None}
        if "var_" in known:
            centres, deviations = known["mean_"], np.sqrt(known["var_"])
        elif "data_range_" in known:
            width = known["data_range_"]
            centres, deviations = known["data_min_"] + width / 2, width / 4
        elif "center_" in known and "scale_" in known:
            # It says nothing of the tails. A weak column can be given far more room, since the
            # largest weight sets the rounding anyway.
            sizes = np.abs(np.reshape(self._last.coef_, (-1, len(self.features)))).max(axis=0)
            room = np.clip(sizes.max() / np.maximum(sizes, 1e-300), 2, 256)
            centres, deviations = known["center_"], known["scale_"] * room
        else:
            raise InputError("no scaler says where the inputs lie: pass some samples as `rows`")
        return [spread_about(*pair) for pair in zip(centres, deviations, strict=True)]

    def plane(self, spreads: list[Spread]) -> Floats:
        """The outputs at the centre, and then their rise over a deviation of each input."""
        centres, deviations = centres_and_deviations(spreads)
        probes = centres + np.eye(len(spreads) + 1, len(spreads), -1) * deviations
        outputs = self.answers(probes, raw=True)
        plane = np.r_[outputs[:1], outputs[1:] - outputs[0]]
        rows = made_up_rows(spreads)
        expected = plane[0] + (rows - centres) / deviations @ plane[1:]
        slack = 1e-3 * np.abs(plane[1:]).sum() + 1e-5 * np.abs(plane[0])
        one_per_class = len(self.classes) in (0, plane.shape[1] + (plane.shape[1] == 1))
        if not (one_per_class and (np.abs(self.answers(rows, raw=True) - expected) <= slack).all()):
            raise self._not_linear()
        return np.asarray(plane)

    def answers(self, rows: Floats, raw: bool = False) -> Floats:
        """Values or class indices; with `raw`, a classifier's net inputs."""
        try:
            with warnings.catch_warnings(action="ignore"):  # that the columns have no names
                for scaler in self._scalers:
                    rows = scaler.transform(np.array(rows))
                if not self.classes:
                    answers = self._last.predict(rows)
                elif raw:
                    answers = self._last.decision_function(rows)
                else:
                    answers = np.searchsorted(self._last.classes_, self._last.predict(rows))
        except (ValueError, AttributeError) as error:
            raise InputError(f"the model does not run on its scaler's output: {error}") from error
        return np.asarray(answers, dtype=np.float64).reshape(len(rows), -1)

    def may_cancel(self, weights: Floats, input_step: float) -> bool:
        """With no rows to try, whether the model shows signs of resting on tiny differences."""
        if self.classes:
            # Net inputs near 1 decide, in logits, margins or steps. Rounding must stay far below.
            unit = self._last.eta0 if type(self._last).__name__ == "Perceptron" else 1
            return bool(np.linalg.norm(weights, axis=0).max() * input_step > 0.1 * unit)
        if hasattr(self._last, "singular_"):
            sizes = self._last.singular_[: self._last.rank_]
            return bool(len(sizes) and sizes[0] * input_step > 0.2 * sizes[-1])
        # All that any other regression shows is two great weights of one size.
        third, second, first = np.sort(np.abs(np.pad(weights, ((2, 0), (0, 0)))), axis=0)[-3:]
        return bool(((second > 0.99 * first) & (first > 10 * third)).any())

    def _not_linear(self) -> InputError:
        name = type(self._last).__name__
        return InputError(f"{name} is not a fitted model of the form w.x + b, with one w per class")


def spread_about(centre: float, deviation: float) -> Spread:
    return Spread(float(centre), float(deviation), centre - 2 * deviation, centre + 2 * deviation)


def centres_and_deviations(spreads: list[Spread]) -> tuple[Floats, Floats]:
    deviations = [scaling.deviation_of(spread) for spread in spreads]
    return np.array([spread.centre for spread in spreads]), np.array(deviations)


def made_up_rows(spreads: list[Spread]) -> Floats:
    centres, deviations = centres_and_deviations(spreads)
    offsets = np.random.default_rng(0).uniform(-1, 1, (_MADE_UP_ROWS, len(spreads)))
    return centres + deviations * offsets
