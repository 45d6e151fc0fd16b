import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import program_heap
import qceptron
from qceptron import InputError
from qceptron.model.footprint import peak_heap
from support.commands import ROOM, ROOT
from support.interpreters import run_on
from support.samples import tones

PITCHES = {"hum": 0.5, "buzz": 0.9, "whine": 1.3}


def save_recordings(folder="logs", takes=3, rows=400, size=900.0, digits=0):
    Path(folder).mkdir()
    random = np.random.default_rng(takes)
    for name, pitch in PITCHES.items():
        for take in range(takes):
            wave = np.sin(np.arange(rows) * pitch + take)[:, None] + random.normal(
                0, 0.3, (rows, 2)
            )
            frame = pd.DataFrame((size * wave).round(digits), columns=["x", "y"])
            frame.to_csv(f"{folder}/{name}.{take}.csv", index=False)
    return folder


def covered(stream):
    """Each file and row that some sample is made from."""
    places = stream.raw.places()
    return [places[end - stream.framing.length + 1 : end + 1] for end in stream.ends]


def float_nlms_error(x, wanted, lags):
    """On the last quarter, after learning the rest."""
    rows, cut = np.lib.stride_tricks.sliding_window_view(x, lags)[:, ::-1], len(x) * 3 // 4
    weights = np.zeros(lags)
    for row, target in zip(rows, wanted[lags - 1 : cut], strict=False):
        weights += 0.125 * (target - weights @ row) * row / (row @ row)
    return np.sqrt(np.mean((wanted[cut + lags - 1 :] - rows[cut:] @ weights) ** 2))


def echo(sizes, gains=1, noise=1):
    """A 16-bit stream of these deviations, and its echo through 8 taps."""
    random = np.random.default_rng(0)
    x = np.rint(random.normal(0, sizes)).clip(-32768, 32767)
    heard = gains * np.convolve(x, random.normal(0, 0.2, 8))[: len(x)]
    return x, np.rint(heard + random.normal(0, noise, len(x)))


def test_from_a_folder_to_a_model_that_knows_its_window(cli):
    done = cli("train", save_recordings(), "--window auto -o m.qcp --json")
    window = done.json["window"]
    assert done.json["score"]["fixed"] == 1 and (window["length"], window["bands"]) == (256, 16)
    assert [tried["length"] for tried in window["tried"]] == [16, 32, 64, 128, 256]
    assert "256 readings of x, y; hop 128, 16 bands" in cli("show m.qcp").out
    answers = cli("predict m.qcp logs/buzz.1.csv --json").json
    assert answers["predictions"] == ["buzz"] * 2 and answers["file_rows"] == [257, 385]
    assert "at most 30 readings" in cli("predict m.qcp", save_recordings("short", rows=30)).err
    assert cli("train logs --model m.qcp --epochs 1 --json").json["window"]["length"] == 256
    assert "is for new models" in cli("train logs --model m.qcp --window 32").err


@pytest.mark.parametrize("takes", [1, 3])
def test_no_window_spans_a_gap_or_overlaps_the_holdout(cli, takes):
    path = Path(save_recordings(takes=takes), "hum.0.csv")
    lines = path.read_text().splitlines()
    lines[100] = "5,"
    path.write_text("\n".join(lines))
    signals = qceptron.train("logs", window=32, hop=5, epochs=1).plan.signals
    trained, held = covered(signals.train), covered(signals.held)
    for window in trained + held:
        assert [(row - window[0].row, file) for row, file in window] == [
            (at, window[0].file) for at in range(32)
        ]
    assert held and not {at for one in trained for at in one} & {at for one in held for at in one}


def test_a_window_never_spans_two_classes_of_one_log():
    stream = qceptron.train(
        *tones(each=100), window=32, hop=7, holdout=0, epochs=1
    ).plan.signals.train
    assert stream.ends.tolist() == [
        start + end for start in (0, 100, 200) for end in range(31, 100, 7)
    ]


def test_the_choice_of_length_does_not_see_the_held_out_rows():
    values, labels = tones()
    first = qceptron.train(values, labels, window="auto", epochs=1).plan.signals
    values[np.arange(len(values)) % 1200 >= 900] *= 50
    second = qceptron.train(values, labels, window="auto", epochs=1).plan.signals
    assert (first.trials, first.framing) == (second.trials, second.framing)


def test_a_longer_window_is_not_taken_if_it_is_worse():
    time, random = np.arange(6000), np.random.default_rng(0)
    level = np.repeat(random.uniform(1, 9, 150), 40)
    result = qceptron.train(level * np.sin(time), level, window="auto")
    assert result.model.window.length == 16 and len(result.plan.signals.trials) > 5


@pytest.mark.parametrize(
    ("size", "offset"), [(2, 0), (1e-4, 1.65), (0.5, 101325.5), (2e6, 0), (40, 8e6), (1e9, 0)]
)
def test_any_size_of_reading_works_and_the_board_gets_the_hosts_samples(size, offset):
    values, labels = tones(each=2200, axes=1)
    values = values * size / 900 + offset
    values = np.rint(values) if size >= 1 else values
    result = qceptron.train(values, labels, window=512)
    window = qceptron.load_model(result.model).window
    pushed = [list(window.features) for row in values[:800].tolist() if window.push_real(row)]
    assert pushed == result.plan.train.values[:2].tolist()
    assert result.score.value == 1 and not window.clipped


def test_bands_are_on_unless_refused_and_bear_a_change_in_loudness():
    values, labels = tones()
    louder = 1.5 * tones(seed=1)[0], labels
    with_bands, without = (
        qceptron.train(values, labels, test=louder, window=128, bands=bands) for bands in (None, 0)
    )
    assert len(without.model.features) == 8
    assert with_bands.score.value == 1 and without.score.value < 0.7


def test_clipped_readings_are_reported_and_a_range_holds_them():
    values, labels = tones()
    models = [
        qceptron.train(values, labels, window=256, epochs=1, ranges=r).model
        for r in ({}, {"x1": (-1e7, 1e7)})
    ]
    clipping, holding = (" ".join(qceptron.predict(m, values * [5000, 1]).notes) for m in models)
    assert "The window clipped" in clipping and "The window clipped" not in holding


def test_check_and_sweep_take_a_window(cli):
    save_recordings()
    assert cli("check logs --window 64 --json").json["separable"]
    assert not cli("check logs --window 64 --json").json["rows"]["skipped"]
    swept = cli("sweep logs --window 64 --input-bits 8 --weight-bits 16 --json").json
    assert swept["narrowest"]["score"] == 1 and swept["window"]["length"] == 64


def test_a_window_is_suggested_only_for_a_signal_that_scores_badly(cli):
    assert "try --window auto" in cli("train", save_recordings(), "--epochs 1").out
    assert "--window" in qceptron.train(*tones(), epochs=1).score.warnings[-1]
    random = np.random.default_rng(0)
    x, labels = random.normal(size=(900, 2)), np.arange(900) // 300
    assert "--lags" in qceptron.train(x, np.roll(x[:, 0], 3), epochs=1).score.warnings[-1]
    for data in ((x, labels), (x, random.normal(size=900)), (ROOM,)):
        assert "--window" not in " ".join(qceptron.train(*data, epochs=1).score.warnings)


def test_recordings_too_short_to_hold_out_from_are_all_trained_on(cli):
    done = cli("train", save_recordings(takes=1), "--window 128 --json").json
    assert done["rows"]["train"] == 15 and not done["score"]["unseen"]


def test_a_pattern_after_test_is_not_trained_on(cli):
    files = sorted(Path(save_recordings("later", takes=1)).iterdir())
    done = cli("train", save_recordings(), "--test", *files, "--window 200 --json").json
    assert (done["rows"]["train"], done["rows"]["test"]) == (27, 9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 1}, "from 2 to 16384"),
        ({"window": 5000}, "see --features slices"),
        ({"window": 6, "features": "shape"}, "8 readings or more"),
        ({"events": True, "hop": 4}, "leave out --hop"),
        ({"window": "long"}, "must be auto"),
        ({"window": 2000}, "at most 1,200 readings"),
        ({"window": 32, "lags": 4}, "choose one"),
        ({"hop": 4}, "go with --window"),
        ({"window": 8, "bands": 5}, "at most 4 --bands"),
        ({"lags": 513}, "over the limit"),
        ({"window": 32, "split": "shuffle"}, "would scatter"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        qceptron.train(*tones(), **options)


@pytest.mark.parametrize("window", ["auto", 16])
def test_labels_of_single_rows_are_not_cured_by_a_longer_recording(window):
    values = np.random.default_rng(0).normal(size=1000)
    with pytest.raises(InputError, match=r"Class '1' lasts at most 1 row .* --lags"):
        qceptron.train(values, np.arange(1000) % 50 // 49, window=window)


def test_the_notes_on_short_runs_say_which_part_they_are_in():
    values, labels = tones(each=400)
    values[[10, 390]] = np.nan
    notes = " ".join(qceptron.train(values, labels, window=32, epochs=1).plan.notes)
    assert "Left out 10 training readings" in notes and "Left out 9 held-out readings" in notes


def test_a_class_with_no_window_stops_the_run():
    values, labels = tones()
    with pytest.raises(InputError, match="in a row of class '2'"):
        qceptron.train(values[:2440], labels[:2440], window=64)
    with pytest.raises(InputError, match="too few readings"):
        qceptron.train(values[:2440], labels[:2440], window="auto")


@pytest.mark.parametrize(
    ("lags", "noise", "size", "volts"),
    [(8, 1e-2, 9000, 1), (32, 1e-3, 7000, 1), (16, 1e-3, 7000, 1e-4), (8, 1e-2, 200, 1)],
)
def test_a_filter_is_within_1_db_of_float_nlms(lags, noise, size, volts):
    random = np.random.default_rng(lags)
    x = np.rint(random.normal(0, size, 4000)).clip(-32768, 32767)
    taps = random.normal(size=lags) * 0.9 ** np.arange(lags)
    wanted = np.convolve(x, taps / np.linalg.norm(taps) / 2)[: len(x)]
    wanted = np.rint(wanted + random.normal(0, noise * wanted.std(), len(x)))
    result = qceptron.train(x * volts, wanted * volts, lags=lags)
    assert 20 * np.log10(result.score.rmse / volts / float_nlms_error(x, wanted, lags)) < 1
    assert result.model.settings["rule"] == "nlms" and not result.plan.options.shuffle


def test_a_change_of_path_is_not_taken_for_noise():
    x, heard = echo(np.full(2400, 5000), gains=np.repeat([1, -1], [900, 1500]), noise=2)
    error = qceptron.train(x, heard, lags=8, epochs=1).score.rmse
    assert 20 * np.log10(error / float_nlms_error(x, heard, 8)) < 1


def test_a_stream_that_was_quiet_in_training_has_room_for_16_bits():
    x, heard = echo(np.repeat([60, 8000], [1700, 300]))
    result = qceptron.train(x, heard, lags=8, epochs=1)
    assert not qceptron.predict(result.model, x).clipped
    assert 20 * np.log10(result.score.rmse / float_nlms_error(x, heard, 8)) < 1


@pytest.mark.parametrize(
    ("volts", "options"), [(1, {}), (1e-3, {}), (1, {"rule": "lms"}), (1, {"input_frac": 10})]
)
def test_an_axis_range_holds_for_every_lag(volts, options):
    x, heard = echo(np.full(400, 100))
    ranges = {"X1": (-1e5 * volts, 1e5 * volts)}
    model = qceptron.train(x * volts, heard, lags=8, epochs=1, ranges=ranges, **options).model
    assert not qceptron.predict(model, np.tile(ranges["X1"], 8)).clipped


def test_a_periodic_reference_is_no_leak_but_the_same_stream_is():
    phase = np.arange(1200) * np.pi / 10
    noise = np.random.default_rng(0).normal(0, 3, 1200)
    hum = np.rint(20000 * np.sin(phase)), np.rint(3000 * np.sin(phase + 1) + noise)
    result = qceptron.train(*hum, lags=8, epochs=1)
    assert result.score.unseen and len(result.plan.train) == 900 - 7
    assert not qceptron.train(*hum, test=hum, lags=8, epochs=1).score.unseen


def test_a_filter_follows_a_system_that_changes():
    x = np.random.default_rng(0).integers(-20000, 20000, 4000)
    wanted = np.where(np.arange(4000) < 2000, x, -np.roll(x, 2)) // 2
    assert qceptron.train(x, wanted, lags=4).score.value > 0.9999


@pytest.mark.parametrize("options", [{"window": 256}, {"window": 64, "bands": 0}])
def test_a_board_loads_only_the_kind_of_window_that_it_uses(options):
    model = qceptron.train(*tones(axes=3), epochs=1, **options).model
    printed = run_on(
        "wasm",
        f"import sys\nfrom qceptron_core import Perceptron\n"
        f"Perceptron.from_bytes(bytes.fromhex({model.to_bytes().hex()!r}))\n"
        "print('qceptron_core.window' in sys.modules)",
    ).split()
    assert printed == [str("window" in options)]


def test_the_ram_estimate_is_near_the_manuals_measurements():
    manual = (ROOT / "docs/performance.md").read_text()
    rows = re.findall(r"(?m)^\| `(\w+)`: .* \| (\d+) \| (\d+) \|$", manual)
    made = program_heap.models()
    assert len(rows) > 3
    for name, measured, printed in rows:
        estimate = peak_heap(made[name]) / 1024
        assert round(estimate) == int(printed) == pytest.approx(int(measured), rel=0.1)


def test_advice_is_given_only_where_a_trial_bears_it_out():
    random = np.random.default_rng(0)
    speed, angle = np.tile(np.arange(20), 30), np.repeat(random.normal(size=30), 20)
    grid = np.c_[speed, angle], speed / 6 + np.sin(9 * angle) + random.normal(0, 0.3, 600)
    labels = np.repeat([0, 1], 300)
    sorted_table = random.normal(labels[:, None], 1, (600, 2)), labels
    for data in (grid, sorted_table):
        score = qceptron.train(*data, epochs=9).score
        assert score.value <= 0.8 and "raw readings" not in " ".join(score.warnings)
    assert qceptron.train(*grid, curves="auto").score.value > 0.8  # which it does suggest


@pytest.mark.parametrize("window", ["auto", "64"])
def test_the_column_whose_gaps_break_the_runs_is_named(cli, window):
    for path in Path(save_recordings()).iterdir():
        frame = pd.read_csv(path).assign(heading=np.arange(400) * 37 % 360)
        if "hum" in path.name:
            frame.loc[frame.index % 3 > 0, "heading"] = np.nan
        frame.to_csv(path, index=False)
    assert "--drop 'heading'" in cli("train logs --window", window).err
    assert cli("train logs --drop heading --epochs 1 --window", window).status == 0


@pytest.mark.parametrize("axes", [1, 3])
def test_a_window_on_each_line_is_named_but_a_spectrum_is_learned(cli, axes):
    values, _ = tones(2, 64 * 30, axes)
    lines = (values + 2000 * np.arange(axes)).reshape(2, 30, -1)
    for name, windows in zip(("low", "high"), lines, strict=True):
        np.savetxt(f"{name}.csv", windows, fmt="%d")
    assert "each line looks like a window of" in cli("train low.csv high.csv").err
    assert cli("train low.csv high.csv --as-is --epochs 1").status == 0
    np.savetxt("low.csv", lines[0] + 2000 * np.hanning(64 * axes), fmt="%d")
    assert cli("train low.csv high.csv --epochs 1").status == 0


def test_a_labelled_folder_with_lags_is_a_classifier(cli):
    done = cli("train", save_recordings(), "--lags 4 --epochs 1 --json")
    assert done.json["classes"] == sorted(PITCHES)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_samples_that_cannot_fit_in_memory_are_refused_at_once(tmp_path):
    rows = np.random.default_rng(0).integers(-999, 999, (200_000, 2))
    pd.DataFrame(rows).to_csv(tmp_path / "d.csv", index=False, header=["x", "d"])
    command = (
        f"ulimit -v 2000000; {shlex.quote(sys.executable)} -m qceptron train d.csv --lags 1024"
    )
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "fewer --lags" in done.stderr
