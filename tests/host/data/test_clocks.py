import numpy as np
import pandas as pd
import pytest

from qceptron.data.load import load
from qceptron.data.selection import Selection
from support.recordings import save

ROWS = np.arange(200)
NOISE = np.random.default_rng(0).normal(size=200).round(3)
JITTERED = 10 * ROWS + np.random.default_rng(0).integers(0, 9, 200)


def features(folder, series, **options):
    def text(take):
        return pd.DataFrame({"x": NOISE, "q": series + take % 2 * 9000, "w": -NOISE}).to_csv(
            index=False
        )

    files = save(["a.1.csv", "a.2.csv", "b.1.csv"], text, folder)
    return load(files, Selection(**options)).schema.features


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("series", [ROWS / 100, JITTERED, ROWS // 4])
def test_a_steady_rise_in_each_recording_is_a_clock(tmp_path, series, raw):
    assert features(tmp_path, series, raw=raw) == ("x", "w")
    assert features(tmp_path, series, raw=raw, keep=("q",)) == ("x", "q", "w")


@pytest.mark.parametrize("series", [ROWS % 90 / 2, np.sqrt(ROWS), ROWS // 70, ROWS + 9 * NOISE])
def test_a_sensor_that_rises_is_not(tmp_path, series):
    assert features(tmp_path, series, raw=True) == ("x", "q", "w")


def test_a_clock_may_start_again_with_each_class_but_a_sweep_is_no_clock():
    clock = np.r_[ROWS[100:], ROWS[:100]] / 2
    frame = pd.DataFrame({"x": NOISE, "q": clock, "state": np.repeat(["a", "b"], 100)})
    assert load(frame, Selection(raw=True)).schema.features == ("x",)
    assert load(frame).schema.features == ("x", "q")
