"""Checks of what only the source has names for, so they do not run on the built copy."""

import math
import struct

from streams import Random, raises

from qceptron_core import Perceptron
from qceptron_core.files import frames
from qceptron_core.rules.exponential import decay
from qceptron_device import wrapper_checks
from qceptron_device.agent import Agent


def check_decay_keeps_its_stated_error():
    for frac in (0, 5, 12, 21):
        for step in range(0, 1201, 3):
            distance = (step << frac) // 97
            assert abs(decay(distance, frac) / 32768 - math.exp(-distance / 2**frac)) < 0.00025


def check_frames_survive_any_chunking_and_junk():
    random, line, sent = Random(9), b"", []
    for size in (0, 1, 4, 30, 55):
        frame = frames.Frame()
        frame.kind, frame.sequence = size % 7, size
        frame.add_symbols(bytes(random.between(0, 127) for _ in range(size)))
        data = bytes(frame.seal()[: size + 8])
        assert data[:1] == b"#" and min(data[1:]) >= 128
        sent.append((frame.kind, size, frame.text()))
        line += b"log #\xff\r\n" + data[:-1] + data + b"\x85"
    for chunk in (1, 5, len(line)):
        receiver, received = frames.Receiver(), []
        for start in range(0, len(line), chunk):
            position, end = start, min(start + chunk, len(line))
            while position < end:
                position = receiver.feed(line, position, end)
                if receiver.ready:
                    received.append((receiver.kind, receiver.sequence, receiver.text()))
        assert received == sent
    raises(ValueError, frame.add_number, 1)
    raises(ValueError, receiver.feed, b"ab", 0, 3)
    raises(ValueError, frames.RowReader(struct.pack("<2i", 0, 30)).read, bytearray(4), 0)
    return list(line[-12:])


def check_fuzzed_bytes_leave_the_agent_and_its_model_alone():
    def sealed(kind, symbols):
        frame = frames.Frame()
        frame.kind = kind
        frame.add_symbols(symbols)
        return bytes(frame.seal()[: frame.size + 8])

    random, replies = Random(10), []
    agent = Agent(lambda data, count: replies.append(count))
    agent.receive(sealed(1, bytes(4)), 12)
    model = agent.commands.model = Perceptron(1)
    agent.commands._set_columns(frames.RowReader(struct.pack("<4i", 0, 13, 0, 1)))
    before, good = model.to_bytes(), sealed(2, b"ab")
    for _ in range(300):
        bad = bytearray(good)
        bad[random.between(0, 9)] ^= random.between(1, 255)
        line = bytes(random.between(0, 255) for _ in range(20)) + bad + b"#"
        line += bytes(random.between(128, 190) for _ in range(66))
        agent.receive(line, len(line))
    assert model.to_bytes() == before and len(replies) == 1
    agent.receive(good, 10)
    assert model.steps == 1


def check_wrapping_calls_agree_with_what_they_wrap():
    for call, name in enumerate(wrapper_checks.CALLS):
        outcome = wrapper_checks.run(call, None)
        assert outcome == (0, ""), (name, outcome)
