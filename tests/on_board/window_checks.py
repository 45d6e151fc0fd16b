"""Windows and delay lines. What a check returns must be the same on every interpreter."""

import struct
from array import array

from core_checks import count_safe_fuzzed
from streams import LIMIT, Random, raises, signals

from qceptron_core import Perceptron
from qceptron_core.delay_line import DelayLine
from qceptron_core.window import Window


def _samples(window, readings):
    return [list(window.features) for reading in readings if window.push(reading)]


def _model_with(window):
    model = Perceptron(len(window.names))
    model.window = window
    return model


def check_window_features():
    window = Window(("x", "y"), 4, hop=2)
    ends = [window.push([value, -7]) for value in (9, 9, 0, 10, 2, 4)]
    assert ends == [False, False, False, True, False, True]
    assert list(window.features) == [4, 3, 10, 7, -7, 0, 0, 0] and window.names[2] == "x_range"
    window.reset()
    assert [window.push([LIMIT, 0]) for _ in range(4)] == [False] * 3 + [True]
    assert window.features[0] == window.limit and window.clipped == 4


def check_band_energies_from_quiet_to_full_scale():
    random, found = Random(5), []
    for length, bands in ((3, 1), (16, 8), (100, 7), (256, 16)):
        window = Window(4, length, length // 2, bands)
        for size in (0, 1, 30000, window.limit):
            found += _samples(window, signals(random, length, size))
    assert len(found) > 25
    return found


def check_a_tone_lands_in_its_band_with_its_power():
    window = Window(1, 64, bands=8)
    assert window.names[4] == "axis1_band1"
    for size in (1, 1024):
        # At 16 of 64, the taper puts a sixth of its power of size^2 / 2 in the next band.
        [features] = _samples(window, [[500 + size * (0, 1, 0, -1)[at & 3]] for at in range(64)])
        level = 256 * (11 + 20 * (size > 1))
        assert features[7:9] == [level - 67, level - 662]
        assert max(features[4:7] + features[9:]) <= max(0, level - 26 * 256)


def check_shape_and_slices_from_quiet_to_full_scale():
    random, found = Random(6), []
    for length, slices in ((8, 1), (37, 2), (300, 4)):
        window = Window(4, length, length, 2, slices, (1, 2, 3, 4, 999))
        for size in (0, 1, 30000, window.limit):
            found += _samples(window, signals(random, length, size))
    assert len(found) >= 12 and window.names[-1] == "axis4_comb999"
    return found


def check_a_movement_gives_one_event():
    window = Window(1, 12, level=5, timing=(1, 2, 3))
    # A step, a short movement, and one that outlasts the window.
    stream = [0] * 3 + [9] * 6 + [0, 20] + [21] * 5 + [0, 30] * 20 + [30] * 5
    events = [(at, window.features[0]) for at, value in enumerate(stream) if window.push([value])]
    assert events == [(13, 12), (26, 14)]
    window.push([0])
    window.push([30])
    window.reset()
    assert not _samples(window, [[99]] * 9)
    for wrong in (
        {"level": -1},
        {"level": [1, 2]},
        {"level": 1, "timing": (6, 1, 6)},
        {"slices": 2},
    ):
        raises(ValueError, lambda more=wrong: Window(1, 12, **more))
    raises(ValueError, lambda: Window(1, 7, shape=True))


def check_any_kind_of_whole_reading_is_taken_and_nothing_else():
    window = Window(2, 3)
    assert not window.push(array("H", (65535, 1))) and not window.push((-(1 << 40), True))
    for wrong in ([], [1], [1, 2, 3], [1, 0.5], [None, 1], 7):
        raises((ValueError, TypeError), window.push, wrong)
    assert "axis1, axis2" in raises(ValueError, window.push_real, [1.0])
    assert "finite" in raises(ValueError, window.push_real, [1.0, float("nan")])
    assert window.push(memoryview(array("b", (0, 1))))
    assert window.features[2] == 65535 + window.limit and window.features[4] == window.clipped == 1
    for wrong in ((0, 8), (1, 1), (1, 4097), (1, 8, 0), (1, 8, 1, 5), (1, 8, 1, -1), (1, 2, 1, 1)):
        raises(ValueError, Window, *wrong)


def check_scaling_brings_wide_readings_within_the_limit():
    window = Window(1, 4096, bands=0)
    window.set_scaling(0, 8000000, 3)
    [features] = _samples(window, [[8000000 + 400000 * (at & 1)] for at in range(4096)])
    assert features == [25000, 25000, 50000, 50000] and not window.clipped
    assert window.scaling_of(0) == (8000000, 3)
    for wrong in ((1, 0, 0), (0, LIMIT, 0), (0, 0, 13), (0, 0, -1)):
        raises(ValueError, window.set_scaling, *wrong)


def check_a_delay_line():
    line = DelayLine(("a", "b"), 3)
    assert line.names[:3] == ("a_lag0", "b_lag0", "a_lag1")
    assert _samples(line, [[n, -n] for n in range(4)]) == [
        [2, -2, 1, -1, 0, 0],
        [3, -3, 2, -2, 1, -1],
    ]
    for wrong in ([1], [1, 0.5]):
        raises((ValueError, TypeError), line.push, wrong)
    assert _samples(line, [[1 << 40, 0]]) == [[LIMIT, 0, 3, -3, 2, -2]] and line.clipped == 1
    line.reset()
    assert _samples(line, [[7, 7]] * 3) == [[7] * 6]
    assert _samples(DelayLine(1, 1), [[4], [5]]) == [[4], [5]]


def check_a_model_keeps_its_window():
    assert Perceptron.from_bytes(Perceptron(4).to_bytes()).window is None
    window, files = Window(("x", "\u00b5"), 5, 2, bands=2), []
    window.set_scaling(1, -70, 1)
    wand = Window(2, 9, 9, 2, 2, (7, 500), (1, 2), (1, 2, 3))
    for made in (window, DelayLine(2, 3), wand):
        made.units = struct.pack("<2d", 0.25, 1)
        files.append(_model_with(made).to_bytes())
        model = Perceptron.from_bytes(files[-1])
        assert model.to_bytes() == files[-1] and model.window.names == made.names
        for step in range(9):
            assert model.window.push_real([step * step / 4, -step]) == made.push([step**2, -step])
        assert list(model.window.features) == list(made.features)
    model.window = Window(1, 8)
    assert "window" in raises(ValueError, model.to_bytes)
    return [list(file) for file in files], count_safe_fuzzed(files, 150)
