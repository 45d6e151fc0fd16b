import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

import qceptron
from qceptron.board import flashing, transfer
from qceptron.link import discovery
from qceptron.link.device import connect
from qceptron.translate import bundle
from qceptron_core import Perceptron, __version__
from support.commands import MPREMOTE, ROOM, ROOT
from support.lines import Cable
from support.samples import blobs

LEARNING = """
import time
from qceptron_device.learner import Learner
learner = Learner()
while True:
    learner.learn([2100, 400, 300, 800], 1)
    print("learned", learner.model.steps)
    time.sleep(0.002)
"""


def files_of(line):
    flash = line.board.flash
    return {
        p.relative_to(flash).as_posix(): p.read_bytes() for p in flash.rglob("*") if p.is_file()
    }


def test_the_journey(cli, bare_board):
    device, flash = f"--device {bare_board.url}", bare_board.board.flash
    done = cli("compare", ROOM, device)
    assert done.status == 3 and "not installed" in done.err and "qceptron flash" in done.err

    cli("train", ROOM, "--epochs 2 -o room.qcp")
    (flash / "notes.txt").write_text("mine")
    installed = cli("flash --model room.qcp --json", device).json
    assert (installed["kernel"], installed["compiled"]) == ("viper", True) and installed[
        "free_bytes"
    ] > 0
    files = files_of(bare_board)
    assert (
        files["model.qcp"] == (flash.parent / "room.qcp").read_bytes()
        and files["notes.txt"] == b"mine"
    )
    assert "lib/qceptron_core/kernels.mpy" in files

    assert cli("compare", ROOM, "--epochs 1", device).status == 0
    timing = cli("bench --inputs 4 --json", device).json
    assert timing["device"]["kernel"] == "viper" and min(timing["timings"][0].values()) > 0
    assert files_of(bare_board) == files

    (flash / "main.py").write_text(LEARNING)
    bare_board.board.reset()
    bare_board.board.wait_for(b"learned 650")
    assert cli("pull -o learned.qcp", device).status == 0
    pulled = qceptron.load_model("learned.qcp").steps
    assert pulled >= 650
    bare_board.board.wait_for(b"learned %d" % (pulled + 400))

    here, there = (cli("predict --json", ROOM, device).json for _ in range(2))
    assert here["passed"] and there["score"]["fixed"] > 0.6
    bare_board.board.wait_for(b"learned")

    assert cli("flash --model room.qcp --json", device).json["previous_model"] == "model.qcp.1"
    assert qceptron.load_model(flash / "model.qcp.1").steps >= pulled + 400
    assert (flash / "main.py").read_text() == LEARNING
    bare_board.board.wait_for(b"learned")


@pytest.fixture
def learning_board(board):
    qceptron.train(ROOM, epochs=1, rehearsal=0, output=board.board.flash / "model.qcp")
    (board.board.flash / "main.py").write_text(LEARNING)
    board.board.reset()
    board.board.wait_for(b"learned 320")
    return board


class Damaging(Cable):
    """Changes one passage, once."""

    def __init__(self, direction, right, wrong):
        self.left = 1

        def damage(data):
            if self.left and right in data:
                self.left -= 1
                return data.replace(right, wrong)
            return data

        setattr(self, direction, damage)


@pytest.mark.parametrize(
    "damage",
    [
        ("to_board", b"qceptron", b"pceptron"),
        ("to_board", b"\x04", b""),
        ("to_board", b"listdir", b"listdiz"),
        ("to_host", b"OK", b"O"),
        ("to_host", b"linux", b"minux"),
        ("to_host", b"\x04", b""),
    ],
    ids=str,
)
@pytest.mark.paced
def test_a_damaged_handshake_loses_no_learning_and_restarts_main(learning_board, damage):
    learning_board.cable = cable = Damaging(*damage)
    assert qceptron.pull(learning_board.url, timeout=4).steps >= 320 and not cable.left
    learning_board.board.wait_for(b"learned")


def test_pull_does_not_pass_off_a_stale_model_or_replace_data(cli, learning_board):
    Path("data.csv").write_text("mine")
    assert cli(f"pull -o data.csv --device {learning_board.url}").status == 2
    assert Path("data.csv").read_text() == "mine"
    flash = learning_board.board.flash
    (flash / "mine.qcp").write_bytes((flash / "model.qcp").read_bytes())
    (flash / "main.py").write_text(LEARNING.replace("Learner()", "Learner(path='mine.qcp')"))
    learning_board.board.reset()
    learning_board.board.wait_for(b"learned 310")
    done = cli(f"pull -o m.qcp --device {learning_board.url}")
    assert done.status == 3 and "mpremote cp :mine.qcp" in done.err
    assert qceptron.load_model(flash / "mine.qcp").steps >= 310


def test_an_interrupted_flash_leaves_the_old_install_and_is_resumed(cli, board, monkeypatch):
    device, core = f"--device {board.url}", board.board.flash / "lib/qceptron_core"
    (core / "gone.mpy").write_bytes(b"old")
    (core / "readme.txt").write_text("mine")
    before, stage, sent = files_of(board), transfer.stage, []

    def stage_some(connection, lib, files):
        sent.append(list(files))
        stage(connection, lib, dict(list(files.items())[: 8 if len(sent) == 1 else None]))
        if len(sent) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(transfer, "stage", stage_some)
    assert cli("flash", device).status == 130 and files_of(board).items() > before.items()
    assert cli("pull -o m.qcp", device).err.count("no stored model")  # so its agent still runs
    (core / "building.mpy").write_bytes(b"torn")
    assert cli("flash", device).status == 0 and sent[1] == sent[0][8:]
    assert {path.name for path in core.rglob("*.*") if path.suffix != ".mpy"} == {"readme.txt"}
    assert not (core / "gone.mpy").exists() and len(list(core.parent.iterdir())) == 2
    assert cli("flash --json", device).json["written"] == 0


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "keeps arriving damaged"), (b"1 // 0", "self-test failed")]
)
def test_a_bad_install_never_replaces_a_good_one(cli, board, monkeypatch, content, cause):
    before, name = files_of(board), "qceptron_core/building.mpy"

    def stage(_, lib, files):
        for each, data in files.items():
            path = Path(lib, transfer.STAGING, each)
            path.parent.mkdir(parents=True, exist_ok=True)
            data = Path(lib, each).read_bytes() if data is None else data
            path.write_bytes(data[:50] if each == name and not content else data)

    def with_a_fault(target):
        return bundle.files_for(target) | {"qceptron_core/building.py": content}

    monkeypatch.setattr(transfer, "stage", stage)
    if content:
        monkeypatch.setattr(flashing, "files_for", with_a_fault)
    done = cli(f"flash --device {board.url}")
    assert done.status == 3 and cause in done.err and files_of(board).items() >= before.items()


@pytest.mark.parametrize(
    ("word", "plain", "native"),
    [
        (0x1306, ".mpy", ".mpy"),
        (0x1106, ".mpy", ".py"),
        (0x1305, ".py", ".py"),
        (0, ".py", None),
        (0x32F06, ".mpy", ".mpy"),
    ],
)
def test_files_match_the_boards_version_and_architecture(tmp_path, word, plain, native):
    names = bundle.write_bundle(tmp_path, bundle.Target.from_mpy_word(word))
    suffixes = {Path(name).stem: Path(name).suffix for name in names}
    assert (suffixes["building"], suffixes.get("kernels")) == (plain, native)


def test_package_json_installs_with_mip(cli, bare_board):
    command = [*MPREMOTE, "connect", bare_board.url, "resume", "mip", "install", "package.json"]
    subprocess.run(
        [sys.executable, *command], cwd=ROOT, check=True, timeout=120, capture_output=True
    )
    assert cli("compare", ROOM, f"--epochs 1 --device {bare_board.url}").status == 0


def test_an_earlier_run_is_taken_over_and_the_repl_left_usable(cli, board):
    class Abandoned(Cable):
        def to_board(self, data):
            return b""

    with connect(board.url, timeout=2):
        board.cable = Abandoned()
    board.cable = Cable()
    assert cli("compare", ROOM, f"--epochs 1 --device {board.url}").status == 0
    with serial.serial_for_url(board.url, timeout=10) as port:
        port.write(b"6 * 7\r")
        assert port.read_until(b"42").endswith(b"42")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "qceptron_core/__init__.py",
            bundle.built(None)["qceptron_core"].text.replace(__version__, "0.0.1").encode(),
            "has qceptron 0.0.1",
        ),
        ("qceptron_device/agent.mpy", b"M\x05\x00\x1f", "another MicroPython version"),
        ("qceptron_core/building.py", b"1 // 0", "ZeroDivisionError"),
        ("qceptron_core/building.py", b"bytearray(1 << 28)", "too big for the free RAM"),
    ],
    ids=["version", "mpy", "crash", "memory"],
)
def test_each_trouble_has_its_own_message(cli, board, name, content, cause):
    (board.board.flash / "lib" / name).write_bytes(content)
    done = cli("compare", ROOM, f"--device {board.url} --json")
    assert done.status == 3 and cause in done.json["error"]


def test_a_model_too_big_for_the_heap(board):
    with pytest.raises(qceptron.DeviceError, match="too big"):
        (board.board.flash / "lib/qceptron_device/__init__.py").write_text(
            "import gc\ngc.collect()\nballast = bytearray(gc.mem_free() - 300_000)"
        )
        qceptron.compare(*blobs(64, 1000, 32), device=board.url, epochs=1, hidden=90)


def test_pull_and_doctor_tell_of_a_checkpoint_that_failed(cli, board):
    (board.board.flash / "model.qcp").write_bytes(Perceptron(2).to_bytes())
    (board.board.flash / "model.qcp.err").write_text("OSError(28,)")
    assert "failed (OSError(28,))" in cli("pull -o m.qcp --device", board.url).err
    done = cli("doctor --device", board.url)
    assert done.status == 1 and "Saving     The latest checkpoint" in done.out


def test_pull_with_nothing_stored(cli, board):
    done = cli(f"pull -o m.qcp --device {board.url}")
    assert done.status == 3 and "no stored model" in done.err and not Path("m.qcp").exists()


def test_ports_that_cannot_be_opened(cli, monkeypatch):
    assert "no port /dev/ttyNONE" in cli("compare", ROOM, "--device /dev/ttyNONE").err
    line, terminal = os.openpty()
    with serial.Serial(os.ttyname(terminal), exclusive=True) as other:
        done = cli("compare", ROOM, f"--device {other.name}")
    os.close(line), os.close(terminal)
    assert done.status == 3 and "in use" in done.err

    def forbid(*_, **__):
        raise serial.SerialException(errno.EACCES, "could not open port")

    monkeypatch.setattr(serial, "serial_for_url", forbid)
    assert "dialout" in cli("compare", ROOM, "--device /dev/ttyNONE").err
    monkeypatch.setenv("QCEPTRON_MICROPYTHON", "/no/such/program")
    done = cli("compare", ROOM, "--device micropython")
    assert done.status == 3 and "QCEPTRON_MICROPYTHON" in done.err


PICO, ADAPTER, MOUSE = (0x2E8A, 5), (0x10C4, 0xEA60), (0x046D, 1)


@pytest.mark.parametrize(
    ("ids", "chosen"),
    [
        ([MOUSE, PICO, ADAPTER], "port1"),
        ([PICO, PICO], "several"),
        ([ADAPTER, MOUSE], "behind port0"),
        ([], "plug one in"),
    ],
)
def test_auto_takes_only_a_lone_board(cli, monkeypatch, ids, chosen):
    ports = [ListPortInfo(f"port{number}", True) for number in range(len(ids))]
    for port, usb_id in zip(ports, ids, strict=True):
        port.vid, port.pid = usb_id
    opened = []

    def refuse(name, *_, **__):
        opened.append(name)
        raise serial.SerialException(errno.EBUSY, "busy")

    monkeypatch.setattr(list_ports, "comports", lambda: ports)
    monkeypatch.setattr(serial, "serial_for_url", refuse)
    assert [port["name"] for port in cli("devices --json").json["ports"]] == [
        p.device for p in ports
    ]
    done = cli("compare", ROOM, "--device auto")
    assert (
        done.status == 3
        and chosen in done.err
        and opened == ([chosen] if chosen == "port1" else [])
    )
    assert [port.micropython for port in discovery.find_ports()].count("yes") == ids.count(PICO)
