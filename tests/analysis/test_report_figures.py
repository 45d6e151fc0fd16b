"""What a page says of a result is what the JSON says, with nothing that matters left out."""

import re

import numpy as np
import pytest

import qceptron

pytestmark = pytest.mark.usefixtures("undrawn")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 3))
NOISE = RANDOM.normal(size=120)
VALUES = X @ [1, -2, 0.5] + 0.1 * NOISE


def test_a_poor_model_gets_no_plain_pass(show):
    page = show(qceptron.compare(X, VALUES, epochs=2))
    assert page.inner_text("header.good h1").startswith("Pass")
    diverged = qceptron.compare(X, VALUES, epochs=2, rate=3)
    assert diverged.passed
    headline = show(diverged).inner_text("header.doubtful h1")
    assert re.match("The device's .* agree .*, but training diverged", headline)
    useless = qceptron.sweep(X, NOISE, input_bits=8, weight_bits=30, epochs=2, tolerance=0.5)
    assert "but the model is no better than" in show(useless).inner_text("header.doubtful h1")
