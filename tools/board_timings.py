"""The part of count_instructions.py that runs on the Cortex-M3. Timings are in microseconds.

ulab's steps stand in the timing loop itself, with everything bound to locals. The peers are handed
floats that are already scaled.
"""

import gc
from array import array
from math import exp
from time import ticks_diff, ticks_us  # type: ignore[attr-defined]

from qceptron_core import Perceptron, verdicts  # type: ignore[attr-defined]
from qceptron_device import bench

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(data: bytes, kernel: str) -> Perceptron:
    model = Perceptron.from_bytes(data, kernel)
    assert all(verdicts.values()), "a native module failed its self-test"
    return model


def _targets(model: Perceptron, repeats: int) -> "list[int]":
    return [bench.target_for(model, step) for step in range(repeats)]


def _floats(count: int) -> "list[float]":
    return [(index * 89 % 512 - 255) / 256 for index in range(count)]


def learner(model: Perceptron, repeats: int) -> int:
    from qceptron_device.learner import Learner

    learn = Learner(model, None).learn
    return bench.time_learning(learn, bench.sample_for(model), _targets(model, repeats), repeats)


def fresh_buffers(model: Perceptron, repeats: int) -> int:
    samples, predict = [bench.sample_for(model) for _ in range(repeats)], model.predict
    gc.collect()
    start = ticks_us()
    for x in samples:
        predict(x)
    return int(ticks_diff(ticks_us(), start))


def a_list(model: Perceptron, repeats: int) -> int:
    return bench.time_calls(model.predict, list(bench.sample_for(model)), repeats)


def real_values(model: Perceptron, repeats: int) -> int:
    values = [500 + 100 * value for value in _floats(len(model.features))]
    return bench.time_calls(model.predict_real, values, repeats)


def pushes(window: "Any", repeats: int, longest: bool = False) -> int:
    """Each reading comes in a buffer of its own. With `longest`, the slowest push of them."""
    axes, push = range(len(window.axes)), window.push
    rows = [array("i", [(n * n * 577 + a * 1291) % 4001 for a in axes]) for n in range(repeats)]
    slowest = 0
    for row in rows * (1 + window.length // repeats):
        start = ticks_us()
        push(row)
        slowest = max(slowest, ticks_diff(ticks_us(), start))
    gc.collect()
    start = ticks_us()
    for row in rows:
        push(row)
    return slowest * repeats if longest else int(ticks_diff(ticks_us(), start))


def longest_push(window: "Any", repeats: int) -> int:
    return pushes(window, repeats, True)


def _ulab(inputs: int, outputs: int) -> "tuple[Any, Any, Any]":
    from ulab import numpy

    weights = numpy.zeros((outputs, inputs) if outputs > 1 else inputs)
    return numpy, weights, numpy.array(_floats(inputs))


def ulab_learn(model: Perceptron, repeats: int) -> int:
    outputs, targets, rate, one_exp = len(model.scores), _targets(model, repeats), 0.01, exp
    np, w, x = _ulab(len(model.features) + 1, outputs)
    dot, all_exp, largest, total, column = np.dot, np.exp, np.max, np.sum, (outputs, 1)
    gc.collect()
    start = ticks_us()
    if outputs == 1:
        for y in targets:
            w += x * (rate * (y - 1 / (1 + one_exp(-dot(w, x)))))
    else:
        for y in targets:
            nets = dot(w, x)
            gains = all_exp(nets - largest(nets))
            gains *= -rate / total(gains)
            gains[y] += rate
            w += gains.reshape(column) * x
    return int(ticks_diff(ticks_us(), start))


def ulab_predict(model: Perceptron, repeats: int) -> int:
    np, w, x = _ulab(len(model.features) + 1, len(model.scores))
    w += 0.37  # software floats multiply by zero sooner
    dot, argmax = np.dot, np.argmax
    gc.collect()
    start = ticks_us()
    if len(model.scores) == 1:
        for _ in range(repeats):
            _ = dot(w, x) >= 0
    else:
        for _ in range(repeats):
            argmax(dot(w, x))
    return int(ticks_diff(ticks_us(), start))


def ulab_lms(model: Perceptron, repeats: int) -> int:
    np, w, x = _ulab(len(model.features), 1)
    dot, rate, targets = np.dot, 1 / (16 * len(x)), [-1.0, 1.0] * (repeats // 2)
    gc.collect()
    start = ticks_us()
    for y in targets:
        w += x * (rate * (y - dot(w, x)))
    return int(ticks_diff(ticks_us(), start))


def emlearn_lms(model: Perceptron, repeats: int) -> int:
    import emlearn_linreg

    x = array("f", _floats(len(model.features)))
    step = emlearn_linreg.new(len(x), 0.0, 0.0, 1 / (16 * len(x))).step
    return bench.time_learning(step, x, [array("f", [-1]), array("f", [1])] * 32, repeats)


def lessons(inputs: int, classes: int, kernel: str, each: int) -> "tuple[int, int, int]":
    """Teaches class by class from nothing. The first lesson; the others' mean, and their most."""
    model, times = Perceptron(inputs, classes, kernel=kernel), []
    x = model.new_sample()
    for step in range(each * classes):
        y = step // each
        for column in range(inputs):
            noise = (step * 577 + column * 1291) ** 2 % 2003
            x[column] = 20000 + (y * 7 + column * 3) % 5 * 900 + noise
        gc.collect()
        start = ticks_us()
        model.teach(x, y)
        times.append(ticks_diff(ticks_us(), start))
    return times[0], sum(times[1:]) // len(times[1:]), max(times[1:])


def novelties(model: Perceptron, repeats: int) -> int:
    return bench.time_calls(model.novelty, bench.sample_for(model), repeats)
