"""Times a one-output lms model beside the float perceptron that one would write by hand.

Every learning step changes the weights, as the target flips its sign each time.
"""

import gc
from array import array

from qceptron_core import Perceptron
from qceptron_core.runtime import const
from qceptron_device.clock import ticks_diff, ticks_us

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

JOBS = ("learn", "predict", "batch", "bytes", "float_learn", "float_predict", "float_bytes", "free")
BATCH_ROWS = const(16)
_REPEAT_LIMIT = const(1000000)


class FloatPerceptron:
    """As lean as it can be, so that the comparison is fair: no bias, and one call a step."""

    def __init__(self, inputs: int) -> None:
        self.weights = [0.0] * inputs
        self.rate = 1 / (16 * inputs)

    def predict(self, x: "list[float]") -> float:
        weights, net = self.weights, 0.0
        for index in range(len(x)):
            net += weights[index] * x[index]
        return net

    def learn(self, x: "list[float]", error: float) -> None:
        """`error` comes in as the target. Few locals keep the frame off the allocator."""
        weights = self.weights
        for index in range(len(x)):
            error -= weights[index] * x[index]
        error *= self.rate
        for index in range(len(x)):
            weights[index] = weights[index] + error * x[index]


def readings(inputs: int) -> "list[int]":
    return [index * 89 % 512 - 255 for index in range(inputs)]


def time_learning(learn: "Callable[[Any, Any], object]", x: "Any", y: "Any", repeats: int) -> int:
    """Microseconds for `repeats` steps, loop included."""
    other = -y
    gc.collect()
    start = ticks_us()
    for _ in range(repeats):
        learn(x, y)
        y, other = other, y
    return ticks_diff(ticks_us(), start)


def time_calls(call: "Callable[[Any], object]", x: "Any", repeats: int) -> int:
    gc.collect()
    start = ticks_us()
    for _ in range(repeats):
        call(x)
    return ticks_diff(ticks_us(), start)


def measure(job: int, inputs: int, repeats: int, kernel: "str | None" = None) -> int:
    """Microseconds for `repeats` calls, or bytes of heap; 0 where a runtime cannot tell those."""
    if job >= len(JOBS) or repeats > _REPEAT_LIMIT or not 1 <= inputs <= 1024:
        raise ValueError("no such benchmark")
    name = JOBS[job]
    if name == "free":
        return min(_free(), (1 << 28) - 1)
    x: Any = readings(inputs)
    y: Any
    if name.startswith("float"):
        x, y = [value / 256 for value in x], 1.0
    else:
        x, y = array("i", x), 256
        Perceptron(1, rule="lms", kernel=kernel)  # loads the code, which is not the model's RAM
    before = _free()
    model: Any
    if name.startswith("float"):
        model = FloatPerceptron(inputs)
    else:
        model = Perceptron(inputs, rule="lms", kernel=kernel)
    model.learn(x, y)
    if name.endswith("bytes"):
        return max(0, before - _free())
    if name.endswith("predict"):
        return time_calls(model.predict, x, repeats)
    if name == "batch":
        rows = array("i", range(BATCH_ROWS * (inputs + 1)))
        for index in range(len(rows)):
            row, column = divmod(index, inputs + 1)
            rows[index] = x[column] if column < inputs else (-y, y)[row & 1]
        model.learn_rows(rows)
        return time_calls(model.learn_rows, rows, repeats)
    return time_learning(model.learn, x, -y, repeats)


def _free() -> int:
    gc.collect()
    return gc.mem_free() if hasattr(gc, "mem_free") else 0
