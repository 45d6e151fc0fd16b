"""Every verdict is checked here again from its evidence, in fractions and without the solvers."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.svm import SVC

import qceptron
from count_separable import count_separable
from qceptron.analysis import proof, simplex
from qceptron.analysis.checking import Check
from qceptron.analysis.exact import Points, whole_column
from qceptron.analysis.inequalities import Inequalities
from qceptron.analysis.separation import rounded_inputs
from qceptron.analysis.solvers import Proposal
from qceptron.model.view import rows_of, words_of

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def checked(x: Any, y: Any, **options: Any) -> Check:
    result = qceptron.check(np.array(x, dtype=float), np.array(y), task="classify", **options)
    assert result.data.targets is not None
    (found,), classes = result.separations, result.data.schema.classes[0]
    rows = np.array(
        [[Fraction(result.bias), *map(Fraction, map(repr, r))] for r in result.data.values.tolist()]
    )
    labels = result.data.targets[:, 0].astype(int)
    if found.separable:
        nets = rows @ np.array(found.weights).T
        answers = nets.argmax(axis=1) if len(classes) > 2 else nets[:, 0] >= 0
        assert answers.tolist() == labels.tolist()
        return result
    total = np.zeros((len(classes), rows.shape[1]), dtype=object)
    for witness in found.witnesses:
        assert witness.share > 0 and witness.label == classes[labels[witness.row - 1]]
        total[classes.index(witness.label)] += witness.share * rows[witness.row - 1]
        total[classes.index(witness.rival)] -= witness.share * rows[witness.row - 1]
    assert not total.any()
    tie_order = classes if len(classes) > 2 else classes[::-1]
    assert any(tie_order.index(w.rival) < tie_order.index(w.label) for w in found.witnesses)
    return result


@pytest.mark.parametrize(("inputs", "separable"), [(2, 14), (3, 104)])
def test_boolean_functions(inputs: int, separable: int) -> None:
    assert count_separable(inputs) == separable


def test_the_whole_command_on_functions_of_two_inputs() -> None:
    failing = [y for y in product((0, 1), repeat=4) if not checked(CORNERS, y).separable]
    assert failing == [(0, 1, 1, 0), (1, 0, 0, 1)]


def test_iris_is_separable_only_for_setosa() -> None:
    result = checked(*load_iris(return_X_y=True))
    assert result.separable is False
    assert [one.separable for one in result.against_the_rest] == [True, False, False]
    assert len(result.separations[0].witnesses) <= 6


def test_the_thin_margin_of_breast_cancer() -> None:
    result = checked(*load_breast_cancer(return_X_y=True))
    assert result.margin == pytest.approx(0.00140, rel=0.01)
    assert result.separations[0].margin_is_widest


@pytest.mark.parametrize("seed", range(3))
def test_the_margin_is_that_of_a_hard_svm(seed: int) -> None:
    x = np.random.default_rng(seed).normal(size=(400, 4))
    x = x[np.abs(x.sum(axis=1) - 1) > 0.2]
    y = x.sum(axis=1) > 1
    svm = SVC(kernel="linear", C=1e6, tol=1e-6).fit((x - x.mean(axis=0)) / x.std(axis=0), y)
    margin = checked(x * [1e-4, 1, 1e5, 3] + [0, 1e6, 0, -40], y).margin
    assert margin == pytest.approx(1 / np.linalg.norm(svm.coef_), rel=0.002)


@pytest.mark.parametrize("gap", [1e-6, 1e-10, 1e-14])
def test_a_thin_gap_and_a_thin_overlap(gap: float) -> None:
    x = np.random.default_rng(0).uniform(-1, 1, (60, 2))
    x, y = np.vstack([x, [[-1, 0], [1, 0], [0, gap]]]), [*(x[:, 1] > 0), 0, 0, 1]
    result = checked(x, y)
    assert result.separable and result.separations[0].separable_rounded is False
    assert result.margin == pytest.approx(gap / 2 / x[:, 1].std(), rel=0.01, abs=0)
    x[-1, 1] = -gap
    assert checked(x, y).separable is False


def test_values_are_the_decimals_that_were_written() -> None:
    assert Fraction(0.1) + Fraction(0.5) != 2 * Fraction(0.3)
    assert checked([[0.1, 1], [0.3, 2], [0.5, 3]], [0, 1, 0]).separable is False


@pytest.mark.parametrize("column", [[0.1, -2.5], [1e-30, 1 / 3, 0], [1e22, 7e-5], [2.0**60, 3]])
def test_whole_columns_lose_nothing(column: list[float]) -> None:
    wholes, scale = whole_column(np.array(column))
    assert [Fraction(n, scale) for n in wholes] == [Fraction(repr(value)) for value in column]


def test_equal_rows_with_opposite_labels_are_the_evidence() -> None:
    x = np.random.default_rng(1).normal(size=(50, 5))
    x[40] = x[7]
    witnesses = checked(x, np.arange(50) % 2).separations[0].witnesses
    assert [witness.row for witness in witnesses] == [8, 41]


def test_constant_columns_change_nothing() -> None:
    plain = checked(CORNERS, [0, 0, 0, 1])
    padded = checked([[0.1, *row, 0] for row in CORNERS], [0, 0, 0, 1])
    assert padded.margin == pytest.approx(plain.margin) == pytest.approx(0.5**0.5, rel=1e-3)
    assert checked([[3], [3], [3]], [0, 1, 0]).separable is False


def test_a_single_class() -> None:
    result = checked(CORNERS, [0, 0, 0, 0])
    assert result.separable and result.margin is None
    with pytest.raises(qceptron.InputError, match="nothing to tell apart"):
        qceptron.check(CORNERS, ["on"] * 4)


def test_through_the_origin_only_positive_rows_may_lie_on_the_plane() -> None:
    x = [[0.3, 0.7], [-0.9, -2.1], [1, 0]]
    (found,) = checked(x, [1, 1, 0], bias=False).separations
    assert (found.separable, found.margin, found.mistake_bound) == (True, 0, None)
    assert checked(x, [0, 0, 1], bias=False).separable is False
    assert checked(CORNERS, [0, 0, 0, 1], bias=False).separable is False
    assert checked(CORNERS, [1, 1, 1, 1], bias=False).separable


def test_three_bands_are_separable_jointly_but_not_the_middle_one_alone() -> None:
    result = checked([[0], [1], [2], [3], [4], [5]], [0, 0, 1, 1, 2, 2])
    assert result.separable
    assert [one.separable for one in result.against_the_rest] == [True, False, True]


def test_classes_that_are_separable_in_pairs_but_not_jointly() -> None:
    spoke = np.array([0.3 + 1j, 0.3 - 9j]) + 1
    points = np.concatenate([(spoke + 0.9j) * np.exp(2j * np.pi * turn / 3) for turn in range(3)])
    x, y = np.c_[points.real, points.imag].round(3), np.repeat([0, 1, 2], 2)
    assert all(checked(x[y != out], y[y != out]).separable for out in range(3))
    assert checked(x, y).separable is False


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("classes", [2, 3])
def test_lying_solvers_change_no_verdict(
    bias: bool, classes: int, monkeypatch: pytest.MonkeyPatch
) -> None:
    random = np.random.default_rng(classes)
    cases = [(random.integers(-2, 3, (6, 3)) / 10, np.arange(6) % classes) for _ in range(15)]
    honest = [checked(x, y, bias=bias).separable for x, y in cases]
    assert set(honest) == {True, False}

    def lies(system: Any, strict: Any) -> Iterator[Proposal]:
        return (Proposal(weights, np.arange(3)) for weights in (None, np.ones(system.unknowns)))

    monkeypatch.setattr(proof, "proposals", lies)
    assert [checked(x, y, bias=bias).separable for x, y in cases] == honest
    monkeypatch.setattr(simplex, "_MOST_WORK", 0)
    assert qceptron.check(CORNERS, [0, 1, 1, 0]).separable is None


@pytest.mark.parametrize("rows", [130, 400])
def test_many_columns(rows: int) -> None:
    random = np.random.default_rng(0)
    result = checked(random.integers(0, 99, (rows, 105)), random.integers(0, 2, rows))
    assert result.separable == (rows < 2 * 105)


def test_the_mistake_bound_counts_the_bias_input() -> None:
    # The shortest separator of (1, 100) and (1, 110) is (-21, 0.2). A free bias would give 484.
    (found,) = checked([[100], [110]], [0, 1], scale=False).separations
    assert found.mistake_bound == int((1 + 110**2) * (21**2 + 0.2**2))
    run = qceptron.demo([[100], [110]], [0, 1], epochs=20_000).lessons[0].working
    assert run.ending == "converged"
    assert 484 < sum(step.error != 0 for step in run.steps) <= found.mistake_bound


@pytest.mark.parametrize("bits", [4, 12])
def test_rounded_rows_are_those_that_the_core_computes(bits: int) -> None:
    x = np.random.default_rng(0).standard_t(2, (200, 3)).round(2)
    trained = qceptron.train(x, x[:, 0] > 0, input_bits=bits, holdout=0, epochs=1)
    model, data = trained.model, trained.plan.train
    start = model.spans["inputs"][0] + 1
    for row, expected in zip(rows_of(model, data), rounded_inputs(model, data), strict=True):
        model.predict(row[:3].tolist())
        assert words_of(model)[start : start + 3].tolist() == expected.tolist()


def test_each_yes_or_no_target_gets_its_own_answer() -> None:
    result = qceptron.check(CORNERS, [[0, 0], [0, 1], [0, 1], [1, 0]])
    assert [one.separable for one in result.separations] == [True, False]
    assert result.separable is False and result.to_json()["name"] == "y2"


def test_the_least_lead_is_exact_where_floats_rank_the_rows_wrongly() -> None:
    x = np.array([[0.1, 0.2], [0.3, 1e-18], [5, 5]])
    assert x[0].sum() > x[1].sum()
    system = Inequalities.two_sides(Points(x, bias=True), np.arange(3), np.arange(0))
    assert system.least_lead([Fraction(0), Fraction(1), Fraction(1)]) == Fraction("0.3")
    assert system.least_lead([Fraction("-0.3"), Fraction(1), Fraction(1)]) is None
