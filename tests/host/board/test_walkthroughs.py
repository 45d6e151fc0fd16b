"""The manual's board pages and the examples, on the unix port with simulated sensors."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import qceptron
from qceptron.link import discovery
from qceptron.translate import bundle
from support.commands import MPREMOTE, ROOT
from support.manual import GUIDES, blocks, command_blocks
from support.simulated_board import ESP32, PICO_W, set_scene, simulate


class Bench:
    """A user at a board, typing the manual's commands."""

    def __init__(self, cli, line):
        self._cli, self._line, self.board = cli, line, line.board
        simulate(PICO_W, self.board.flash)
        for folder in ("examples", "device/examples"):
            shutil.copytree(ROOT / folder, folder)

    def scene(self, **what):
        set_scene(self.board.flash, **what)

    def type(self, *lines):
        """Returns what the last command printed."""
        for line in lines:
            program, _, arguments = line.replace("/dev/ttyUSB0", self._line.url).partition(" ")
            if program == "qceptron":
                done = self._cli(arguments)
                assert done.status == 0, (line, done.out, done.err)
                printed = done.out
            else:
                printed = self._run_other(program, shlex.split(arguments))
        return printed

    def _run_other(self, program, words):
        environment, reset = dict(os.environ), words[-2:] == ["+", "reset"]
        if program == "mpremote":
            # The unix port has no machine.reset(), and a soft reset ends it.
            words = [
                *MPREMOTE,
                "connect",
                self._line.url,
                "resume",
                *words[: -2 if reset else None],
            ]
        elif program != "python":
            environment.update([program.split("=")])
            words = ["-m", *words]
        done = subprocess.run(
            [sys.executable, *words], env=environment, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        if reset:
            self.board.reset()
        return done.stdout

    def run_as_main(self, example):
        shutil.copy(ROOT / "device/examples" / example, self.board.flash / "main.py")
        self.board.reset()

    def wait_for_lines(self, text, count):
        for _ in range(count):
            self.board.wait_for(text)


@pytest.fixture
def bench(cli, bare_board, monkeypatch):
    # Installed already, so that each page's `flash` only has to verify it.
    word = subprocess.check_output(
        [os.environ["QCEPTRON_MICROPYTHON"], "-c", "import sys; print(sys.implementation._mpy)"]
    )
    bundle.write_bundle(bare_board.board.flash / "lib", bundle.Target.from_mpy_word(int(word)))
    monkeypatch.setattr(discovery, "only_board", lambda: bare_board.url)
    return Bench(cli, bare_board)


def test_the_board_page(bench):
    install, come_back = command_blocks("board.md")
    assert bench.type(*install).endswith("PASS\n")
    assert "viper kernel" in bench.type(*come_back)
    assert Path("learned.qcp").read_bytes() == Path("room.qcp").read_bytes()
    assert len(Path("answers.csv").read_text().splitlines()) == 401
    type_listing(GUIDES / "board.md")
    (bench.board.flash / "my_sensors.py").write_text("read = lambda: [21.5, 41, 480, 900]")
    bench.type("mpremote cp main.py :main.py + reset")
    bench.wait_for_lines(b"occupied", 2)


def test_the_adc_examples(bench):
    states = [[10_000, 50_000], [50_000, 20_000]]
    bench.scene(levels=states[0])
    bench.run_as_main("learn_from_adc.py")
    for label, levels in enumerate(states):
        bench.scene(levels=levels, pressed=[14 + label])
        bench.wait_for_lines(b"led", 20)
    for label, levels in enumerate(states):
        bench.scene(levels=levels)
        bench.wait_for_lines(b"led %d" % label, 3)
    bench.type("qceptron pull -o m.qcp")
    bench.run_as_main("predict_only.py")
    for label, levels in enumerate(states):
        bench.scene(levels=levels)
        bench.board.wait_for(b"%d clipped: 0" % label)
    assert (bench.board.flash / "model.qcp").read_bytes() == Path("m.qcp").read_bytes()


def type_listing(page):
    [listing] = [text for text in blocks(page, "python") if text.startswith("# main.py")]
    assert len([line for line in listing.splitlines()[1:] if line]) <= 15
    Path("main.py").write_text(listing)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", GUIDES / "teaching.md"], ids=["readme", "guide"]
)
def test_the_two_buttons(bench, page):
    type_listing(page)
    colours = {"red": [41_000, 30_000], "green": [39_000, 32_000]}
    bench.scene(levels=colours["red"])
    bench.type(*command_blocks("teaching.md")[0])
    for label, levels in enumerate(colours.values()):
        bench.scene(levels=levels, pressed=[14 + label])
        bench.wait_for_lines(b"\n", 6)
    for name, levels in colours.items():
        bench.scene(levels=levels)
        bench.wait_for_lines(name.encode(), 3)


def test_the_novelty_page(bench):
    alone, recorded = command_blocks("alarm.md")
    type_listing(GUIDES / "alarm.md")
    hurry_sensor()
    bench.scene(gesture="sound", vigour=1, pressed=[13])
    bench.type(*alone)
    bench.wait_for_lines(b"fine", 35)
    bench.scene(gesture="worn", vigour=1)
    bench.wait_for_lines(b"ALARM", 5)
    bench.scene(gesture="sound", vigour=1)
    bench.wait_for_lines(b"fine", 5)
    bench.type(*recorded)
    assert (pd.read_csv("novelty.csv").novelty > 100).mean() <= 0.05


def hurry_sensor():
    for sensor in Path("device/examples/gestures").glob("*.py"):
        sensor.write_text(sensor.read_text().replace("_MS = 10", "_MS = 1").replace("= 250", "= 1"))


def test_the_vibration_page(bench):
    setup, deploy = command_blocks("vibration.md")
    hurry_sensor()
    bench.type(*setup[:2])
    for line in setup[2:]:
        bench.scene(gesture=re.search(r"--label (\w+)", line)[1], vigour=1)
        bench.type(line)
    assert "8,192 raw readings are identical" in bench.type(deploy[0])
    bench.type(*deploy[1:])
    for state in ("worn", "sound"):
        bench.scene(gesture=state, vigour=1.3)
        bench.wait_for_lines(state.encode(), 3)


def test_the_gesture_page(bench):
    setup, deploy, fetch = command_blocks("gestures.md")
    hurry_sensor()
    bench.type(*setup[:2])
    for line in setup[2:]:
        bench.scene(spell=re.search(r"--label (\w+)", line)[1])
        bench.type(line)
    rows = pd.read_csv("wand.csv")
    assert rows.recording.nunique() in range(36, 40) and abs(rows.z.mean() + 4096) < 9
    bench.type(*deploy)
    for spell in ("left", "circle", "right"):
        bench.scene(spell=spell)
        bench.wait_for_lines(spell.encode(), 3)

    bench.scene(spell="zigzag", pressed=[13])
    bench.board.wait_for(b"again")
    bench.scene(spell="zigzag")
    bench.board.wait_for(b"learned gesture3")
    bench.wait_for_lines(b"gesture3", 2)
    bench.type(*fetch)
    assert qceptron.load_model("taught.qcp").classes == ("circle", "left", "right", "gesture3")


def test_the_gas_sensor_page(bench):
    setup, train, deploy, fetch, test = command_blocks("gas-sensor.md")
    simulate(ESP32, bench.board.flash)
    bench.type(*setup[:2])
    for ppm in (100, 140, 200, 280, 400, 550, 750, 1000, 1300, 1700, 2200, 3000):
        bench.scene(ppm=ppm)
        bench.type(setup[2].replace("400", str(ppm)))
    assert "+ curve(adc)" in bench.type(*train)

    def reading(**scene):
        bench.scene(**scene)
        bench.wait_for_lines(b" clipped", 3)
        return int(re.findall(rb"(\d+) ppm, 0 clipped", bench.board.printed)[-1])

    bench.type(*deploy)
    assert reading(ppm=700) == pytest.approx(700, rel=0.04)
    assert reading(ppm=400, age=1.2, pressed=[0]) == pytest.approx(400 * 1.2**-2.5, rel=0.1)
    reading(ppm=2200, age=1.2)
    reading(ppm=2200, age=1.2, pressed=[0])
    for ppm in (400, 1000, 3000):
        assert reading(ppm=ppm, age=1.2) == pytest.approx(ppm, rel=0.02)

    bench.type(*fetch)
    trimmed, first = (qceptron.load_model(name) for name in ("trimmed.qcp", "gas.qcp"))
    assert trimmed.predict([15_000]) > first.predict([15_000])
    assert "1 passed" in bench.type(*test)
