import numpy as np
import pandas as pd
import pytest

from qceptron.data.load import load, load_like
from qceptron.data.selection import Selection

ROWS = [f"{n * 7 % 11}.5,{n * 5 % 13}.5" for n in range(12)]


def breaks(data):
    """The rows that do not follow on from the one before."""
    assert np.all(np.diff(data.beats) > 0)
    return (np.flatnonzero(np.diff(data.beats) > 1) + 1).tolist()


def log(between, end="\n"):
    return end.join(["x,y", *ROWS[:5], *between, *ROWS[5:], ""])


@pytest.mark.parametrize("end", ["\n", "\n\n", "\r\r\n"])
@pytest.mark.parametrize(
    "line",
    ["3.5", "3.5,", ",", "", "NA,1", "7,-1", "x,y", "MPY: soft reboot", "rst:0x1 (POWERON_RESET)"],
)
def test_a_lost_reading_breaks_the_stream(write, line, end):
    assert breaks(load(write(log([line], end)), Selection(missing=((None, -1),)))) == [5]


@pytest.mark.parametrize("end", ["\n", "\n\n", "\r\r\n"])
@pytest.mark.parametrize("lines", [[], ["# reset the stopwatch"], ["I (130) wifi: connected"]])
def test_spacing_comments_and_messages_do_not(write, lines, end):
    assert breaks(load(write(log(lines, end)))) == []


def test_a_reading_may_span_lines(write):
    assert breaks(load(write('x,y,notes\n1,2.5,a\n3,1.5,"b\n\nc"\n2,7.5,d\n'))) == []


def test_a_blank_in_a_single_column_is_a_lost_reading(write):
    schema = load(write("x,y\n1,2.5\n3,1.5\n")).schema
    assert breaks(load_like(write('x\n4\n1\n\n7\n3\n""\n9\n'), schema)) == [2, 4]


def test_recordings_and_groups_both_break_it(write):
    path = write("who,recording,x,y\na,1,4,.5\na,1,2,.7\na,2,7,.1\nb,2,1,.3\nb,2,5,.9\n")
    assert breaks(load(path)) == [2]
    assert breaks(load(path, Selection(group="who"))) == [2, 3]


def test_arrays_and_parts_have_beats():
    frame = pd.DataFrame({"x": [4, 1, None, 7, 3], "y": [0.5, 0.1, 0.2, 0.9, 0.4]})
    data = load(frame)
    assert breaks(data) == breaks(load((frame[["x"]].to_numpy(), frame["y"]))) == [2]
    assert data.take(np.array([3])).joined(data.take(np.array([0]))).beats.tolist() == [4, 0]


@pytest.mark.parametrize("name", ["timestamp", "q"])
def test_a_jump_of_the_clock_breaks_raw_readings_but_jitter_and_bursts_do_not(name):
    random, rows = np.random.default_rng(0), np.arange(640)
    x, y = random.normal(size=(2, 640))

    def found(times):
        frame, selection = pd.DataFrame({name: times, "x": x, "y": y}), Selection(raw=True)
        data = load(frame, selection)
        assert breaks(load_like(frame, data.schema, selection)) == breaks(data)
        return breaks(data)

    assert found(10 * rows + 60_000 * (rows // 250)) == [250, 500]
    assert found(np.cumsum(random.exponential(10, 640))) == []
    assert found(rows // 32 * 320 + rows / 100) == []
