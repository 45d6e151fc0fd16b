import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import qceptron
from qceptron.output_files import csv_text, printable
from support.commands import ROOM
from support.samples import blobs, write_csv


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_no_output_replaces_an_input(cli, link):
    Path("d.csv").write_bytes(ROOM.read_bytes())
    link("d.csv", "alias.csv")
    cli("train d.csv --epochs 1 -o m.qcp")
    model = Path("m.qcp").read_bytes()
    for command in (
        "train d.csv -o ./d.csv",
        "compare d.csv --trace alias.csv",
        f"compare {ROOM} --test d.csv -o alias.csv",
        "predict m.qcp d.csv -o alias.csv",
        "predict m.qcp d.csv -o m.qcp",
    ):
        assert cli(command).status == 2
    assert Path("d.csv").read_bytes() == ROOM.read_bytes() and Path("m.qcp").read_bytes() == model


def test_standard_input_is_an_input_too(tmp_path):
    path = tmp_path / "d.csv"
    path.write_bytes(ROOM.read_bytes())
    statuses = []
    for output in (path, tmp_path / "m.qcp"):
        with path.open() as file:
            command = [
                sys.executable,
                "-m",
                "qceptron",
                "train",
                "-",
                "--epochs",
                "1",
                "-o",
                output,
            ]
            statuses.append(subprocess.run(command, stdin=file, capture_output=True).returncode)
    assert statuses == [2, 0] and path.read_bytes() == ROOM.read_bytes()


def test_ctrl_c_leaves_earlier_files_intact(tmp_path):
    outputs = {"trace": tmp_path / "t.csv", "output": tmp_path / "m.qcp"}
    qceptron.compare(ROOM, epochs=1, **outputs)
    earlier = {path: path.read_bytes() for path in outputs.values()}

    def interrupt(done, _):
        if done > 2500:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        qceptron.compare(ROOM, progress=interrupt, **outputs)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == earlier


WRITERS = [
    "train d.csv --epochs 1 -o",
    "compare d.csv --epochs 1 --trace",
    "check d.csv --report",
    "predict m.qcp d.csv -o",
    "export m.qcp -o",
]


def test_an_output_replaces_only_a_file_of_its_own_kind(cli):
    write_csv("d.csv", *blobs(30, 2, 2))
    cli("train d.csv --epochs 1 -o m.qcp")
    for at, command in enumerate(WRITERS):
        Path(f"own{at}.h" if "export" in command else f"own{at}").touch()
    written = sorted(Path().glob("own*"))
    for command, path in [*zip(WRITERS, written, strict=True)] * 2:
        assert cli(command, path).status == 0
    theirs = [b"x,y\n1,2\n", b"row,volts\n1,2.5\n", b"row,x,y\n2,1,0\n", b"<!doctype html>mine"]
    for command, own in zip(WRITERS, written, strict=True):
        for content in theirs + [path.read_bytes() for path in written if path != own]:
            (other := Path("other").with_suffix(own.suffix)).write_bytes(content)
            done = cli(command, other)
            assert done.status == 2 and "is kept" in done.err and other.read_bytes() == content


def test_a_header_is_replaced_only_while_it_is_unedited(cli):
    cli("train", write_csv("d.csv", *blobs(30)), "--epochs 1 -o m.qcp")
    cli("export m.qcp -o m.h")
    text = Path("m.h").read_bytes()
    for edited in (text + b"int mine;\n", text.replace(b"M_INPUTS 4", b"M_INPUTS 5")):
        Path("m.h").write_bytes(edited)
        assert cli("export m.qcp -o m.h").status == 2 and Path("m.h").read_bytes() == edited
    Path("m.h").write_bytes(text.replace(b"\n", b"\r\n"))
    assert cli("export m.qcp -o m.h").status == 0


def test_users_text_stays_text(cli):
    values, labels = blobs(40, 2, 2)
    names = np.array(["=HYPERLINK(1)", "@x\x1b[2J"])[labels]
    with Path("d.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["+a", "[red]b\x1b]0;t\x07", "-y"], *zip(*values.T, names, strict=True)]
        )
    runs = [
        cli("compare d.csv --epochs 3 --trace t.csv -o m.qcp"),
        cli("show m.qcp"),
        cli("predict m.qcp d.csv"),
    ]
    assert not any("\x1b" in run.out + run.err for run in runs) and "[red]b" in runs[1].out
    cells = [
        c
        for text in (Path("t.csv").read_text(), runs[2].out)
        for row in csv.reader(text.splitlines())
        for c in row
    ]
    assert "'=HYPERLINK(1)" in cells and "'-y" in cells
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)


def test_a_model_file_carries_none_of_the_training_rows():
    values, labels = blobs()
    model = qceptron.train(values, labels, epochs=5).model
    remembered = np.reshape(model.memory[4:], (48, 5))
    assert list(remembered[:, -1] % 256) == [0] * 16 + [1] * 16 + [2] * 16
    rows = {tuple(model.sample_from(row)) for row in values}
    assert not rows & {tuple(sample) for sample in remembered[:, :-1].tolist()}


def test_escaping():
    assert [csv_text(text) for text in ("-1", "+1", "-1+2", " =a", "a=b")] == [
        "-1",
        "+1",
        "'-1+2",
        "' =a",
        "a=b",
    ]
    assert printable("a\x1b[0m\r\x9b\u202e\u00b0") == "a\\x1b[0m\\r\\x9b\\u202e\u00b0"


# pyserial picks its Windows backend by itself there, so only its own import of termios is allowed.
_LIKE_WINDOWS = """
import os, sys, serial, serial.tools.list_ports
for name in ("termios", "tty", "pty", "fcntl"): sys.modules[name] = None
del os.openpty, os.fork
from qceptron.cli import main
main()
"""


def test_the_host_needs_no_termios_and_survives_a_cp1252_console(tmp_path):
    (tmp_path / "d.csv").write_text(
        ROOM.read_text().replace("co2", "CO\u2082").replace("empty", "\u7a7a"), "utf-8"
    )
    python = [sys.executable, "-c", _LIKE_WINDOWS]
    setting = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONIOENCODING": "cp1252"},
        "encoding": "cp1252",
    }
    with subprocess.Popen([*python, "sim"], stdout=subprocess.PIPE, **setting) as server:
        try:
            port = server.stdout.readline().strip()
            assert port.startswith("socket://")
            for command, expected in (
                ("compare d.csv --epochs 1 --trace t.csv -o m.qcp", "PASS"),
                (f"compare d.csv --epochs 1 --device {port}", "PASS"),
                ("show m.qcp", "CO\\u2082"),
                ("predict m.qcp d.csv", "\\u7a7a"),
            ):
                done = subprocess.run([*python, *command.split()], capture_output=True, **setting)
                assert done.returncode == 0 and expected in done.stdout, done.stderr
        finally:
            server.terminate()
    assert "CO\u2082" in (tmp_path / "t.csv").read_text("utf-8")
