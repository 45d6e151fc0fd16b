"""Scripts that measure the heap taken by the core with a 16-input, 3-class model, then the agent.

Each runs on its own: the WebAssembly port collects garbage only between scripts.
"""

import struct

from qceptron.link.channel import encode, symbols_of
from qceptron.link.device import writes_of
from qceptron_core import Perceptron
from qceptron_device import protocol

_MEASURE = ("gc.collect()", "print(gc.mem_alloc())")
WITH_WINDOW = """import gc
gc.collect()
before = gc.mem_alloc()
from qceptron_core import Perceptron
m = Perceptron.from_bytes({data})
m.predict(m.window.features)
gc.collect()
print(gc.mem_alloc() - before)"""


def scripts(model_bytes: bytes | None, kernel: str | None = None) -> list[str]:
    """With no bytes, the model is built on the board."""
    data = model_bytes or Perceptron(16, 3).to_bytes()
    make = (
        f"Perceptron.from_bytes(data, {kernel!r})"
        if model_bytes
        else f"Perceptron(16, 3, kernel={kernel!r})"
    )
    return [
        f"import gc\nm = x = 0\ndata = bytes.fromhex({data.hex()!r})",
        f"gc.collect()\nline = bytes.fromhex({_session(data, kernel).hex()!r})",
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
    columns = struct.pack("<2i", 0, 7) * 17
    requests = [
        (protocol.BEGIN, symbols_of(len(model), 0)),
        *writes_of(model),
        (protocol.SET_MODEL, (kernel or "").encode()),
        (protocol.BEGIN, symbols_of(len(columns), 0)),
        *writes_of(columns),
        (protocol.SET_COLUMNS, b""),
        (protocol.LEARN, bytes(17)),
    ]
    frames = (encode(kind, number, symbols) for number, (kind, symbols) in enumerate(requests))
    return encode(protocol.HELLO, 0, symbols_of(1)) + b"".join(frames)
