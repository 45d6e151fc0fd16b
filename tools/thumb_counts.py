"""Runs the Thumb kernel on a micro:bit, and counts the instructions that it takes for a model.

That board has no room for the model's class, and no viper for the rest of a step. So the host runs
the model, and the micro:bit repeats the kernel's calls on a copy of its words.
"""

import statistics
from typing import Any

import numpy as np

from qceptron.translate.source import slots_of
from qceptron_core import Perceptron
from qceptron_device import bench
from qemu_board import INSTRUCTIONS_PER_TICK, PATIENCE, PasteRepl

_REPEATS = 100
_TIMER = f"""
from time import ticks_us
def timed(calls, layer):
 start = ticks_us()
 for _ in range({_REPEATS}):
  for call in calls: call(layer)
 return ticks_us() - start
"""


def mirror(repl: PasteRepl, model: Perceptron) -> None:
    """Makes `a` for its words, and its records by their names, as the kernel takes them."""
    start, network = np.frombuffer(model.words, np.int32).ctypes.data, model.network
    layers = {
        name: getattr(network, name) for name in ("output", "hidden") if hasattr(network, name)
    }

    def slot(name: str, value: Any) -> str:
        if isinstance(value, memoryview) and len(value):
            return f"A+{np.frombuffer(value, np.int32).ctypes.data - start}"
        return f"{name}*4" if name in layers else str(value + 0 if isinstance(value, int) else 0)

    repl.run(f"a = kept = None; gc.collect(); a = array('i', range({len(model.words)}))", PATIENCE)
    repl.run("A, kept = address(a), []", PATIENCE)
    for name, record in (layers | {"network": network}).items():
        slots = ",".join(slot(one, getattr(record, one, 0)) for one in slots_of(type(record)))
        repl.run(f"gc.collect(); kept.append(array('i', [{slots}]))", PATIENCE)
        repl.run(f"{name} = address(kept[-1]) >> 2", PATIENCE)


def send(repl: PasteRepl, changes: list[tuple[int, int]]) -> None:
    for start in range(0, len(changes), 12):
        repl.run(f"for at, word in {changes[start : start + 12]}: a[at] = word", PATIENCE)


def of(repl: PasteRepl, model: Perceptron) -> dict[str, float]:
    """For `learn` and for `predict` with no hidden layer, with the Python that makes each call."""
    model, counts = Perceptron.from_bytes(model.to_bytes()), {}
    model.learn(bench.sample_for(model), bench.target_for(model, 1))
    mirror(repl, model)
    send(repl, list(enumerate(model.words)))
    repl.run("gc.collect()" + _TIMER, PATIENCE)
    for name, calls in (("learn", "forward, update"), ("predict", "forward,")):
        # The median of three, as the tick counter now and then steps back.
        ticks = [int(repl.run(f"print(timed(({calls}), output))", PATIENCE)) for _ in range(3)]
        counts[f"`{name}`"] = statistics.median(ticks) * INSTRUCTIONS_PER_TICK / _REPEATS
    return counts
