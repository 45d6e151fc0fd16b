"""Finds the least free heap with which each of the manual's programs runs, on a Cortex-M3.

python tools/program_heap.py FIRMWARE.elf [PROGRAM...]

The firmware is MicroPython's for mps2-an385, with littlefs and a heap of 200 KB or more. Figures
are the free KB before the first import. `train`'s estimate is beside it, where there is a model.
"""

import struct
import sys
from pathlib import Path

import numpy as np

from qceptron.learning.training import train
from qceptron.link.repl import RawRepl, ScriptError
from qceptron.model.footprint import peak_heap
from qceptron_core import Perceptron
from qceptron_core.window import Window
from qemu_board import PATIENCE, cortex_m3

_STEP_KB, _LEAST_KB, _MOST_KB = 2, 24, 152
# As a Pico's flash, in the machine's PSRAM. A soft reset leaves it as it is.
_MOUNT = """
import gc, os, sys, vfs
from uctypes import bytearray_at
class Flash:
    data = memoryview(bytearray_at(0x21800000, 1 << 21))
    def readblocks(self, block, buffer, at=0):
        buffer[:] = self.data[block * 4096 + at : block * 4096 + at + len(buffer)]
    def writeblocks(self, block, buffer, at=0):
        self.data[block * 4096 + at : block * 4096 + at + len(buffer)] = buffer
    def ioctl(self, request, _):
        return 512 if request == 4 else 4096 if request == 5 else 0
if {is_new}:
    vfs.VfsLfs2.mkfs(Flash(), progsize=256)
vfs.mount(vfs.VfsLfs2(Flash(), progsize=256), '/flash')
os.chdir('/flash')
"""
_COPY = """
for name, data in Files.data.items():
    parts = name.split('/')[1:]
    for depth in range(1, len(parts)):
        try: os.mkdir('/'.join(parts[:depth]))
        except OSError: pass
    with open(name[1:], 'wb') as file: file.write(data)
"""
_START = """
for name in ('model.qcp', 'model.qcp.bak'):
    if name in os.listdir(): os.remove(name)
if {stored!r}:
    with open({stored!r}, 'rb') as source, open('model.qcp', 'wb') as file:
        while file.write(source.read(256)): pass
gc.collect()
ballast = [None] * 32
for at in range(32):
    ballast[at] = bytearray(max(0, min(8192, gc.mem_free() - {free})))
"""
_IMPORTS = "from qceptron_core import Perceptron\nfrom qceptron_device.learner import Learner\n"
_TEACH = """
for turn in range({turns}):
    for step in range(3):
        {sample}
        learner.teach(x, step % len(learner.model.classes))
        learner.name_of(learner.predict(x))
        {more}
    learner.checkpoint()
"""
_READ = "x = [20000 + 900 * step + turn * at % 77 for at in range(len(learner.model.features))]"
_PUSH = """at = 0
        while not learner.window.push([30000 + at * at * (step + 1) % 999] * 3): at += 1
        x = learner.window.features"""
_WAVE = """for at in range(99):
            if learner.window.push([at * at * (step + 1) % 999 * (at < 60)] * 3): break
        x = learner.window.features"""
_LOAD = "from qceptron_device.storage import load_model\nmodel = load_model()\n"


def teaching(start: str, sample: str, more: str = "", turns: int = 3) -> str:
    return f"{_IMPORTS}learner = {start}\n" + _TEACH.format(turns=turns, sample=sample, more=more)


def gestures(turns: int) -> str:
    return teaching("Learner()", _PUSH, "turn == 1 and learner.add_class('new')", turns)


_ALARM = """from qceptron_core.window import Window
window = Window(3, 64, hop=32, bands=8)
model = Perceptron(36, classes=['healthy'])
model.window = window
"""
# The stored model that each needs, if any, and its calls.
PROGRAMS = {
    "flash": ("", "import qceptron_device.agent as a\na.self_test()"),
    "predict_only": ("room", _LOAD + "model.predict(model.new_sample())"),
    "buttons": ("", teaching("Learner(Perceptron(2, classes=['red', 'green']))", _READ)),
    "gas": (
        "gas",
        _IMPORTS + "learner = Learner()\nlearner.predict([5000])\n"
        "learner.trim([[5000]] * 10 + [[9000]] * 10, [30] * 10 + [90] * 10)\nlearner.checkpoint()",
    ),
    "alarm": ("", _IMPORTS + _ALARM + teaching("Learner(model)", _PUSH, "learner.alarm(x)")),
    "vibration": (
        "vibration",
        "from array import array\n" + _LOAD + "burst = array('H', range(model.window.length))\n"
        "for value in burst: model.window.push((value,))\nmodel.predict(model.window.features)",
    ),
    "gestures": ("gestures", gestures(3)),
    "wand": ("wand", gestures(3).replace(_PUSH, _WAVE)),
    "12x3": ("12x3", teaching("Learner()", _READ)),
    "36x4": ("36x4", teaching("Learner()", _READ, "turn == 1 and learner.add_class('new')")),
    "57x6": ("57x6", teaching("Learner()", _READ)),
}


def models() -> dict[str, Perceptron]:
    random, found = np.random.default_rng(0), {}
    shapes = {"room": (4, 2), "12x3": (12, 3), "36x4": (36, 4), "57x6": (57, 6)}
    windowed = {"gestures": (60, 3), "vibration": (20, 2), "wand": (83, 3)}
    for name, (inputs, classes) in (shapes | windowed).items():
        values = random.normal(20_000, 900, (150, inputs)).round()
        found[name] = train(values, np.arange(150) % classes, epochs=1).model
    for name, window in (
        ("gestures", Window(3, 128, 64, 16)),
        ("vibration", Window(1, 512, 256, 16)),
        ("wand", Window(3, 128, shape=True, level=50)),
    ):
        found[name].features, found[name].window = window.names, window
        found[name].units = struct.pack("<dd", 0.5, 0) * len(window.names)
    counts = random.integers(3000, 12_000, (100, 1))
    gas = train(counts, (counts[:, 0] / 1000).round(1) ** 2 // 1, curves=17, task="regress")
    return found | {"gas": gas.model}


def install(repl: RawRepl) -> None:
    repl.run(_MOUNT.format(is_new=True), PATIENCE)
    repl.run(_COPY, PATIENCE)


def runs_in(repl: RawRepl, kilobytes: int, stored: str, program: str) -> bool:
    repl.soft_reset(PATIENCE)
    repl.run(_MOUNT.format(is_new=False), PATIENCE)
    repl.run(_START.format(stored=stored, free=1024 * kilobytes), PATIENCE)
    try:
        repl.run(program, 10 * PATIENCE)
    except ScriptError as error:
        if "MemoryError" not in str(error):
            raise
        return False
    return True


def least_heap(repl: RawRepl, stored: str, program: str) -> int:
    """A little more is tried too, as gaps in the heap make success uneven."""
    low, high = _LEAST_KB // _STEP_KB, _MOST_KB // _STEP_KB
    while high - low > 1:
        middle = (low + high) // 2
        fits = all(runs_in(repl, _STEP_KB * size, stored, program) for size in (middle, middle + 1))
        low, high = (low, middle) if fits else (middle, high)
    return _STEP_KB * high


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    made = models()
    with cortex_m3(Path(sys.argv[1]), [], {k: v.to_bytes() for k, v in made.items()}) as board:
        install(board)
        for wanted in sys.argv[2:] or PROGRAMS:
            model = made.get(PROGRAMS[wanted][0])
            estimate = f"{peak_heap(model) / 1024:.0f}" if model else ""
            print(f"| {wanted} | {least_heap(board, *PROGRAMS[wanted])} | {estimate} |", flush=True)
