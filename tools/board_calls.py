"""The calls that are counted on a board, each beside its peer, as the bodies of timing loops.

ulab's steps are the leanest that we could write: no function call, no separate bias, and the
scaling folded into the weights. They are handed an array of floats, unless ours is handed a list.
"""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Call:
    name: str
    ours: str
    peer: str = ""
    # Lines that come before each loop.
    before: str = ""
    before_peer: str = ""


# The loop's target `y` keeps changing, so that most answers are wrong.
OURS = """
from qceptron_core import Perceptron
from qceptron_device import bench
m = Perceptron.from_bytes(Files.data["/m"])
x, targets, names = bench.sample_for(m), [bench.target_for(m, n) for n in range(64)], m.classes
readings, predict, learn, teach = list(x), m.predict, m.learn, m.teach
novelty, predict_real, learn_real = m.novelty, m.predict_real, m.learn_real
"""
FAILED = """from qceptron_core import Perceptron, verdicts
print(Perceptron(1).kernel, *[n for n in verdicts if not verdicts[n] and n not in "thumb teaching"])
"""
PEERS = """
from math import exp
from ulab import numpy as np
targets, names = [n % (classes or 2) for n in range(64)], "abcdefghijklmnopqrstuvwxyz" * 3
names, readings, column = list(names), [at * 89 % 512 for at in range(inputs + 1)], (outputs, 1)
floats = [(reading - 255) / 256 for reading in readings]
w, v = np.zeros((outputs, inputs + 1) if outputs > 1 else inputs + 1) + 0.37, np.array(floats)
dot, argmax, to_array, total = np.dot, np.argmax, np.array, np.sum
least, largest, all_exp, maximum = np.min, np.max, np.exp, np.maximum
"""
_LEARNER = "from qceptron_device.learner import Learner\nlearner = Learner(m, None)"
_FRACTIONS = "values = [reading + 0.25 for reading in x]"
_IN_UNITS = """import struct
m.units = struct.pack("<dd", 0.01, 0) * len(m.span("clips"))
values = [0.01 * reading + 0.002 for reading in x]"""
_PROFILE = """means, weights = np.ones((classes, inputs)) * 0.37, np.ones((classes, inputs)) * 0.9
u = v[1:]"""
_DISTANCE = "gaps = u - means\ngaps *= weights\ngaps *= gaps\nleast(total(gaps, axis=1))"
_GAINS = """gains = all_exp(nets - largest(nets))
gains *= -0.01 / total(gains)
gains[y] += 0.01
"""
_SOFTMAX = f"nets = dot(w, v)\n{_GAINS}w += gains.reshape(column) * v"
_LEARN, _PREDICT, _REAL = "learn(x, y)", "predict(x)", "predict_real(values)"


def of_a_classifier(classes: int) -> list[Call]:
    answer = "argmax(dot(w, {}))" if classes > 2 else "dot(w, {}) >= 0"
    step = _SOFTMAX if classes > 2 else "w += v * (0.01 * (y - 1 / (1 + exp(-dot(w, v)))))"
    of_whole, of_real = (
        f"names[{answer.format(f'to_array({n})')}]" for n in ("readings", "floats")
    )
    loop = "learner.name_of(learner.predict(readings))"
    return [
        Call("`predict`", _PREDICT, answer.format("v")),
        Call("`learn`", _LEARN, step),
        Call("`learner.name_of(learner.predict(a list))`", loop, of_whole, _LEARNER),
        Call("`novelty`", "novelty(x)", _DISTANCE, before_peer=_PROFILE),
        Call("`alarm`", "alarm(x)", _DISTANCE, "alarm = m.alarm", _PROFILE),
        Call("`confidence`", "confidence()", before="confidence = m.confidence\npredict(x)"),
        Call("`predict_real`, in units", _REAL, of_real, _IN_UNITS),
        Call("`predict_real`, fractions in whole columns", _REAL, of_real, _FRACTIONS),
        Call(
            "`learn_real`",
            "learn_real(values, names[y])",
            f"v = to_array(floats)\n{step}",
            _IN_UNITS,
        ),
        Call("`learn_rows`, a row", "m.learn_rows(rows)", step, "rows = bench.rows_for(m)"),
        Call("`learner.learn`", "learner.learn(x, y)", step, _LEARNER),
        Call("`learner.teach`", "learner.teach(x, y)", before=_LEARNER),
    ]


_MISTAKE = "if (dot(w, v) >= 0) != y:\n    w += v * (0.01 if y else -0.01)"
_AVERAGED = _MISTAKE + "\nmean += w"
_MARGIN = "sign = 2 * y - 1\nif sign * dot(w, v) < 1:\n    w += v * (0.01 * sign)"
_PASSIVE = """sign = 2 * y - 1
loss = 1 - sign * dot(w, v)
if loss > 0:
    w += v * (sign * min(0.01, loss / dot(v, v)))"""
_NORMALISED = "w += v * (0.01 * (y - dot(w, v)) / (1 + dot(v, v)))"
_EMLEARN = """import emlearn_linreg
step, u = emlearn_linreg.new(inputs, 0.0, 0.0, 0.001).step, array("f", floats[1:])
targets = [array("f", [-1]), array("f", [1])] * 32"""
_HIDDEN = "first, second = np.ones((8, inputs + 1)) * 0.37, np.ones((outputs, 8)) * 0.37"
_FORWARD = "h = maximum(dot(first, v), 0)\nnets = dot(second, h)\n"
_BACKWARD = f"""{_FORWARD}{_GAINS}first += (dot(gains, second) * (h > 0)).reshape((8, 1)) * v
second += gains.reshape(column) * h"""
# The settings of each model, and its calls.
OF_OTHER_MODELS: list[tuple[dict[str, Any], list[Call]]] = [
    ({"rule": "perceptron"}, [Call("`learn`, `perceptron`", _LEARN, _MISTAKE)]),
    ({"rule": "margin"}, [Call("`learn`, `margin`", _LEARN, _MARGIN)]),
    ({"rule": "averaged"}, [Call("`learn`, `averaged`", _LEARN, _AVERAGED, "", "mean = w * 1")]),
    ({"rule": "pa"}, [Call("`learn`, `pa`", _LEARN, _PASSIVE)]),
    ({"rule": "nlms"}, [Call("`learn`, `nlms`", _LEARN, _NORMALISED)]),
    ({"rule": "lms"}, [
        Call("`learn`, `lms`", _LEARN, "w += v * (0.001 * (y - dot(w, v)))"),
        Call("the same, beside emlearn", _LEARN, "step(u, y)", before_peer=_EMLEARN),
        Call("`predict`, a value", _PREDICT, "dot(w, v)"),
        Call("`predict_real`, a value", _REAL, "dot(w, to_array(floats))", _IN_UNITS),
    ]),
    ({"rule": "lms", "curves": 17}, [
        Call("`predict`, a value, 17 knots", _PREDICT),
        Call("`learn`, `lms`, 17 knots", _LEARN),
    ]),
    ({"curves": 17}, [Call("`predict`, 17 knots", _PREDICT)]),
    ({"rule": "lms", "outputs": 3}, [Call("`predict`, 3 targets", _PREDICT, "dot(w, v)")]),
    ({"outputs": 3, "hidden": 8}, [
        Call("`learn`, 8 hidden neurons", _LEARN, _BACKWARD, before_peer=_HIDDEN),
        Call("`predict`, 8 hidden neurons", _PREDICT, _FORWARD + "argmax(nets)", "", _HIDDEN),
    ]),
]  # fmt: skip

_READINGS = """window, targets = m.window, range(64)
push, push_real, axes = window.push, window.push_real, range(len(window.axes))
rows = [[(n * n * 577 + axis * 1291) % 4001 for axis in axes] for n in targets]
reals, wait = [[0.5 + reading for reading in row] for row in rows], window.wait
for row in rows * (window.length // 64): push(row)
wait[0] = 9999"""
OF_A_WINDOW = [
    Call("`push`", "push(rows[y])", before=_READINGS),
    Call("`push_real`", "push_real(reals[y])", before=_READINGS),
    Call("the `push` that gives a sample", "wait[0] = 1\npush(rows[y])", before=_READINGS),
]
# The readings go on with a movement that has given its event, or with one that fills the window.
_MOVING = _READINGS.replace("wait[0] = 9999", "movement = window.movement")
OF_EVENTS = [replace(call, before=_MOVING) for call in OF_A_WINDOW]
OF_EVENTS[2] = replace(OF_EVENTS[2], ours="movement[3] = 0\npush(rows[y])")

# A trained model is taught samples like its own. A new one gets 30 of each class in turn.
LESSONS = """
from qceptron_core import Perceptron, rehearsal
def lessons(m, samples):
    times, x = [], m.new_sample()
    for turn, (row, y) in enumerate(samples):
        for at in range(len(x)):
            x[at] = row[at] + (turn * 577 + at * 1291) ** 2 % 401 - 200
        start = ticks_us()
        m.teach(x, y)
        times.append(ticks_diff(ticks_us(), start))
    return sum(times[1:]) // len(times[1:]), max(times[1:])
m = Perceptron.from_bytes(Files.data["/m"])
classes = range(len(m.classes))
rows = [[list(row) for row, _ in rehearsal.rows_of(m, y)] for y in classes]
mean, _ = lessons(m, [(rows[y][n % 4], y) for n in range(24) for y in classes])
print("`teach`, a trained model", mean)
m = Perceptron(len(m.features), classes=m.classes)
mean, most = lessons(m, [(rows[y][n % 4], y) for y in classes for n in range(30)])
print("`teach` from nothing, on average", mean)
print("`teach` from nothing, the slowest", most)
"""
# The files lie in RAM, so that no filesystem's work is counted.
FILES = """
import io, os, vfs
class File(io.BytesIO):
    def __exit__(self, *_): pass
    def __enter__(self): return self
class Disk:
    files = {}
    def mount(self, *_): pass
    def chdir(self, _): pass
    def getcwd(self): return ""
    def remove(self, name): raise OSError(2)
    def stat(self, name):
        if name not in self.files: raise OSError(2)
        return (0x8000, 0, 0, 0, 0, 0, self.files[name].seek(0, 2), 0, 0, 0)
    def open(self, name, mode):
        if mode == "wb": self.files[name] = File()
        self.files[name].seek(0)
        return self.files[name]
for name in ("model.qcp", "model.qcp.bak"):
    Disk.files[name] = File(bytes(Files.data["/m"]))
    Disk.files[name].write(b"Q")
vfs.mount(Disk(), "/disk")
os.chdir("/disk")
Disk.statvfs = lambda *_: (4096,) * 10
def timed(name, call):
    gc.collect()
    start = ticks_us()
    found = call()
    print(name, ticks_diff(ticks_us(), start))
    return found
def start():
    from qceptron_device.learner import Learner
    return Learner()
learner = timed("import, and `Learner()`", start)
x = learner.model.new_sample()
timed("the first `teach`", lambda: learner.teach(x, 0))
learner.checkpoint()
learner.learn(x, 1)
timed("a checkpoint", learner.checkpoint)
"""
