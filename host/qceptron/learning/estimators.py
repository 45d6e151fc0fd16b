"""The integer perceptron as scikit-learn estimators. Needs the `sklearn` extra."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset, Schema, Verdict
from qceptron.data.far.verdicts import judge
from qceptron.data.selection import Selection
from qceptron.learning.options import Options
from qceptron.learning.plan import plan_for
from qceptron.learning.training import run_plan
from qceptron.model import inference
from qceptron.model.view import schema_of
from qceptron_core import Perceptron
from qceptron_core.rules.table import RULES, default_rule

# Opening a model takes longer than predicting a thousand rows.
_opened = lru_cache(maxsize=16)(Perceptron.from_bytes)


@dataclass(kw_only=True, eq=False, repr=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    """What the classifier and the regressor share."""

    rule: str | None = None
    hidden: int = 0
    curves: int | str | None = None
    epochs: int | None = None
    rate: float | None = None
    scale: bool = True
    bias: bool = True
    shuffle: bool = True
    input_bits: int | None = None
    weight_bits: int | None = None
    random_state: Any = 0

    @property
    def model_(self) -> Perceptron:
        """A fresh copy of the fitted model. The estimator keeps its bytes, so that it pickles."""
        check_is_fitted(self)
        return Perceptron.from_bytes(self.model_bytes_)

    def _train(
        self, values: Floats, targets: Floats, names: Sequence[str], classes: Sequence[str]
    ) -> None:
        features = getattr(self, "feature_names_in_", [f"x{n + 1}" for n in range(values.shape[1])])
        task: Any = "classify" if classes else "regress"
        schema = Schema(tuple(features), tuple(names), task, (tuple(classes),) if classes else ())
        options = self.get_params()
        seed = options.pop("random_state")
        if not isinstance(seed, int | np.integer):
            seed = int(check_random_state(seed).randint(2**31))
        beats = np.arange(len(values))
        data = Dataset("X", schema, values, targets, beats + 1, beats)
        # `fit` has no option that could settle a doubt, so doubtful rows stay.
        data = replace(data, far=tuple(judge(data, {})) if self.scale else ())
        data = replace(data.take(~data.marked(Verdict.GLITCH, Verdict.CODE)), far=())
        plan = plan_for(data, Selection(), Options(**options, seed=seed, holdout=0))
        run_plan(plan)
        self.model_bytes_, self.n_iter_ = plan.model.to_bytes(), plan.epochs

    def _apply(self, X: ArrayLike, needs_nets: bool = False) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        model = _opened(self.model_bytes_)
        values = validate_data(self, X, dtype=np.float64, reset=False)
        beats = np.arange(len(values))
        data = Dataset("X", schema_of(model), values, None, beats + 1, beats)
        return inference.predict_data(model, data, needs_nets)


class PerceptronClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A scikit-learn classifier that scales its own inputs. Its `model_` is ready for a board.

    Args:
        rule, hidden, curves, epochs, rate: as for `train`.
        scale, bias, shuffle, input_bits, weight_bits: likewise.
        random_state: the seed.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on all rows of `X`, and return the estimator. Raises ValueError for bad data."""
        values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        classes, indices = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y has only 1 class, and a classifier needs two or more")
        self._train(values, indices[:, None] * 1.0, ["y"], [str(name) for name in classes])
        self.classes_ = classes
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row of `X`, exactly as a board would answer."""
        indices = self._apply(X)[0][:, 0].astype(int)
        return np.asarray(self.classes_[indices])

    def decision_function(self, X: ArrayLike) -> Floats:
        """The net inputs for each row of `X`: one for two classes, or else one for each."""
        nets = self._apply(X, needs_nets=True)[1]
        # Here a net input of 0 gives the second class, but scikit-learn reads only > 0 that way.
        return nets if nets.shape[1] > 1 else np.where(nets[:, 0] == 0, 1e-12, nets[:, 0])

    @available_if(lambda self: RULES[self.rule or default_rule(False)].probabilistic)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's probability for each row of `X`. Only the logistic rule has them."""
        nets = self.decision_function(X)
        return np.asarray(softmax(np.c_[0 * nets, nets] if nets.ndim == 1 else nets, axis=1))


class PerceptronRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A scikit-learn regressor that scales its own inputs. Its `model_` is ready for a board.

    Args:
        rule, hidden, curves, epochs, rate: as for `train`.
        scale, bias, shuffle, input_bits, weight_bits: likewise.
        random_state: the seed.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on all rows of `X`, and return the estimator. Raises ValueError for bad data."""
        values, targets = validate_data(
            self, X, y, dtype=np.float64, multi_output=True, y_numeric=True
        )
        table = np.asarray(targets, dtype=np.float64).reshape(len(values), -1)
        names = ["y"] if table.shape[1] == 1 else [f"y{n + 1}" for n in range(table.shape[1])]
        self._train(values, table, names, [])
        self._flat = targets.ndim == 1
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The value for each row of `X`, exactly as a board would answer."""
        values = self._apply(X)[0]
        return values[:, 0] if self._flat else values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
