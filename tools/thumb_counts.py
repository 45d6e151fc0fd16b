"""Counts the instructions that the Thumb kernel takes for a model's calls, on a micro:bit.

That board has no room for the model's class, and no viper for the other stages. So the host runs
the model, and the micro:bit repeats the kernel's calls on a copy of its words.
"""

import statistics
from unittest import mock

from qceptron_core import Perceptron
from qceptron_core._kernels import portable
from qceptron_device import bench
from qemu_board import INSTRUCTIONS_PER_TICK, PATIENCE, PasteRepl

_REPEATS = 100
_TIMER = f"""
from time import ticks_us
def timed(run, a, layers):
 start = ticks_us()
 for _ in range({_REPEATS}):
  for layer in layers: run(a, layer)
 return ticks_us() - start
"""


def of(repl: PasteRepl, model: Perceptron) -> dict[str, float]:
    """For `learn` and for `predict`, with the Python that makes each kernel call."""
    with mock.patch.object(portable, "run", wraps=portable.run) as run:
        model = Perceptron.from_bytes(model.to_bytes(), "portable")
    x, counts = bench.sample_for(model), {}
    repl.run(f"a = None; gc.collect(); a = array('i', range({len(model.words)})){_TIMER}", PATIENCE)
    for name, arguments in (("learn", (x, bench.target_for(model, 1))), ("predict", (x,))):
        run.reset_mock()
        getattr(model, name)(*arguments)
        for start in range(0, len(model.words), 16):
            words = list(model.words[start : start + 16])
            repl.run(f"for i, w in enumerate({words}): a[{start} + i] = w\ngc.collect()", PATIENCE)
        repl.run("layers = []", PATIENCE)
        for call in run.call_args_list:
            repl.run(f"layers.append(array('i', {list(call.args[1])}))", PATIENCE)
        # The median of three, as the tick counter now and then steps back.
        ticks = [int(repl.run("print(timed(run, a, layers))", PATIENCE)) for _ in range(3)]
        counts[f"`{name}`"] = statistics.median(ticks) * INSTRUCTIONS_PER_TICK / _REPEATS
    return counts
