from pathlib import Path

import pytest

from qceptron.reference import rules
from qceptron_core import Perceptron, configure, layout
from qceptron_core import step as core_step
from qceptron_core.rules import schedule
from qceptron_device import commands
from support.commands import ROOM
from support.lines import HostedBoard, Line


def faulty_core(monkeypatch, fault):
    """Gives the device alone a core that calls `fault` after each step."""

    class Faulty(Perceptron):
        def learn(self, x, y):
            super().learn(x, y)
            fault(self)

    monkeypatch.setattr(commands, "Perceptron", Faulty)


@pytest.mark.parametrize(("step", "bit"), [(1, 0), (137, 0), (137, 28), (2200, 11), (2400, 3)])
def test_one_wrong_bit_is_caught_at_its_step_and_weight(cli, monkeypatch, step, bit):
    def flip(model):
        if model.steps == step:
            model.span("weights")[3] ^= 1 << bit

    faulty_core(monkeypatch, flip)
    with Line(HostedBoard()) as line:
        done = cli(
            "compare",
            ROOM,
            f"--device {line.url} --epochs 6 --holdout 0 --no-shuffle --json -o m.qcp",
        )
    found = done.json["first_mismatch"]
    assert done.status == 1 and not done.json["identical"] and not Path("m.qcp").exists()
    assert (found["step"], found["row"]) == (step, (step - 1) % 400 + 2)
    assert (found["repeats"], found["output"], found["weight"]) == (True, 0, 2)
    assert found["name"] == "light -> room" and found["device"] ^ found["host"] == 1 << bit


def test_a_mismatch_that_does_not_repeat_still_fails(cli, monkeypatch):
    flips = [1]

    def flip_once(model):
        if model.steps == 50 and flips:
            model.span("weights")[0] ^= flips.pop()

    faulty_core(monkeypatch, flip_once)
    with Line(HostedBoard()) as line:
        done = cli("compare", ROOM, f"--device {line.url} --epochs 1")
    assert done.status == 1 and "at step 50" in done.out and "not when that is replayed" in done.out


def test_a_wrong_prediction_is_caught(cli, monkeypatch):
    class Faulty(Perceptron):
        def predict(self, x):
            return 1 - super().predict(x)

    monkeypatch.setattr(commands, "Perceptron", Faulty)
    with Line(HostedBoard()) as line:
        done = cli("compare", ROOM, f"--device {line.url} --epochs 1 --json")
    assert done.status == 1 and done.json["first_mismatch"]["what"] == "answer"


def rewrite(monkeypatch, module, function, right, wrong):
    """Changes the core on both sides: the hosted board shares this process."""
    source = Path(module.__file__).read_text()
    assert source.count(right) == 1
    changed = {}
    exec(source.replace(right, wrong), changed)
    monkeypatch.setattr(module, function, changed[function])


SHARED_FAULTS = {
    "flipped sign": (core_step, "update", "term] + gain *", "term] - gain *"),
    "rate off by 1/16": (core_step, "update", "* header[RATE] +", "* (header[RATE] * 17 >> 4) +"),
    "rate set off by 1/16": (configure, "set_rate", "int(gain + 0.5)", "int(gain * 15 / 16)"),
    "one skipped update": (
        core_step,
        "update",
        "if gain:",
        f"if gain and layer.header[{layout.PHASE}]:",
    ),
    "skipped bias": (core_step, "update", "term] = weight", "term] = weight * (term > 0)"),
    "truncating scaler": (core_step, "scale", "+ SHIFT]) + 1) >> 1", "+ SHIFT])) >> 1"),
    "wrong scale": (
        configure,
        "set_scaling",
        "multiplier, shift - 1",
        "multiplier * 15 // 16, shift - 1",
    ),
}


@pytest.mark.parametrize("options", ["--rule perceptron", "", "--target co2", "--hidden 4"])
@pytest.mark.parametrize("fault", SHARED_FAULTS)
def test_a_core_that_is_wrong_on_both_sides_is_unexplained(cli, monkeypatch, fault, options):
    rewrite(monkeypatch, *SHARED_FAULTS[fault])
    with Line(HostedBoard()) as line:
        done = cli(
            "compare", ROOM, f"--device {line.url} --epochs 3 --interval 60 --json {options}"
        )
    assert done.status == 1 and done.json["identical"] and done.json["updates"]["unexplained"] > 0


def test_a_schedule_that_never_halves_is_unexplained(cli, monkeypatch):
    def end_period(header):
        header[layout.PHASE] = 0

    monkeypatch.setattr(schedule, "end_period", end_period)
    with Line(HostedBoard()) as line:
        done = cli("compare", ROOM, f"--device {line.url} --epochs 1 --json")
    assert done.status == 1 and "schedule" in done.json["first_unexplained"]["cause"]


def test_the_reference_refuses_a_rule_that_it_has_no_equations_for(cli, monkeypatch):
    monkeypatch.delitem(rules.RULES, "margin")
    assert cli("train", ROOM, "--rule margin --epochs 1 -o margin.qcp").status == 0
    for options in ("--rule margin", "--model margin.qcp"):
        done = cli("compare", ROOM, "--epochs 1", options)
        assert done.status == 2 and "no equations for the margin rule" in done.err
