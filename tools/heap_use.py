"""Scripts that measure the heap taken by the core with a 16-input, 3-class model, then the agent.

Each runs on its own: the WebAssembly port collects garbage only between scripts.
"""

import struct

from qceptron.link.channel import symbols_of
from qceptron_core import Perceptron
from qceptron_core.frames import OVERHEAD, Frame
from qceptron_device import protocol

_MEASURE = ("gc.collect()", "print(gc.mem_alloc())")


def scripts(model_bytes: bytes | None, kernel: str | None = None) -> list[str]:
    """With no bytes, the model is built on the board."""
    data = model_bytes or Perceptron(16, 3).to_bytes()
    make = (
        f"Perceptron.from_bytes(data, {kernel!r})"
        if model_bytes
        else f"Perceptron(16, 3, kernel={kernel!r})"
    )
    return [
        f"import gc\ndata = {data!r}\nline = {_session(data, kernel)!r}\nm = x = 0",
        *_MEASURE,
        f"from qceptron_core import Perceptron\nm = {make}",
        "x = m.new_sample()\nm.learn(x, 1)\nm.predict(x)",
        *_MEASURE,
        "from qceptron_device.agent import Agent\nm = x = Agent(lambda *_: None)",
        "m.receive(line, len(line))\nassert m.commands.model.steps == "
        f"{Perceptron.from_bytes(data).steps + 1}",
        *_MEASURE,
    ]


def parse(printed: str) -> tuple[int, int]:
    start, core, agent = map(int, printed.split())
    return core - start, agent - start


def _session(model: bytes, kernel: str | None) -> bytes:
    """The frames that load a model and teach it one row."""
    requests = [(protocol.HELLO, symbols_of(1))]
    columns = struct.pack("<2i", 0, 7) * 17
    for blob, use in (
        (model, (protocol.SET_MODEL, (kernel or "").encode())),
        (columns, (protocol.SET_COLUMNS, b"")),
    ):
        requests.append((protocol.BEGIN, symbols_of(len(blob), 0)))
        numbers = [int.from_bytes(blob[at : at + 3], "little") for at in range(0, len(blob), 3)]
        requests += [
            (protocol.WRITE, symbols_of(*numbers[at : at + 13]))
            for at in range(0, len(numbers), 13)
        ]
        requests.append(use)
    requests.append((protocol.LEARN, bytes(17)))
    line = b""
    for number, (kind, symbols) in enumerate(requests):
        frame = Frame()
        frame.kind, frame.sequence = kind, max(0, number - 1) & 127
        frame.add_symbols(symbols)
        line += frame.seal()[: frame.size + OVERHEAD]
    return line
