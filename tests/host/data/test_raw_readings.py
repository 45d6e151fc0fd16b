import numpy as np
import pytest

from qceptron.data.load import load
from qceptron.data.selection import Selection


def raw(value, spread=50, **options):
    signal = np.random.default_rng(0).normal(0, spread, 400).round()
    signal[::40] = value
    return load((signal, ["a", "b"] * 200), Selection(raw=True, **options))


@pytest.mark.parametrize("value", [32767, -32768, 5000, 999])
def test_impulses_and_clipping_are_signal(value):
    data = raw(value)
    assert (len(data), data.far, data.codes) == (400, (), ())


@pytest.mark.parametrize("code", [-999, -9999, -999.9])
def test_an_unmistakable_code_is_a_lost_reading(code):
    data = raw(code)
    assert (len(data), data.far, data.codes) == (390, (), (("x1", code),))
    assert np.count_nonzero(np.diff(data.beats) > 1) == 9


def test_a_signal_may_pass_through_a_code():
    assert len(raw(-999, spread=2000)) == 400
    assert len(raw(-999, spread=2000, missing=((None, -999),))) == 390
