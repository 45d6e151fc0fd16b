import numpy as np
import pytest

import qceptron
from qceptron.model.framing import Framing
from qceptron_core import Perceptron
from qceptron_core import window as windows
from qceptron_core.signals import trigger
from qceptron_device import commands, protocol
from support.lines import Cable, HostedBoard, Line
from support.movements import NAMES, recordings
from support.samples import tones

VALUES, LABELS = tones(each=400)


@pytest.fixture
def compare():
    with Line(HostedBoard()) as line:
        yield lambda **options: qceptron.compare(
            VALUES, LABELS, device=line.url, **{"window": 32, "epochs": 1} | options
        )


def spoil_device(monkeypatch, spoil):
    class Faulty(Perceptron):
        @classmethod
        def from_bytes(cls, data, kernel=None):
            model = super().from_bytes(data, kernel)
            spoil(model.window)
            return model

    monkeypatch.setattr(commands, "Perceptron", Faulty)


@pytest.mark.parametrize(
    "options", [{"window": 50, "hop": 77}, {"window": 64, "teach": True}, {"lags": 5}]
)
def test_raw_readings_pass_on_real_micropython(micropython, options):
    targets = np.roll(VALUES[:, 0], 2) / 7 if "lags" in options else LABELS
    result = qceptron.compare(VALUES / 8, targets, device="micropython", epochs=1, **options)
    checked = result.to_json()["samples"]
    assert result.passed and checked["checked"] == len(result.plan.train) + len(result.plan.test)
    assert checked["readings"] > 700


def test_a_saved_window_is_checked_and_used_by_predict(compare):
    model = compare(window=40, hop=9, bands=3).model
    assert compare(model=model, window=None).windows.checked == 3 * (29 + 7)
    there = qceptron.predict(model, VALUES, device="sim")
    assert there.passed and there.predictions == qceptron.predict(model, VALUES).predictions


class Interrupting(Cable):
    """Sends a Ctrl-C in place of every sixth burst of raw readings."""

    bursts = 0

    def to_board(self, data):
        is_push = data[:1] == b"#" and data[2:3] == bytes([128 + protocol.PUSH])
        self.bursts += is_push
        return b"\x03" if is_push and self.bursts % 6 == 0 else data


@pytest.mark.paced
def test_the_stream_goes_on_after_a_lost_session(board):
    board.cable = Interrupting()
    result = qceptron.compare(VALUES, LABELS, device=board.url, window=32, bands=0, epochs=1)
    assert result.passed and result.recoveries and result.windows.checked == 3 * (17 + 5)


def test_one_wrong_feature_on_the_device_is_named(compare, monkeypatch):
    def spoil(window):
        right = window.push
        window.push = lambda reading: right(reading) and not window.features.__setitem__(27, -1)

    spoil_device(monkeypatch, spoil)
    result = compare()
    found = result.first_mismatch
    assert not result.passed and (found.step, found.row) == (1, 32)
    assert (found.difference.name, found.difference.device) == ("x2_band4", -1)


def test_a_wrong_hop_or_reset_on_the_device_fails(compare, monkeypatch):
    spoil_device(monkeypatch, lambda window: setattr(window, "hop", 15))
    assert "pushes to a window's end is 15 there, 16 here" in compare().failures[0]
    spoil_device(monkeypatch, lambda window: setattr(window, "reset", lambda: None))
    assert compare().first_mismatch.step == 18


def test_a_push_that_raises_is_named(compare, monkeypatch):
    spoil_device(
        monkeypatch,
        lambda window: setattr(
            window, "rings", type("Broken", (), {"__setitem__": lambda *_: 1 // 0})()
        ),
    )
    assert "push raised ZeroDivisionError" in compare().failures[0]


def test_a_fault_that_both_sides_share_is_found_by_numpy(compare, monkeypatch):
    right = windows.tables_for

    def wrong(length, count):
        tables = right(length, count)
        tables["sines"][length // 32 * 3] += 300 * (length == 32)  # one sine, by 1%
        return tables

    monkeypatch.setattr(windows, "tables_for", wrong)
    result = compare()
    assert result.identical and not result.passed and result.first_unexplained.stage == "feature"


def test_wrong_readings_on_both_sides_are_found_by_numpy(compare, monkeypatch):
    right = Framing.readings
    monkeypatch.setattr(Framing, "readings", lambda *given: right(*given) + 1)
    assert "x1_mean is further from numpy's" in compare().failures[0]


GESTURES = recordings(6, (*NAMES, "idle"))


@pytest.mark.parametrize("device", ["micropython", "c"])
@pytest.mark.parametrize(
    "options",
    [{"events": True, "bands": 4, "features": "shape"}, {"window": 96, "features": "slices"}],
)
def test_shape_slices_and_events_pass(micropython, device, options):
    result = qceptron.compare(GESTURES, device=device, epochs=1, **options)
    assert result.passed and result.windows.checked == (24 if "window" in options else 18)


@pytest.mark.parametrize(("name", "value"), [("least", 99), ("pause", 3), ("levels", [0] * 3)])
def test_a_wrong_trigger_on_the_device_fails(monkeypatch, name, value):
    spoil_device(monkeypatch, lambda window: setattr(window, name, value))
    with Line(HostedBoard()) as line:
        result = qceptron.compare(GESTURES, device=line.url, events=True, epochs=1)
    assert "pushes to a window's end" in result.failures[0]


@pytest.mark.parametrize(
    ("module", "name", "spoil", "cause"),
    [
        (trigger, "follow", lambda age: max(0, age - 1), "events"),
        (windows, "comb_words", lambda words: [*words[:7], words[7] + 9, words[8]], "_comb"),
    ],
)
def test_a_shared_fault_in_events_or_shape_is_found(monkeypatch, module, name, spoil, cause):
    right = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: spoil(right(*given)))
    with Line(HostedBoard()) as line:
        result = qceptron.compare(GESTURES, device=line.url, events=True, epochs=1)
    assert result.identical and cause in result.first_unexplained.cause
