"""numpy's integers overflow where Python's grow, so the core must turn them into Python's."""

import numpy as np
import pytest

import qceptron
from qceptron_core import Perceptron, configure
from qceptron_core.window import Window
from support.samples import blobs


@pytest.mark.parametrize("kind", [np.int16, np.int32, np.int64, np.uint8])
def test_they_build_the_same_model_and_window(kind):
    def made(number):
        model = Perceptron(
            number(4),
            number(3),
            hidden=number(2),
            seed=number(200),
            interval=number(9),
            halvings=number(2),
        )
        configure.set_scaling(model, *map(number, (1, 200, 100, 25)))
        model.teach([number(250)] * 4, number(2))
        window = Window(number(2), number(3), number(1))
        for value in (250, 0, 200):
            window.push([number(value)] * 2)
        return model.to_bytes(), list(window.features)

    assert made(kind) == made(int)


def test_they_serve_as_options():
    runs = [
        qceptron.train(*blobs(), epochs=number(2), hidden=number(3), seed=number(7))
        for number in (int, np.int64)
    ]
    assert runs[0].model.to_bytes() == runs[1].model.to_bytes()
    assert type(runs[1].to_json()["steps"]) is int


@pytest.mark.parametrize("wrong", [2.5, "3"])
def test_anything_else_is_refused_as_not_whole(wrong):
    with pytest.raises(ValueError, match=r"outputs is .* must be a whole number"):
        Perceptron(4, wrong)
