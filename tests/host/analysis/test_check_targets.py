from typing import Any

import numpy as np
import pytest

import qceptron
from qceptron.analysis import modular
from qceptron.analysis.fitting import Fit

X = np.random.default_rng(0).integers(-20, 21, (40, 3)) / 10
NETS = X @ [0.5, -0.25, 0.1] + 0.3
CURVES = {"sigmoid": 1 / (1 + np.exp(-NETS)), "tanh": np.tanh(NETS)}


def fit(x: Any, y: Any, **options: Any) -> Fit:
    return qceptron.check(x, y, task="regress", **options).fits[0]


def test_an_exact_and_unique_solution() -> None:
    found = fit(X, NETS.round(6))
    assert found.solvable and found.exact and found.unique
    assert (found.weights, found.bias) == ((0.5, -0.25, 0.1), 0.3)
    assert not fit(X, NETS.round(6), bias=False).solvable


def test_float_rounding_is_forgiven_but_not_called_exact() -> None:
    found = fit(X, X @ [np.pi, np.e, 1 / 3])
    assert found.solvable and not found.exact


def test_a_millionth_is_not_forgiven_and_its_row_is_named() -> None:
    found = fit(X, NETS + 1e-6 * (np.arange(40) == 11))
    assert (found.solvable, found.unique, found.worst_row) == (False, None, 12)


def test_dependent_columns_and_too_few_rows_leave_a_choice() -> None:
    found = fit(np.c_[X, (X[:, 0] + X[:, 1]).round(1)], NETS.round(6))
    assert (found.exact, found.unique, found.rank) == (True, False, 4)
    found = fit(X[:3], [0.2, 0.9, 0.4], activation="sigmoid")
    assert (found.exact, found.unique, found.rank) == (True, False, 3)


def test_an_unlucky_prime_does_not_lower_the_rank() -> None:
    found = fit([[0], [modular.PRIMES[0]], [2 * modular.PRIMES[0]]], [1, 2, 3])
    assert found.exact and found.unique


def test_the_least_residual() -> None:
    found = fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert not found.solvable and found.rmse == pytest.approx(0.5)


@pytest.mark.parametrize("activation", CURVES)
def test_solving_through_an_activation(activation: str) -> None:
    targets = CURVES[activation].round(6)
    found = fit(X, targets, activation=activation)
    assert found.solvable and found.unique
    assert found.weights == pytest.approx((0.5, -0.25, 0.1), abs=1e-5)
    plain = qceptron.check(X, targets)
    assert not plain.solvable
    assert [other.activation for other in plain.other_fits if other.solvable] == [activation]


def test_a_target_out_of_range_is_named() -> None:
    targets = CURVES["sigmoid"].copy()
    targets[[4, 9]] = 1, -0.2
    found = fit(X, targets, activation="sigmoid")
    assert not found.solvable and found.out_of_range == ((5, 1), (10, -0.2))


def test_columns_of_zeros_through_the_origin() -> None:
    assert fit([[0], [0]], [0, 0], bias=False).unique is False
    assert not fit([[0], [0]], [0, 1.5], bias=False).solvable
