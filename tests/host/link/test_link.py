import random
import socket
import time
import tracemalloc

import numpy as np
import pytest

import qceptron
from qceptron.link.channel import encode, symbols_of
from qceptron.link.packing import RowPacker
from qceptron_core import Perceptron
from qceptron_core.files.frames import Receiver, RowReader
from qceptron_device import protocol
from qceptron_device.agent import Agent
from support.commands import ROOM
from support.lines import Cable, HostedBoard, Line, NoisyCable
from support.samples import blobs, plane


def assert_same_as_a_clean_run(data, url, **options):
    result = qceptron.compare(*data, device=url, **options)
    assert result.passed and result.model.steps == result.steps == result.plan.steps
    assert result.model.to_bytes() == qceptron.train(*data, **options).model.to_bytes()
    return result


@pytest.mark.paced
@pytest.mark.waits
def test_100_000_samples_cross_a_bad_cable_to_real_micropython(board):
    board.cable = cable = NoisyCable(seed=1, interrupt_one_in=60_000)
    result = assert_same_as_a_clean_run(plane(1000), board.url, epochs=100, holdout=0)
    assert result.steps == 100_000 and result.resent > 1000 and result.recoveries > 5
    kinds = [
        f"{fault} {way}" for fault in ("flip", "drop", "repeat") for way in ("to board", "to host")
    ]
    assert all(cable.faults[kind] for kind in (*kinds, "stall", "log", "interrupt", "overflow"))


class Garbling(Cable):
    """Damages two of every three scripts that it carries."""

    scripts = 0

    def to_board(self, data):
        self.scripts += data.count(b"_b,_a=")
        return data.replace(b"_b,_a=", b"_b,_a==") if self.scripts % 3 else data


@pytest.mark.paced
def test_a_damaged_script_is_sent_again_without_starting_over(board):
    board.cable = Garbling()
    assert qceptron.compare(ROOM, device=board.url, epochs=1).passed and board.cable.scripts > 6


@pytest.mark.waits
def test_samples_wider_than_the_console_cross_a_bad_cable():
    with Line(HostedBoard(), NoisyCable(seed=2, interrupt_one_in=100_000)) as line:
        result = assert_same_as_a_clean_run(blobs(100, 256, 2), line.url, epochs=5)
    assert result.resent > 100


def test_a_slow_board_that_greets_twice():
    class Slow(Cable):
        held = b""

        def to_board(self, data):
            self.held += data
            if self.held.count(b"#") < 2:
                return b""
            self.to_board = lambda data: data
            return self.held

    with Line(HostedBoard(), Slow()) as line:
        assert qceptron.compare(ROOM, device=line.url, epochs=1).passed


class Watched(Cable):
    """Counts the bytes that the board has not yet answered for."""

    def __init__(self):
        self.sent, self.sizes, self.most = b"", [], 0

    def to_board(self, data):
        self.sent += data
        self.sizes += [len(frame) + 1 for frame in data.split(b"#")[1:]]
        self.most = max(self.most, sum(self.sizes))
        return data

    def to_host(self, data):
        self.sizes.pop(0)
        return data


def test_the_line_is_used_sparingly_and_carries_no_control_byte(monkeypatch):
    monkeypatch.setattr(
        "qceptron.link.channel._LEAST_WAIT", 5
    )  # a timeout writes bytes off as lost
    values = np.random.default_rng(0).integers(0, 4096, (3000, 16))
    with Line(HostedBoard(), Watched()) as line:
        result = qceptron.compare(values, values[:, 0] > 2048, device=line.url, epochs=1)
    assert result.passed and 100 < line.cable.most <= 127
    assert len(line.cable.sent) / 3000 < 34 / 0.8
    # The one Ctrl-C stops whatever was running, before the first frame.
    assert line.cable.sent[0] == 3 and set(line.cable.sent[1:]) <= {*b"# ", *range(128, 256)}


@pytest.mark.parametrize(
    "main", ["", "import time\nwhile True: time.sleep(0.01)"], ids=["repl", "main"]
)
def test_a_reset_in_mid_run_resumes_to_the_same_weights(board, main):
    if main:
        (board.board.flash / "main.py").write_text(main)

    def reset(done, total):
        if done in (700, total - 10):
            board.board.reset()

    result = qceptron.compare(ROOM, device=board.url, epochs=5, progress=reset, timeout=3)
    assert result.passed and result.recoveries >= 1
    assert result.digest == qceptron.compare(ROOM, epochs=5).digest


class Cut(Cable):
    def __init__(self, after, on_cut):
        self._left, self._on_cut = after, on_cut

    def to_board(self, data):
        self._left -= len(data)
        if self._left < 0:
            self._on_cut()
        return data if self._left >= 0 else b""


@pytest.mark.parametrize("port_goes", [True, False], ids=["usb", "uart"])
def test_a_pulled_cable_ends_with_exit_3_and_a_partial_result(cli, port_goes):
    with Line(HostedBoard()) as line:
        line.cable = Cut(30_000, line.unplug if port_goes else lambda: None)
        done = cli("compare", ROOM, f"--device {line.url} --json --timeout 1 -o m.qcp")
    partial = done.json["partial"]
    assert done.status == 3 and "cable" in done.json["error"] and "identical" not in done.json
    assert 2000 < partial["steps"] < partial["planned_steps"]
    assert sum(partial["updates"].values()) == partial["steps"]


def test_a_silent_device(cli):
    with socket.create_server(("127.0.0.1", 0)) as server:
        done = cli(
            "compare", ROOM, f"--device socket://127.0.0.1:{server.getsockname()[1]} --timeout 1"
        )
    assert done.status == 3 and "does not answer" in done.err


def test_rows_survive_packing_at_every_width():
    generator = np.random.default_rng(0)
    highs = np.array([2**width - 1 for width in range(30)] + [2**30 - 2])
    rows = np.vstack([generator.integers(0, highs + 1, (50, 31)), 0 * highs, highs]) - (2**29 - 1)
    packer = RowPacker(rows.astype(np.int32))
    reader, symbols = RowReader(packer.columns), bytearray(packer.pack(rows.astype(np.int32)))
    for number, row in enumerate(rows):
        reader.read(symbols, number * reader.size)
        assert list(reader.row) == list(row)


def agent_in_session():
    """With a model that takes rows of two symbols. `feed` returns its latest reply's kind."""
    receiver = Receiver()
    agent = Agent(lambda data, count: receiver.feed(data, 0, count))
    agent.feed = lambda data: (agent.receive(data, len(data)), receiver.kind)[1]
    agent.feed(encode(protocol.HELLO, 0, symbols_of(1)))
    agent.commands.model = Perceptron(1)
    agent.commands._set_columns(RowReader(np.array([0, 13, 0, 1], "<i4").tobytes()))
    return agent


@pytest.fixture
def agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return agent_in_session()


def test_a_frame_trains_once_and_only_in_its_turn(agent):
    kinds = [agent.feed(encode(protocol.LEARN, n, b"ab")) for n in (0, 0, 2, 1, 0, 1, 2)]
    assert kinds.count(protocol.DONE) == 6 and kinds[2] == protocol.EARLY
    assert agent.commands.model.steps == 3


def peak_bytes_while_fuzzing(agent):
    generator, good = random.Random(0), encode(protocol.LEARN, 0, b"ab")
    before = agent.commands.model.to_bytes()
    tracemalloc.start()
    for _ in range(3000):
        bad = bytearray(good)
        bad[generator.randrange(len(bad))] ^= generator.randrange(1, 256)
        symbols = bytes(generator.randrange(128, 190) for _ in range(70))
        agent.feed(generator.randbytes(20) + bad + b"#" + symbols)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert agent.commands.model.to_bytes() == before
    assert agent.feed(good) == protocol.DONE and agent.commands.model.steps == 1
    return peak


def test_fuzzed_bytes_change_nothing_and_allocate_no_more():
    # tracemalloc counts other threads too. The runs are alike, so what the agent takes is in each.
    assert any(peak_bytes_while_fuzzing(agent_in_session()) < 20_000 for _ in range(3))


def test_sound_frames_of_nonsense_are_answered_and_never_crash_it(agent):
    generator, kinds = random.Random(1), set()
    model, reader = agent.commands.model, agent.commands._reader
    for sequence in range(1500):
        kind = generator.choice([0, *range(protocol.LEARN, protocol.QUIT), 40])
        symbols = bytes(
            generator.choice([0, 0, 0, 1, 8, 127]) for _ in range(generator.randrange(12))
        )
        if sequence % 10 == 0:
            agent.commands.model = model
            agent.commands._set_columns(reader)
        kinds.add(agent.feed(encode(kind, sequence, symbols)))
    assert kinds == {protocol.DONE, protocol.REFUSED, protocol.NO_MEMORY}


def test_a_reply_that_is_only_slow_is_no_retry(monkeypatch):
    class Pausing(Cable):
        replies = 0

        def to_host(self, data):
            self.replies += 1
            time.sleep(0.4 * (self.replies == 60))
            return data

    monkeypatch.setattr("qceptron.link.channel._FIRST_WAIT", 0.1)
    with Line(HostedBoard(), Pausing()) as line:
        result = qceptron.compare(ROOM, device=line.url, epochs=1)
    assert result.passed and result.resent == 0
