import numpy as np
import pytest

from qceptron_core import curves
from qceptron_core.rules.exponential import decay

CURVES = {
    "sigmoid": (lambda net: 1 / (1 + np.exp(-net)), 0.000125, 0),
    "tanh": (np.tanh, 0.0002, -16384),
}


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_keeps_its_stated_error(name):
    exact, bound, _ = CURVES[name]
    nets = np.arange(-12 << 15, 12 << 15, 3)
    outputs = np.array([getattr(curves, name)(net, 15) for net in nets.tolist()]) / 16384
    assert bound / 3 < abs(outputs - exact(nets / 2**15)).max() <= bound
    assert (np.diff(outputs) >= 0).all()


@pytest.mark.parametrize("name", CURVES)
def test_an_inverse_keeps_its_stated_error(name):
    exact, _, lowest = CURVES[name]
    outputs = np.arange(lowest, 16385)
    nets = (
        np.array([getattr(curves, f"inverse_{name}")(output) for output in outputs.tolist()]) / 4096
    )
    assert abs(exact(nets) - outputs / 16384).max() <= 0.0003


def test_exp_keeps_its_relative_error():
    distances = np.arange(0, 12 << 16, 3)
    exact = np.exp(-distances / 2**16)
    ours = np.array([decay(distance, 16) for distance in distances.tolist()]) / 2**15
    assert 0.5 < (np.abs(ours - exact) / (2.6e-4 * exact + 1.7e-5)).max() <= 1
