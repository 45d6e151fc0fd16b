"""The Arduino sketches on a simulated Uno, reached over its serial line as a real one would be."""

import os
import select
import shutil
import subprocess
import tty
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import c_targets
import qceptron
from qceptron.link.device import connect
from qceptron_core import Perceptron, rehearsal
from support.commands import ROOT
from support.interpreters import needs
from support.samples import blobs, plane, tones, write_csv

CENTRES = np.array([[200, 700, 500], [600, 300, 520], [850, 800, 150]])
LABELS = np.arange(24) % 3
READINGS = CENTRES[LABELS] + np.random.default_rng(0).integers(-40, 40, (24, 3))
UNO_FLASH = 32256  # what the bootloader leaves


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    needs(Path("/usr/include/simavr").exists() and shutil.which("avr-gcc"), "libsimavr-dev")
    program = tmp_path_factory.mktemp("uno") / "uno"
    subprocess.run(["gcc", ROOT / "tests/support/uno.c", "-o", program, "-lsimavr"], check=True)
    return program


@pytest.fixture
def uno(simulator, tmp_path):
    @contextmanager
    def running(sketch, model, presses=(), change=("", ""), **options):
        header = tmp_path / "model.h"
        qceptron.export(model, header, agent=True, **options)
        assert change[0] in header.read_text()
        header.write_text(header.read_text().replace(*change))
        copy = Path(shutil.copy(ROOT / f"examples/arduino/{sketch}/{sketch}.ino", tmp_path))
        assert c_targets.sketch_size(copy)[0] <= UNO_FLASH
        line, port = os.openpty()
        tty.setraw(port)
        command = [simulator, copy.with_suffix(".elf"), *(",".join(map(str, p)) for p in presses)]
        with subprocess.Popen(command, stdin=line, stdout=line) as chip:
            try:
                assert select.select([port], [], [], 60)[0]
                yield os.ttyname(port)
            finally:
                chip.kill()
                os.close(line)
                os.close(port)

    return running


def test_an_uno_is_taught_from_nothing_and_gives_back_what_it_learned(uno, cli):
    presses = np.c_[2 + LABELS, READINGS][:6]
    blank = Perceptron(3, features=["f0", "f1", "f2"], classes=["0", "1"])
    write_csv("d.csv", READINGS, LABELS)
    with uno("learner", blank, presses, teach=True, spare=["2"], chip="Uno") as port:
        taught = qceptron.pull(port)
        assert [taught.predict(x) for x in READINGS.tolist()] == LABELS.tolist()
        assert rehearsal.capacity(taught) == 5 and all(rehearsal.rows_of(taught, 2)[0][0])
        on_chip = qceptron.predict(None, "d.csv", device=port)
        assert on_chip.passed and on_chip.score.value == 1

        done = cli("compare d.csv --teach --json --device", port)
        assert done.status == 0 and done.json["steps"] > 500, done
        assert done.json["device"]["platform"] == "atmega328p"
        qceptron.save_model(blank, "blank.qcp")
        assert "for atmega328p" in cli("compare d.csv --model blank.qcp --teach --device", port).out
        # It has its own model back. Only its program's predictions have gone on.
        after = qceptron.pull(port)
        assert after.span("learned") == taught.span("learned") and after.memory == taught.memory


def test_a_sabotaged_lesson_fails(uno):
    change = "(total >> 1), total);", "(total >> 2), total);"
    options = {"teach": True, "chip": "uno"}
    with uno("agent", Perceptron(3, 3), change=change, **options) as port:
        result = qceptron.compare(READINGS, LABELS, device=port, teach=True, holdout=0)
    assert not result.passed and result.first_mismatch.difference


def test_a_trained_model_is_checked_as_it_was_built_in(uno, cli):
    write_csv("d.csv", *blobs(45))
    write_csv("other.csv", *blobs(45, seed=1))
    cli("train d.csv --epochs 2 -o m.qcp")
    cli("train other.csv --epochs 2 -o other.qcp")
    with uno("agent", "m.qcp") as port:
        result = qceptron.compare("d.csv", device=port, epochs=1)
        assert result.passed, result.failures
        assert cli("predict m.qcp d.csv --device", port).out == cli("predict m.qcp d.csv").out
        cli("train d.csv --model m.qcp --epochs 9 -o more.qcp")
        assert cli("compare d.csv --model more.qcp --epochs 1 --device", port).status == 0
        for command, cause in (
            ("predict other.qcp d.csv", "from another model"),
            ("compare d.csv --teach", "export its model with --teach"),
            ("compare d.csv --hidden 3", "goes on from the model in"),
            ("bench", "runs C"),
        ):
            done = cli(command, "--device", port)
            assert done.status == 2 and cause in done.err, done
        assert qceptron.pull(port).state == qceptron.load_model("m.qcp").state

        # A host that dies leaves its own model there, which must never pass for the firmware's.
        with connect(port, takes_firmware=True) as firmware:
            firmware.set_stored_model()
            firmware.finish = lambda: None
        with pytest.raises(qceptron.DeviceError, match="cut off: reset the board"):
            qceptron.pull(port)


def test_a_window_and_trims_come_through(uno):
    readings = tones(1, 60, axes=1)[0]
    data = readings, np.rint(readings[:, 0] / 3 + plane(60)[1])
    model = qceptron.train(*data, lags=3, task="regress", epochs=2).model
    assert model.trim([[0, 0, 0]], [50])
    with uno("agent", model, teach=True) as port:
        result = qceptron.compare(*data, device=port, epochs=1)
        assert result.passed and result.windows.checked, result.failures
        pulled = qceptron.pull(port)
    assert pulled.to_bytes() == model.to_bytes()


@pytest.mark.parametrize("teach", [False, True])
def test_a_classifiers_window_passes_with_its_profile_in_flash_or_in_ram(uno, teach):
    data = tones(2, 60, axes=1)
    model = qceptron.train(*data, window=8, bands=0, features="bands", epochs=1).model
    with uno("agent", model, teach=teach, chip="uno" if teach else None) as port:
        assert qceptron.predict(model if teach else None, *data, device=port).passed


def test_a_firmware_that_damages_the_model_is_never_left_to_run_on_it(uno):
    change, said = ("= (uint8_t)given;", "= (uint8_t)(given & 254);"), []
    with uno("agent", Perceptron(3, 3, rate=0.1), change=change) as port:
        with pytest.raises(qceptron.DeviceError, match="does not keep the model"):
            qceptron.compare(READINGS, LABELS, device=port, notify=said.append)
        assert "reset it" in said[0]
        with pytest.raises(qceptron.DeviceError, match="reset the board"):
            qceptron.pull(port)
