"""The whole journey on stand-ins that behave as some real boards do. See on_board/quirks.py."""

import shutil
import sys
import time
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import qceptron
from qceptron.board import flashing, transfer
from qceptron.link.connection import Connection, open_connection
from qceptron.link.device import connect
from qceptron_core import Perceptron
from support.commands import ROOT
from support.interpreters import install, needs
from support.lines import Cable, Line, UnixBoard
from support.samples import blobs

LOOP = "import time\nwhile True:\n print('alive'); time.sleep(0.05)"
MAINS = {
    "reads_stdin": "import sys\nprint('alive')\nwhile True: sys.stdin.read(1)",
    "asyncio": "import asyncio\nasync def run():\n while True:\n  print('alive')\n"
    "  await asyncio.sleep(0.05)\nasyncio.run(run())",
    # It goes on after Ctrl-C, as a timer's callback does.
    "prints_from_a_thread": "import _thread, time\ndef run():\n while True:\n"
    "  time.sleep(0.1); print('alive (1, 2)')\n_thread.start_new_thread(run, ())\n"
    "while True: time.sleep(0.05)",
    "watchdog": "import machine, time\ndog = machine.WDT(timeout=3000)\nwhile True:\n"
    " dog.feed(); print('alive'); time.sleep(0.05)",
    "hidden_watchdog": "import machine, time\ndef run():\n dog = machine.WDT(timeout=2500)\n"
    " while True:\n  dog.feed(); print('alive'); time.sleep(0.05)\nrun()",
}


@pytest.fixture
def stand_in(micropython, roomy_console, cli, tmp_path):
    needs(shutil.which("setsid"), "setsid, to give MicroPython a terminal")
    with ExitStack() as stack:

        def start(quirks, main=LOOP, installed=False):
            (tmp_path / "rom/lib").mkdir(parents=True)
            (flash := tmp_path / "flash").mkdir()
            (flash / "main.py").write_text(main)
            if installed:
                install(flash)
            line = stack.enter_context(Line(UnixBoard(micropython, flash, quirks)))
            line.board.wait_until(lambda: b"alive" in line.board.printed)
            return line

        yield start


@pytest.mark.parametrize(
    ("quirks", "main"),
    [
        (["keeps_input", "read_only_lib", "no_file_names"], "reads_stdin"),
        (["resets_on_open", "no_room_for_native_code"], "asyncio"),
        pytest.param(["keeps_input"], "prints_from_a_thread", marks=pytest.mark.paced),
        pytest.param(["watchdog"], "watchdog", marks=pytest.mark.paced),
    ],
    ids=str,
)
@pytest.mark.waits
def test_the_journey(stand_in, quirks, main):
    line = stand_in(quirks, MAINS[main])
    board, model = line.board, Perceptron(2)
    Path("log.py").write_text("for n in range(9): print(n, 7, sep=',')")
    options = {"device": line.url, "timeout": 4}
    kernel = "portable" if "no_room_for_native_code" in quirks else "viper"
    assert qceptron.flash(model=model, **options).kernel == kernel
    result = qceptron.compare(*blobs(40), epochs=1, **options)
    assert result.passed and result.kernel == kernel
    assert qceptron.pull(**options).to_bytes() == model.to_bytes()
    boots, board.printed = board.boots, b""
    assert qceptron.record("rows.csv", run="log.py", count=6, label="a", **options).rows == 6
    board.wait_until(
        lambda: board.boots > boots and board.printed.rpartition(b">>>")[2].count(b"alive")
    )
    assert not board.bites and not list((board.flash.parent / "rom").rglob("*.*"))


def test_one_ctrl_c_comes_first_and_is_enough_where_input_outlives_it(stand_in):
    class Tap(Cable):
        sent = b""

        def to_board(self, data):
            self.sent += data
            return data

    line = stand_in(["keeps_input"], installed=True)
    line.cable = Tap()
    with connect(line.url):
        assert line.cable.sent.rfind(b"\x03") == 0


def test_a_program_that_has_ended_and_reused_builtin_names_is_saved_and_restarted(stand_in):
    main = "from qceptron_device.learner import Learner\nfrom qceptron_core import Perceptron\n"
    main += "Learner(Perceptron(1)).learn([5], 1)\nsum = type = list = exec = 0\nprint('alive')"
    line = stand_in([], main, installed=True)
    assert qceptron.pull(line.url).steps == 1
    line.board.wait_until(lambda: line.board.printed.count(b"alive") == 2)


def test_a_flash_that_fills_the_filesystem_takes_its_files_away_again(stand_in, monkeypatch):
    monkeypatch.setattr(flashing._Install, "_check_room", lambda *_: None)
    line = stand_in(["small_filesystem"], "print('alive')")
    monkeypatch.setattr(Connection, "detach", lambda board: board.channel.port.close())
    with pytest.raises(qceptron.DeviceError, match="ran out of room"):
        qceptron.flash(line.url)
    with open_connection(line.url, 8, print) as board:
        assert not transfer.survey(board).staged


@pytest.mark.paced
@pytest.mark.waits
def test_a_watchdog_that_shows_only_when_it_bites_is_fed_from_then_on(stand_in):
    line = stand_in(["watchdog"], MAINS["hidden_watchdog"], installed=True)
    bites = []

    def dawdle(done, _):
        if done % 4 == 0:
            bites.append(line.board.bites)
            time.sleep(0.7)

    result = qceptron.compare(*blobs(40), epochs=1, device=line.url, progress=dawdle)
    assert result.passed and bites[-1] == 1
    line.board.wait_for(b"alive")


def test_flash_stops_before_it_changes_anything(stand_in, cli):
    line = stand_in(["small_filesystem"])
    done = cli(f"flash --device {line.url}")
    assert done.status == 3 and "KB free" in done.err and "Writing" not in done.err
    assert [path.name for path in line.board.flash.iterdir()] == ["main.py"]
    line.board.wait_for(b"alive")


def test_without_mpy_cross_flash_sends_source(board, monkeypatch):
    monkeypatch.setitem(sys.modules, "mpy_cross", None)
    assert not qceptron.flash(board.url).compiled
    assert {path.suffix for path in board.board.flash.rglob("*.*")} == {".py"}


@pytest.mark.parametrize(
    ("system", "machine", "wanted"),
    [
        ("linux", "x86_64", True),
        ("linux", "armv7l", True),
        ("linux", "armv6l", False),
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
        ("darwin", "arm64", True),
    ],
)
def test_mpy_cross_is_required_only_where_it_has_a_build(system, machine, wanted):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [marker] = [need.marker for need in map(Requirement, listed) if need.name == "mpy-cross"]
    host = {"sys_platform": system, "platform_machine": machine, "platform_version": "1"}
    assert marker.evaluate(host) == wanted


def test_doctor_prints_one_block_and_changes_no_file(cli, board):
    files = sorted(board.board.flash.rglob("*"))
    done = cli(f"doctor --device {board.url}")
    lines = {line[:11].strip(): line[11:] for line in done.out.splitlines()[1:-1]}
    assert done.status == 0 and lines["Result"] == "PASS" and "micropython 1.29" in lines["Board"]
    assert "viper_logistic" in lines["Native"] and lines["Not used"] == "thumb"
    assert "steps right" in lines["Classes"] and "learn" in lines["Speed"]
    assert sorted(board.board.flash.rglob("*")) == files


def test_doctor_reports_a_wrong_board(cli, board):
    wrong = "from qceptron_core import Perceptron\nPerceptron.predict = lambda *_: 0"
    (board.board.flash / "lib/qceptron_device/__init__.py").write_text(wrong)
    done = cli(f"doctor --json --device {board.url}")
    assert done.status == 1 and done.json["failures"] == ["Classes", "Values"]
