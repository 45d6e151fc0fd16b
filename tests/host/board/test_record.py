import socket
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qceptron
from support.movements import NAMES, frame, stream

BOOT = b"ets Jun  8 2016 00:22:57\r\nrst:0x1 (POWERON_RESET)\r\nmode:2\r\n\xff\xfe 115200\r\n42\r\n"


@contextmanager
def printing(data, then_close=False, wait=0.02):
    """A board that prints this soon after its port opens."""
    with socket.create_server(("127.0.0.1", 0)) as server:

        def serve():
            with suppress(OSError), server.accept()[0] as client:
                time.sleep(wait)
                client.sendall(data)
                if not then_close:
                    client.recv(1)

        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield f"socket://127.0.0.1:{server.getsockname()[1]}"


def rows(count, start=0):
    return b"".join(b"%d,-%d.5\r\n" % (n, n) for n in range(start + 1, start + count + 1))


def test_recordings_are_appended_with_their_number(cli):
    with printing(b"7,-77.5\r\n" + BOOT + rows(2) + b"3\r\n" + rows(9, 2), wait=0.3) as url:
        done = cli(f"record --device {url} --label wave --count 3 --columns a,b -o d.csv --json")
    assert (done.json["rows"], done.json["number"]) == (3, 1)
    with printing(b"\nb:1 a:2\r\nc:1 a:2\r\n1,2,3\r\n5,6\r\n8,-8") as url:
        done = cli(f"record --device {url} --label '=tap' --seconds 1 -o d.csv --json")
    assert (done.json["rows"], done.json["refused"]) == (2, 2)
    assert Path("d.csv").read_text().splitlines() == [
        "recording,a,b,label",
        "1,7,-77.5,wave", "1,1,-1.5,wave", "1,2,-2.5,wave",
        "2,2,1,'=tap", "2,5,6,'=tap",
    ]  # fmt: skip


def test_boot_noise_and_a_cut_first_line_do_not_set_the_columns(cli, monkeypatch):
    monkeypatch.setattr("qceptron.board.recording._QUIET_SECONDS", 60)
    with printing(b"7,-77.5\r\n" + rows(3) + BOOT + rows(1, 3)) as url:
        cli(f"record --device {url} --label a --count 4 -o d.csv")
    with printing(BOOT + rows(5)) as url:
        cli(f"record --device {url} --label a --count 4 -o e.csv")
    expected = ["recording,x1,x2,label", *(f"1,{n},-{n}.5,a" for n in range(1, 5))]
    assert (
        Path("d.csv").read_text().splitlines() == Path("e.csv").read_text().splitlines() == expected
    )


def test_status_lines_between_rows_and_very_short_takes(cli):
    lines = b"".join(row + b"\nbattery:3.3\n" for row in rows(4).split())
    with printing(b"\n" + lines) as url:
        assert cli(f"record --device {url} --count 4 -o d.csv --json").json["rows"] == 4
    with printing(b"\n" + rows(2)) as url:
        assert cli(f"record --device {url} --seconds 1 -o e.csv --json").json["rows"] == 2
    with printing(b"\nall is well\n") as url:
        assert "'all is well'" in cli(f"record --device {url} --seconds 1 -o f.csv").err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_spreadsheet_keeps_its_form(cli, encoding):
    Path("d.csv").write_text("Recording;a;b;Label\n4;1,5;2,25;x", encoding)
    with printing(b"\n" + rows(1)) as url:
        assert cli(f"record --device {url} --label y --count 1 -o d.csv").status == 0
    assert Path("d.csv").read_text(encoding) == "Recording;a;b;Label\n4;1,5;2,25;x\n5;1;-1,5;y\n"


def test_rows_of_other_columns_are_refused(cli):
    earlier = "recording,a,b,c,label\n1,1,2,3,x\n"
    Path("d.csv").write_text(earlier)
    with printing(rows(20)) as url:
        done = cli(f"record --device {url} --label y -o d.csv")
    assert done.status == 2 and "2 numbers" in done.err and Path("d.csv").read_text() == earlier


@pytest.mark.parametrize("form", ["{}lbs,{}", "{} lbs, {}", "x1: {}lbs x2: {}", "x1={} lbs, x2={}"])
def test_units_are_dropped_and_never_mixed(cli, form):
    volts = ["1.2V", "1.4V", "1.1V", "1.", "1.3V", "900mV", "1.5V"]
    lines = "".join(f"\n{form.format(n, cell)}" for n, cell in enumerate(volts))
    with printing(lines.encode()) as url:
        done = cli(f"record --device {url} --seconds 5 -o d.csv")
    assert done.status == 2 and "row 5" in done.err and "900mV" in done.err and "'V'" in done.err
    assert Path("d.csv").read_text() == "recording,x1,x2\n1,0,1.2\n1,1,1.4\n1,2,1.1\n1,4,1.3\n"


@pytest.mark.parametrize(
    "form",
    [
        "\x1b[0;32mI (1{n}00) env: a={n} b=-{n}.5\x1b[0m",
        "09:15:0{n}.120 > {n},-{n}.5;",
        "[00:00:0{n}.300,000] <inf> env: ({n}, -{n}.5)",
        "DATA: {n} -{n}.5",
    ],
)
def test_prefixed_lines_among_those_of_other_tags(cli, form):
    other = b"I (90) calibration: 7,8\nW (95) wifi: retry 3\n"
    lines = [form.format(n=n).encode() + b"\r\n" for n in range(1, 5)]
    for _ in range(2):  # into a new file, then into one that has its columns
        with printing(b"".join([b"\n", BOOT, other, *lines[:3], other, lines[3]])) as url:
            done = cli(f"record --device {url} --count 4 --seconds 5 -o d.csv")
        assert "'calibration'" in done.err
    expected = [f"{take},{n},-{n}.5" for take in (1, 2) for n in range(1, 5)]
    assert Path("d.csv").read_text().splitlines()[1:] == expected


def test_labels_are_not_recorded_as_numbers(cli):
    with printing(b"\n1.5,1A\n2.5,2C\n3.5,3B\n") as url:
        done = cli(f"record --device {url} --seconds 5 -o d.csv")
    assert done.status == 2 and "2C" in done.err and not Path("d.csv").exists()


def test_a_lost_port_and_ctrl_c_keep_the_rows_so_far(cli):
    with printing(b"\n" + rows(5), then_close=True) as url:
        done = cli(f"record --device {url} --label a -o d.csv --json")
    assert done.status == 3 and done.json["partial"] == {"rows": 5}

    def interrupt(count):
        if count == 2:
            raise KeyboardInterrupt

    with printing(b"\n" + rows(5)) as url:
        assert qceptron.record("d.csv", device=url, label="b", progress=interrupt).rows == 2
    assert len(Path("d.csv").read_text().splitlines()) == 1 + 5 + 2


def test_a_script_that_crashes_shows_its_traceback(cli, bare_board):
    Path("log.py").write_text("import no_such_sensor")
    done = cli(f"record --device {bare_board.url} --label a --run log.py -o d.csv")
    assert done.status == 3 and "no_such_sensor" in done.err and not Path("d.csv").exists()


@pytest.mark.parametrize(("ending", "status"), [("pass", 0), ("raise OSError(5)", 3)])
def test_a_script_that_crashes_after_some_rows_fails_and_keeps_them(
    cli, bare_board, ending, status
):
    Path("log.py").write_text(f"for n in range(5):\n print(n, 2 * n, sep=',')\n{ending}")
    done = cli(f"record --device {bare_board.url} --count 9 --run log.py -o d.csv")
    assert done.status == status and ("OSError" in done.err) == bool(status)
    assert len(Path("d.csv").read_text().splitlines()) == 6


@pytest.mark.parametrize(("room", "kept"), [(10, 0), (32, 0), (48, 1), (67, 2)])
def test_a_full_disk_leaves_whole_rows(tmp_path, room, kept):
    resource = pytest.importorskip("resource")
    path, limits = tmp_path / "d.csv", resource.getrlimit(resource.RLIMIT_FSIZE)
    with printing(b"\n" + rows(9)) as url, pytest.raises(qceptron.InputError) as raised:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            qceptron.record(path, device=url, label="square", columns=["a", "b"], count=9)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "cannot add" in str(raised.value) and path.exists() == bool(kept)
    if kept:
        whole = "".join(f"1,{n},-{n}.5,square\n" for n in range(1, kept + 1))
        assert path.read_text() == "recording,a,b,label\n" + whole
        assert f"the {kept} rows so far" in str(raised.value)


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_stream_is_cut_into_a_recording_for_each_movement(cli, is_lost):
    readings, starts = stream(NAMES * 2)
    readings.insert(0, "ms", range(0, 10 * len(readings), 10))
    with printing(b"\n" + readings.to_csv(index=False, header=False).encode(), is_lost) as url:
        count = len(readings) + is_lost
        done = cli(f"record --device {url} --events --label a --count {count} -o d.csv")
    spans = pd.read_csv("d.csv").groupby("recording").x1.agg(["min", "max"]) / 10
    assert done.status == 3 * is_lost and len(spans) == 6
    assert (spans["min"] < starts).all() and (spans["max"] > starts + 40).all()


def test_a_movement_that_the_end_cuts_short_is_left_out(cli):
    readings, starts = stream(["left"] * 6)
    with printing(b"\n" + readings.to_csv(index=False).encode()) as url:
        done = cli(f"record --device {url} --events --label a --count {starts[-1] + 25} -o d.csv")
    assert pd.read_csv("d.csv").recording.nunique() == 5 and "left out 1" in done.err


def test_a_stream_with_no_movement_is_kept_whole(cli):
    with printing(b"\n" + stream([], apart=300)[0].to_csv(index=False).encode()) as url:
        done = cli(f"record --device {url} --events --label idle --count 300 -o d.csv --json")
    assert (done.json["rows"], done.json["movements"]) == (300, 0)


def test_slow_movements_in_noise_are_found(tmp_path):
    time = np.arange(2000)
    slow = 200 * np.sin(time % 500 / 300 * 2 * np.pi) * (time % 500 < 300)
    readings = np.roll(slow, 100)[:, None] + np.random.default_rng(0).normal(0, 15, (2000, 3))
    with printing(b"\n" + frame(readings.round()).to_csv(index=False).encode()) as url:
        found = qceptron.record(output := tmp_path / "d.csv", device=url, events=True, count=2000)
    assert found.movements == pd.read_csv(output).recording.nunique() == 4
