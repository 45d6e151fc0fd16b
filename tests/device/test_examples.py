"""Each example as it stands, on each board. test_walkthroughs.py shows that they learn."""

import re
import subprocess

import pytest

import qceptron_core
from qceptron.translate import bundle
from qceptron_core.window import Window
from support.commands import ROOT
from support.interpreters import unix_target
from support.simulated_board import ESP32, ESP32_C3, PICO_2, PICO_W, set_scene, simulate

# Ends the example's loop at its hundredth pause.
RUN = """
import sys, time
class Time:
    pauses = 0
    def __getattr__(self, name):
        return getattr(time, name)
    def sleep_ms(self, _):
        self.pauses += 1
        if self.pauses == 100:
            sys.exit()
sys.modules["time"] = Time()
import {}
"""
LEVELS, GAS = {"levels": [9000, 50_000, 300]}, {"ppm": 400}
# The scene, the stored model, and a line that is printed.
EXAMPLES = {
    "learn_from_adc": (LEVELS, (2,), r"led 1"),
    "predict_only": (LEVELS, (2,), r"\d clipped: \d+"),
    "gestures/log": (LEVELS, None, r"x:[89]\d{3} y:(49|50)\d{3} z:\d+"),
    "gestures/main": (LEVELS, (12, 3), r"again|learned gesture\d"),
    "gestures/mpu6050": ({}, None, r""),
    "gestures/log_burst": (LEVELS, None, r"x:[89]\d{3}"),
    "gestures/watch": (LEVELS, (4, 3), r"0"),
    "gas/log": (GAS, None, r"adc:17\d{3}"),
    "gas/main": (GAS, (1, 1, "lms"), r"\d+ ppm, \d+ clipped"),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lib")
    bundle.write_bundle(folder, unix_target())
    return folder


@pytest.fixture
def run(micropython, library, tmp_path):
    def run(example, board):
        scene, shape, _ = EXAMPLES[example]
        simulate(board, tmp_path)
        set_scene(tmp_path, **scene | {"pressed": [13, 15, 19, 21]})
        if shape:
            model = qceptron_core.Perceptron(*shape)
            if example.startswith("gestures"):
                model.window = Window(shape[0] // 4, 8)
            (tmp_path / "model.qcp").write_bytes(model.to_bytes())
        path = ROOT / "device/examples" / example
        return subprocess.run(
            [micropython, "-c", RUN.format(path.name)],
            cwd=tmp_path,
            env={"MICROPYPATH": f":{path.parent}:{library}"},
            capture_output=True,
            text=True,
            timeout=60,
        )

    return run


@pytest.mark.parametrize("board", [PICO_W, PICO_2, ESP32])
@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_runs_unchanged(run, example, board):
    done = run(example, board)
    assert done.returncode == 0, done.stdout
    assert re.fullmatch(EXAMPLES[example][2], ["", *done.stdout.splitlines()][-1])


@pytest.mark.parametrize("example", EXAMPLES)
def test_another_chip_is_refused_before_any_pin_is_touched(run, example):
    assert "no pins for ESP32C3: add yours to PINS" in run(example, ESP32_C3).stdout
