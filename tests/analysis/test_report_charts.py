"""What the charts and tables show, on screen and in print."""

import numpy as np
import pytest

import qceptron
from qceptron.report.ticks import ticks

pytestmark = pytest.mark.usefixtures("undrawn")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 3))
VALUES = X @ [1, -2, 0.5] + 0.1 * RANDOM.normal(size=120)


@pytest.mark.parametrize("centre", [0, -0.3, 101_325, 1.7e9])
@pytest.mark.parametrize("reach", [0.004, 0.35, 2.2, 3.1, 6e5])
def test_ticks_read_true_and_are_evenly_spaced(centre, reach):
    labels = ticks(centre - reach, centre + reach)
    read = [float(text) for text in labels.values()]
    assert len(read) >= 2 and read == pytest.approx([*labels], abs=reach / 1000, rel=0)
    assert np.diff(read) == pytest.approx(read[1] - read[0], rel=1e-3)
    assert len("".join(labels.values())) <= 45


def test_residuals_near_one_atmosphere_have_true_ticks(undrawn, tmp_path):
    qceptron.check(X, 101_325 + VALUES / 5, report=tmp_path / "report.html")
    axes = undrawn["Residuals of y"]
    read = [float(label.get_text()) for label in axes.get_xticklabels()]
    assert read == axes.get_xticks().tolist() and len(set(np.diff(read))) == 1
