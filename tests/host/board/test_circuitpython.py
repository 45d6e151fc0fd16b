"""CircuitPython boards, as imitated on MicroPython's unix port and on CircuitPython's own."""

import json
import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

import qceptron
from qceptron.board import recording
from qceptron.board.drive import ThroughDrive, find_drive
from qceptron.link import discovery
from qceptron_core import Perceptron
from support.circuitpython_board import UID, CircuitPythonBoard
from support.commands import ROOM
from support.interpreters import VECTORS, circuitpython, needs, run_on
from support.lines import Line
from support.samples import blobs

only_built = pytest.mark.parametrize("plug_in", ["built"], indirect=True)

HELLO = 'print("Hello World!")'
COUNTING = "import time\nfor n in range(5): print(n, 7, sep=','); time.sleep(0.01)"
LEARNING = """
import time
from qceptron_device.learner import Learner
learner = Learner()
while True:
    learner.learn([2100, 400, 300, 800], 1)
    print("learned", learner.model.steps)
    time.sleep(0.01)
"""


@pytest.fixture
def mount(monkeypatch):
    """Lists a folder among this computer's FAT drives."""
    drives = []
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: drives)
    return lambda root: drives.append(SimpleNamespace(device=root, mountpoint=root, fstype="vfat"))


@pytest.fixture(params=["imitated", "built"])
def plug_in(request, micropython, roomy_console, cli, tmp_path):
    needs(shutil.which("setsid"), "setsid, to give the stand-in a terminal")
    program = micropython if request.param == "imitated" else circuitpython()
    with ExitStack() as stack:

        def start(has_usb=True):
            (drive := tmp_path / "CIRCUITPY").mkdir()
            (drive / "code.py").write_text(HELLO)
            line = stack.enter_context(Line(CircuitPythonBoard(program, drive, has_usb)))
            line.board.wait_until(lambda: b"Press any key" in line.board.printed)
            return line

        yield start


def run(board, code, until):
    """What the board prints, after a reset, up to that text."""
    (board.flash / "code.py").write_text(code)
    board.printed = b""
    board.reset()
    board.wait_until(lambda: until in board.printed.rpartition(b"code.py output")[2])
    return board.printed.decode()


def await_restart(board, text):
    board.wait_until(lambda: text in board.printed.rpartition(b">>> ")[2])


def test_a_stock_board_is_flashed_through_its_drive_and_then_learns(cli, plug_in, mount):
    line = plug_in()
    board, drive, device = line.board, line.board.flash, f"--device {line.url}"
    cli("train", ROOM, "--epochs 1 -o room.qcp")
    (drive / "model.qcp").write_bytes(old := Perceptron(2).to_bytes())
    (core := drive / "lib/qceptron_core").mkdir()
    (core / "gone.mpy").write_bytes(b"old")
    (core / "._curves.mpy").write_bytes(b"from macOS")
    mount(drive)
    done = cli("flash --model room.qcp", device)
    assert "CircuitPython 10.2.1" in done.out and "1 removed; compiled" in done.out, done.err
    assert "kept as model.qcp.1" in done.out and (drive / "model.qcp.1").read_bytes() == old
    assert (drive / "code.py").read_text() == HELLO and len(list(core.parent.iterdir())) == 2
    await_restart(board, b"Hello World!")
    done = cli("compare", ROOM, "--teach --epochs 1", device)
    assert done.status == 0 and "circuitpython 10.2.1, portable" in done.out, done.out + done.err

    before_learning = run(board, LEARNING, b"learned 305").partition("learned 301")[0]
    done = cli("pull -o m.qcp", device)
    assert "300 steps" in done.out and "could not save" in done.err and "remount" in done.err

    (drive / "boot.py").write_text(re.findall("`(.*)`", before_learning)[0])
    assert "read-only" not in run(board, LEARNING, b"learned 305")
    steps = qceptron.pull(line.url).steps
    assert steps >= 305
    await_restart(board, b"learned %d" % (steps + 1))

    (drive / "mine.qcp").write_bytes(Path("room.qcp").read_bytes())
    run(board, LEARNING.replace("Learner()", "Learner(path='mine.qcp')"), b"learned 305")
    assert "learns into mine.qcp" in cli("pull -o m.qcp", device).err


def test_a_board_with_only_a_serial_line_is_flashed_through_that(cli, plug_in):
    line = plug_in(has_usb=False)
    model = Perceptron(2)
    assert qceptron.flash(line.url, model=model).runtime == "CircuitPython"
    assert (line.board.flash / "model.qcp").read_bytes() == model.to_bytes()
    done = cli(f"doctor --device {line.url}")
    assert done.status == 0 and "10.2.1 on MicroChip-SAMD51" in done.out, done.out + done.err
    assert float(re.findall(r"learn ([\d.]+) us", done.out.replace(",", ""))[0]) > 0


def test_record_leaves_out_the_status_bar(plug_in, monkeypatch):
    line = plug_in()
    Path("log.py").write_text(COUNTING)
    assert qceptron.record("run.csv", device=line.url, run="log.py").rows == 5
    await_restart(line.board, b"Press any key")
    (line.board.flash / "code.py").write_text(COUNTING)
    listen = recording._lines  # the board restarts once the port is open
    monkeypatch.setattr(recording, "_lines", lambda *a, **k: line.board.reset() or listen(*a, **k))
    qceptron.record("heard.csv", device=line.url, count=5, seconds=10)
    assert Path("heard.csv").read_text() == Path("run.csv").read_text()


def test_flash_writes_to_no_other_boards_drive(cli, plug_in, mount, tmp_path):
    line = plug_in()
    (other := tmp_path / "other").mkdir()
    (other / "boot_out.txt").write_text("UID:0123456789ABCDEF\n")
    mount(other)
    for option, cause in (("", "was not found"), ("--drive other", "is not the drive")):
        done = cli(f"flash --device {line.url} {option}")
        assert done.status == 3 and cause in done.err
    assert [path.name for path in other.iterdir()] == ["boot_out.txt"]


def drive_at(root):
    root.mkdir()
    (root / "boot_out.txt").write_bytes(f"Board ID:any\r\nUID:{UID}\r\n".encode())
    return root


def test_a_backup_of_the_drive_is_not_taken_for_it(mount, tmp_path, monkeypatch):
    sizes = {"backup": 8_000_000_000, "drive": 1_030_000, "twin": 1_030_000}
    monkeypatch.setattr(shutil, "disk_usage", lambda root: SimpleNamespace(total=sizes[root.name]))
    survey = SimpleNamespace(uid=UID, size=1_024_000)
    mount(drive_at(tmp_path / "backup"))
    with pytest.raises(qceptron.DeviceError, match="was not found"):
        find_drive("port", survey, None)
    mount(drive_at(tmp_path / "drive"))
    assert find_drive("port", survey, None).name == "drive"
    mount(twin := drive_at(tmp_path / "twin"))
    with pytest.raises(qceptron.DeviceError, match="each look like"):
        find_drive("port", survey, None)
    assert find_drive("port", survey, twin) == twin


def test_a_drive_that_cannot_be_written_is_not_blamed_on_the_cable(tmp_path):
    (tmp_path / "lib").write_text("not a folder")
    with pytest.raises(qceptron.DeviceError, match="cannot write to"):
        ThroughDrive(None, tmp_path, "/lib").stage({"qceptron_core/real.mpy": b"C"})


@pytest.mark.parametrize(
    ("interface", "serial_number", "verdict"),
    [
        ("CircuitPython CDC control", None, "yes"),
        ("CircuitPython CDC2 control", UID, "no"),  # the data port
        (None, UID, "yes"),  # Windows
        (None, "0123456789ABCDEF", "no"),
    ],
)
def test_auto_finds_the_console(mount, tmp_path, monkeypatch, interface, serial_number, verdict):
    mount(drive_at(tmp_path / "drive"))
    port = ListPortInfo("port", True)
    vars(port).update(vid=0x239A, pid=0x80F4, interface=interface, serial_number=serial_number)
    monkeypatch.setattr(list_ports, "comports", lambda: [port])
    assert discovery.find_ports()[0].micropython == verdict


@only_built
@pytest.mark.parametrize(
    "options",
    [{"hidden": 4}, {"rule": "averaged"}, {"curves": 4}, {"weight_bits": 16}, {"rule": "pa"}],
    ids=str,
)
def test_other_models_fit_the_stack(plug_in, options):
    line = plug_in()
    qceptron.flash(line.url, drive=line.board.flash)
    result = qceptron.compare(*blobs(40), epochs=1, device=line.url, **options)
    assert result.passed and not result.unchecked


@only_built
def test_the_stack_of_release_9_holds_a_learner_and_compare_names_the_setting(cli, plug_in):
    line = plug_in()
    (line.board.flash / "settings.toml").write_text("CIRCUITPY_PYSTACK_SIZE = 1536")
    model = qceptron.train(ROOM, epochs=1).model
    qceptron.flash(line.url, model=model, drive=line.board.flash)
    run(line.board, LEARNING, b"learned 305")
    done = cli("compare", ROOM, f"--epochs 1 --device {line.url}")
    assert done.status == 3 and "raise CIRCUITPY_PYSTACK_SIZE" in done.err


def test_the_vectors_give_their_results():
    script = "import json, replay\nfor line in open(replay.__file__[:-9] + 'vectors.jsonl'):\n"
    script += " print(json.dumps(replay.replay(json.loads(line), 'portable')))"
    results = list(map(json.loads, run_on("circuitpython", script).splitlines()))
    assert results == [json.loads(line)["expected"] for line in VECTORS.read_text().splitlines()]
