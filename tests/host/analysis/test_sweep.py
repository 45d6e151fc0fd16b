from typing import Any

import numpy as np
import pytest

import qceptron
from qceptron.analysis import sweeping
from qceptron.report.wording import sweep_verdict

X = np.random.default_rng(0).normal(size=(200, 3))
VALUES = X @ [1, -2, 0.5]
GRID: dict[str, Any] = {"input_bits": (3, 8), "weight_bits": (4, 16), "epochs": 3, "seed": 5}


@pytest.mark.parametrize("y", [VALUES, VALUES > 0], ids=["regress", "classify"])
def test_every_format_is_what_train_and_compare_give(y: Any) -> None:
    result = qceptron.sweep(X, y, **GRID)
    assert len(result.trials) == 4
    for trial in result.trials:
        options = dict(GRID)
        options.update(input_bits=trial.input_bits, weight_bits=trial.weight_bits)
        trained = qceptron.train(X, y, **options)
        assert trial.score == trained.score.value
        assert (trial.clipped, trial.saturated) == (trained.model.clipped, trained.model.saturated)
    assert 0 < trial.lost_updates == qceptron.compare(X, y, **options).lost_updates
    default = qceptron.compare(X, y, epochs=3, seed=5).cost
    assert default and result.float_score == default.float_score


def test_the_tolerance_decides_the_narrowest() -> None:
    tight, loose = (qceptron.sweep(X, VALUES, tolerance=t, **GRID) for t in (0.002, 0.3))
    assert tight.options == "--input-bits 8 --weight-bits 16"
    assert loose.narrowest and loose.narrowest.input_bits == 3
    none = qceptron.sweep(X, VALUES, input_bits=3, weight_bits=4, epochs=2)
    assert none.narrowest is None and none.to_json()["options"] is None


def test_a_format_that_is_unsure_too_often_is_not_enough() -> None:
    result = qceptron.sweep(X, VALUES > 0, **GRID | {"weight_bits": (6, 16)}, reject=3)
    exact, shortest, best = result.float_score, result.trials[0], result.narrowest
    assert exact.coverage and shortest.coverage and best and best.coverage
    assert shortest.score == exact.value and shortest.coverage < exact.coverage - 0.05
    assert not shortest.within_tolerance and best.coverage >= exact.coverage - 0.01


def test_the_verdict_names_what_no_format_keeps() -> None:
    short = GRID | {"input_bits": 3, "weight_bits": 6}
    unsure = qceptron.sweep(X, VALUES > 0, **short, reject=3)
    assert unsure.trials[0].score == unsure.float_score.value
    assert sweep_verdict(unsure).startswith("No format tried keeps coverage as well as accuracy")
    wrong = qceptron.sweep(X, VALUES > 0, **short | {"input_bits": 2})
    assert sweep_verdict(wrong).startswith("No format tried keeps accuracy within")


def test_shortened_training_is_passed_on_to_train() -> None:
    x = np.random.default_rng(1).normal(size=(200, 150))
    result = qceptron.sweep(x, x[:, 0] > 0, input_bits=8, weight_bits=16, tolerance=0.5)
    assert result.narrowest and "--epochs" in result.options
    keywords: dict[str, Any] = result.keywords
    assert qceptron.train(x, x[:, 0] > 0, **keywords).score.value == result.narrowest.score


def test_a_format_that_cannot_be_built_does_not_stop_the_others() -> None:
    result = qceptron.sweep(
        X * 20, VALUES > 0, scale=False, input_bits=(3, 12), weight_bits=30, epochs=2
    )
    assert [trial.refusal is None for trial in result.trials] == [False, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": float("nan")}, "--tolerance"),
        ({"input_bits": (8, 17)}, "--input-bits"),
        ({"weight_frac": 3}, "--weight-frac"),
    ],
)
def test_bad_options(options: dict[str, Any], message: str) -> None:
    with pytest.raises(qceptron.InputError, match=message):
        qceptron.sweep(X, VALUES, **options)


def test_a_slow_model_gets_a_coarser_grid(monkeypatch: pytest.MonkeyPatch) -> None:
    assert len(qceptron.sweep(X, VALUES, epochs=1).trials) == 25
    monkeypatch.setattr(sweeping, "_WORDS_A_FORMAT", 100)
    result = qceptron.sweep(X, VALUES, input_bits=(4, 5), epochs=1)
    assert len(result.trials) == 2 * 3 and "fewer word lengths" in result.plan.notes[-1]
