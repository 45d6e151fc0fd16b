"""The estimates of a model's size, beside the compilers' own figures."""

import pytest

import c_size
import qceptron
from qceptron.exporting.teachable import teachable
from qceptron.model import footprint
from qceptron_core import Perceptron


@pytest.mark.parametrize("name", c_size.MODELS)
def test_c_is_within_a_tenth(chips, tmp_path, name):
    model = c_size.made(*c_size.MODELS[name])
    size = footprint.c_size(model)
    flags = ["-DWITH_ALARM"] * (len(model.classes) in (1, 4))
    for chip, (flash, ram) in zip(
        size.flash, c_size.measured(model, tmp_path, *flags), strict=True
    ):
        estimate = size.flash[chip] + (size.alarm_flash[chip] if flags else 0)
        assert estimate == pytest.approx(flash, rel=0.1) and 0 <= ram - size.ram <= 4


@pytest.mark.parametrize("name", ["a thermistor's curve", "9 inputs, 4 classes"])
def test_lessons_trims_and_the_agent_are_counted(chips, tmp_path, name):
    model = c_size.made(*c_size.MODELS[name])
    size = footprint.c_size(teachable(model), teach=True, agent=True)
    flash, ram = zip(*c_size.measured(model, tmp_path, teach=True, agent=True), strict=True)
    assert tuple(size.flash.values()) == pytest.approx(flash, rel=0.1)
    assert ram[0] == pytest.approx(size.ram, abs=4)


def test_the_commands_name_the_chips_that_fit(cli):
    qceptron.save_model(Perceptron(3), "small.qcp")
    qceptron.save_model(Perceptron(400, 64), "large.qcp")
    small, large = (cli(f"show {name}.qcp --json").json["size"] for name in ("small", "large"))
    assert {"Uno", "ATtiny85"} < set(small["c"]["fits"]) and "ESP32" in small["micropython"]["fits"]
    assert large["c"]["fits"] == ["RP2040", "ESP32"]
    assert "ESP32" not in large["micropython"]["fits"]
    assert "fits: RP2040, ESP32\n" in cli("export large.qcp -o large.h").out


def test_a_chip_that_cannot_save_or_hold_the_model_is_named(cli):
    def said(model, chip):
        qceptron.save_model(model, "m.qcp")
        return cli("export m.qcp -o m.h --teach --agent --chip", chip).err

    assert not said(Perceptron(3, 3), "uno")
    assert "too big for the learner sketch" in said(Perceptron(6, 3), "uno")
    assert "does not fit the ATtiny85" in said(Perceptron(1, rule="lms"), "attiny85")
