"""A short run of the installed code. The host runs it too, and compares the checksums."""

import gc
import json

from qceptron_core import Perceptron
from qceptron_core.runtime import fastest


def run() -> "tuple[str, int]":
    """The kernel in use, and a checksum of what it learned, saved and loaded."""
    model = Perceptron(4, 3, rate=0.25)
    for step in range(6):
        if step == 3:
            model = Perceptron.from_bytes(model.to_bytes())
        model.learn([(step * 577 + column * 1291) % 5000 - 2500 for column in range(4)], step % 3)
    return model.kernel, model.checksum()


def verdicts() -> str:
    """Tries every native module, and names each with + if it is used here and - if not."""
    from qceptron_core._kernels.selftest import ANSWERS

    names = ["thumb", "state_thumb", "viper"]
    names += [kind + "_viper" for kind in ANSWERS if kind != "layer"]
    return " ".join([("+" if fastest(name, "")[1] else "-") + name for name in names])


def main() -> None:
    print("<<")  # still at work
    import qceptron_device.agent

    print("<<")
    kernel, checksum = run()
    gc.collect()
    path = getattr(qceptron_device.agent, "__file__", "")
    print("<<%s>>" % json.dumps([kernel, checksum, gc.mem_free(), path]))
