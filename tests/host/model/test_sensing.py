"""A model knows its inputs' units and rate, and data that differs stops the run."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qceptron
from qceptron import InputError
from qceptron.data.units import same_unit
from support.interpreters import MICROPYTHONS, run_on
from support.recordings import save

ROWS = np.arange(300)
CLOCKS = {
    "whole milliseconds": lambda hz: {"timestamp": np.rint(1000 * ROWS / hz)},
    "seconds": lambda hz: {"seconds_elapsed": ROWS / hz},
    "micros": lambda hz: {"micros": np.rint(1e6 * ROWS / hz)},
    "unix nanoseconds": lambda hz: {"time": 1.7e18 + 1e9 * ROWS / hz},
    "text": lambda hz: {"at": pd.to_datetime(ROWS / hz, unit="s").strftime("%H:%M:%S.%f")},
    "jitter": lambda hz: {
        "ms": (1000 * ROWS + np.random.default_rng(0).integers(0, 900, 300)) / hz
    },
}


def tone(pitch, **clock):
    wave = 900 * np.sin(pitch * ROWS) + np.random.default_rng(0).normal(0, 50, 300)
    return pd.DataFrame(clock | {"z": wave.round()}).to_csv(index=False)


def trained(clock, rates=(200, 200), **options):
    folder = save(["slow.csv", "fast.csv"], lambda at: tone(0.3 + at, **clock(rates[at])))
    return qceptron.train(folder, window=32, epochs=1, **options).model


def thermometer(unit, form="{}{unit},{}", scale=1):
    rows = (form.format(scale * (n * 7 % 40 + 0.5), "ab"[n % 2], unit=unit) for n in range(30))
    return "\n".join(["temp,state", *([f"{unit},"] if "unit" not in form else []), *rows, ""])


@pytest.mark.parametrize("clock", CLOCKS.values(), ids=CLOCKS)
def test_another_rate_stops_the_run_and_names_both(cli, clock):
    model = trained(clock)
    assert model.sample_rate == 200
    for rate in (100, 204):
        Path(f"{rate}.csv").write_text(tone(0.3, **clock(rate)))
    with pytest.raises(InputError, match=r"at 100 Hz.* at 200 Hz.*--as-is"):
        qceptron.predict(model, "100.csv")
    assert qceptron.predict(model, "100.csv", as_is=True).predictions
    assert qceptron.predict(model, "204.csv").predictions
    with pytest.raises(InputError, match=r"100 Hz.*fast.csv.*200 Hz|200 Hz.*100 Hz.*fast.csv"):
        trained(clock, (200, 100))
    assert trained(clock, (200, 100), as_is=True).sample_rate is None


def test_the_rate_of_readings_without_times_is_an_option(cli):
    model = trained(lambda _: {}, sample_rate=62.5)
    assert model.sample_rate == 62.5 and qceptron.predict(model, "data/slow.csv").predictions
    for call in (qceptron.predict, lambda m, d, **more: qceptron.train(d, model=m, **more)):
        with pytest.raises(InputError, match=r"at 50 Hz.* at 62.5 Hz"):
            call(model, "data", sample_rate=50)
    assert trained(CLOCKS["whole milliseconds"], sample_rate=200_000).sample_rate == 200_000
    with pytest.raises(InputError, match="200 Hz by its times, but --sample-rate is 50 Hz"):
        trained(CLOCKS["seconds"], sample_rate=50)


@pytest.mark.parametrize("form", ["{}{unit},{}", "{},{}"])
def test_another_unit_stops_the_run_and_names_both(cli, form):
    for name, unit in (("f", "°F"), ("c", "°C"), ("same", "degF")):
        Path(f"{name}.csv").write_text(thermometer(unit, form), "utf-8")
    cli("train f.csv --epochs 1 -o m.qcp")
    for command in ("predict m.qcp", "train f.csv --test", "train --model m.qcp", "train f.csv"):
        command += " {}" + " --epochs 1" * ("train" in command)
        done = cli(command.format("c.csv"))
        assert done.status == 2 and all(word in done.err for word in ("°F", "°C", "--as-is"))
        assert cli(command.format("c.csv --as-is")).status == 0
        assert cli(command.format("same.csv")).status == 0


@pytest.mark.parametrize("interpreter", MICROPYTHONS)
def test_show_the_board_and_the_header_give_the_units_and_the_rate(cli, interpreter):
    Path("d.csv").write_text(thermometer("°F"), "utf-8")
    cli("train d.csv --epochs 1 --sample-rate 99.4 -o m.qcp")
    assert all(text in cli("show m.qcp").out for text in ("temp in °F", "at 99.4 Hz"))
    facts = cli("show m.qcp --json").json
    assert (facts["unit_names"], facts["sample_rate"]) == ({"temp": "°F"}, 99.4)
    cli("export m.qcp -o m.h")
    header, data = Path("m.h").read_text(), Path("m.qcp").read_bytes()
    assert 'M_UNIT_NAMES {"\\302\\260F"}' in header and "M_SAMPLE_RATE 99.4\n" in header
    printed = run_on(
        interpreter,
        f"from qceptron_core import Perceptron\ndata = bytes.fromhex({data.hex()!r})\n"
        "m = Perceptron.from_bytes(data)\nassert m.to_bytes() == data\nm.add_class('c')\n"
        "print(m.unit_names == {'temp': '\\u00b0F'}, round(m.sample_rate * 10))",
    )
    assert printed.split() == ["True", "994"]


def scaled(names, header, level, noise, factors, places):
    def text(at):
        rows = np.random.default_rng(at).normal(level, noise[at], (60, len(level))) * factors[at]
        return pd.DataFrame(rows.round(places[at]), columns=header).to_csv(index=False)

    return save(names.split(), text)


@pytest.mark.parametrize(
    ("header", "level", "factor", "places"),
    [
        (list("xyz"), [0, 0, 1], 1000, 0),
        (["ax", "ay", "az"], [0.6, 0, 0.8], 9.81, 3),
        (["volts"], [1.6], 1000, 0),
        (["u", "i"], [3, 0.2], 1000, 3),
    ],
)
def test_files_in_another_scale_are_named(cli, header, level, factor, places):
    folder = scaled(
        "a.1.csv a.2.csv b.csv", header, level, [0.05] * 3, [factor, 1, 1], [places, 3, 3]
    )
    done = cli("train", folder, "--epochs 1")
    assert done.status == 2 and all(word in done.err for word in ("units", "a.1.csv", "--as-is"))
    assert cli("train", folder, "--epochs 1 --as-is").status == 0


@pytest.mark.parametrize("places", [0, 3, 15])
def test_a_quiet_class_is_not_in_another_unit(cli, places):
    folder = scaled(
        "idle.csv shake.csv", ["gx", "gy", "gz"], [0] * 3, [2, 3000], [1, 1], [places] * 2
    )
    assert cli("train", folder, "--epochs 1").status == 0


def test_one_column_printed_to_four_digits_is_in_one_unit(cli):
    def text(at):
        light = [0.4, 30_000][at] * np.random.default_rng(at).normal(1, 0.1, 60)
        return "lux,temp\n" + "".join(f"{lux:.4g},{20 + n % 7}\n" for n, lux in enumerate(light))

    assert cli("train", save(["dark.csv", "sun.csv"], text), "--epochs 1").status == 0


@pytest.mark.parametrize("rate", [1000, 2000])
def test_a_timestamp_gives_high_rates_too_and_the_guess_is_told(cli, rate):
    assert trained(CLOCKS["whole milliseconds"], (rate, rate)).sample_rate == rate
    assert f"taken to be {rate} Hz" in cli("train data --window 32 --epochs 1").err


@pytest.mark.parametrize("units", [("lux", "lx"), ("%", "%RH"), ("hPa", "mbar"), ("deg/s", "dps")])
def test_a_unit_may_have_two_names(units):
    assert same_unit(*units) and not same_unit(units[0], "V")


def test_a_test_file_with_no_rows_counts_as_missed(cli):
    model = trained(lambda _: {})
    Path("data/slow.2.csv").write_text("z\n")
    Path("data/about.txt").write_text("Two tones\n")
    assert qceptron.predict(model, "data").score.unscored == ("slow.2.csv",)
