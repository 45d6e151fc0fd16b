from fractions import Fraction
from typing import Any

import numpy as np
import pytest

import qceptron

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]
TENTH = Fraction(1, 10)


@pytest.mark.parametrize("device", ["sim", "micropython"])
def test_the_built_in_lessons(request: pytest.FixtureRequest, device: str) -> None:
    if device == "micropython":
        request.getfixturevalue("micropython")
    result = qceptron.demo(device=device)
    one_step, both, either = result.lessons
    assert result.passed
    assert one_step.working.steps[0].net == Fraction("-0.12")
    assert one_step.on_device.weights == pytest.approx((0.18, -0.35))

    assert (both.working.ending, both.working.epochs) == ("converged", 5)
    assert both.working.steps[-1].weights == (TENTH, TENTH)
    assert both.on_device.weights == (0.1, 0.1) and both.on_device.departure is None
    assert both.working.steps[7].is_tie and both.float_departure == 8

    assert either.working.ending == "cycles"
    assert either.separation and [one.row for one in either.separation.witnesses] == [1, 2, 3, 4]
    assert either.hidden and either.hidden.score and either.hidden.score.value == 1


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rate": 0.1, "init": (-0.25, 0.3, 0.05)},
        {"rate": 0.2, "offset": -0.3},
        {"rate": 0.5, "bias": False, "zero_is_mistake": True},
    ],
)
def test_the_device_meets_a_table_of_tenths_exactly(options: dict[str, Any]) -> None:
    x = np.random.default_rng(0).integers(-9, 10, (12, 2)) / 10
    (lesson,) = qceptron.demo(x, x[:, 0] > 2 * x[:, 1], **options).lessons
    assert sum(step.error != 0 for step in lesson.working.steps) > 1
    assert (lesson.on_device.departure, lesson.on_device.largest_difference) == (None, 0)


def test_a_departure_of_the_device_is_reported() -> None:
    (lesson,) = qceptron.demo([[1], [-1e-7]], [1, 0], init=[1], bias=False).lessons
    assert lesson.working.ending == "converged" and lesson.on_device.departure == 2


def test_too_few_epochs_are_told_from_an_impossible_table() -> None:
    (lesson,) = qceptron.demo(CORNERS, [0, 0, 0, 1], epochs=2).lessons
    assert lesson.working.ending == "unfinished" and lesson.hidden is None
    assert lesson.separation and lesson.separation.separable


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["a", "b", "c", "a"], {}, "two classes"),
        ([0, 0, 0, 1], {"init": [1]}, "needs 2"),
        ([0, 0, 0, 1], {"init": [1, 1], "rate": 1e-9}, "nearer in size"),
        ([0, 0, 0, 1], {"hidden": 3}, "--hidden"),
        ([0, 0, 0, 1], {"epochs": 10**6}, "at most"),
    ],
)
def test_what_demo_refuses(y: Any, options: dict[str, Any], message: str) -> None:
    with pytest.raises(qceptron.InputError, match=message):
        qceptron.demo(CORNERS, y, **options)
