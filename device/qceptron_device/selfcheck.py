"""A short run of the installed code. The host runs it too, and compares the checksums."""

import gc
import json

from qceptron_core import Perceptron, runtime
from qceptron_core.delay_line import DelayLine
from qceptron_core.window import Window


def run() -> "tuple[str, int]":
    """The kernel in use, and a checksum of what it learned, saved and loaded."""
    model = Perceptron(4, 3, rate=0.25)
    for step in range(6):
        if step == 3:
            model = Perceptron.from_bytes(model.to_bytes())
        model.learn([(step * 577 + column * 1291) % 5000 - 2500 for column in range(4)], step % 3)
    return model.kernel, model.checksum()


def verdicts() -> str:
    """Tries all native code, and names each part with + if it is used here and - if not."""
    for kernel in ("thumb", "viper"):
        for rule in ("logistic", "lms", "perceptron"):
            try:
                Perceptron(1, rule=rule, kernel=kernel)
            except ValueError:
                pass
    Perceptron(1).teach([0], 0)
    Perceptron(1).predict_real([0])
    Window(1, 2)
    DelayLine(1, 1)
    found = sorted(runtime.verdicts.items())
    return " ".join([("+" if is_used else "-") + name for name, is_used in found])


def self_test() -> None:
    """For `flash`, which wants to know where this code came from too."""
    print("<<")  # still at work
    kernel, checksum = run()
    gc.collect()
    print("<<%s>>" % json.dumps([kernel, checksum, gc.mem_free(), globals().get("__file__", "")]))
