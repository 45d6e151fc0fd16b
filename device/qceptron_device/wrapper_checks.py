"""Checks the calls that `compare` does not stream against the calls that they wrap.

Each check yields pairs of numbers that must be equal, one pair a step. Its models are small and
live in RAM, and its real values are exact in any board's floats.
"""

import struct
from array import array

from qceptron_core import Perceptron, configure
from qceptron_core.hints import Any, Pairs
from qceptron_core.window import Window
from qceptron_device.field_checks import classes, lessons, trims
from qceptron_device.firmware import is_out_of_stack
from qceptron_device.learner import Learner

CALLS = (
    "learn_rows",
    "the _real calls",
    "teach",
    "Learner",
    "Window.push",
    "add_class and forget",
    "trim",
)
_SAMPLES = 4
_FEATURES = 3
# A classifier, a regression that is one kernel call, and one with two targets.
_SHAPES = ((3, "logistic"), (1, "lms"), (2, "lms"))


def run(call: int, kernel: "str | None") -> "tuple[int, str]":
    """The step at which the check fails and how, or 0 if it passes."""
    step, checks = 1, (_rows, _real, lessons, _learner, _window, classes, trims)
    try:
        for got, wanted in checks[call](kernel):
            if got != wanted:
                return step, "gives %s, not %s" % (got, wanted)
            step += 1
    except MemoryError:
        raise
    except Exception as error:
        if is_out_of_stack(error):
            raise
        return step, "raises %r" % error
    return 0, ""


def _twins(shape: "tuple[int, str]", kernel: "str | None") -> "list[Perceptron]":
    return [
        Perceptron(_FEATURES, *shape, rate=0.0625, interval=3, halvings=1, kernel=kernel)
        for _ in range(2)
    ]


def _sample(step: int) -> "list[int]":
    return [(step * 577 + column * 1291) % 1001 - 500 for column in range(_FEATURES)]


def _targets(model: Perceptron, step: int) -> "list[int]":
    return [step % 3] if model.classes else _sample(step + 9)[: len(model.targets)]


def _one_or_all(items: "list[Any]") -> Any:
    return items if len(items) > 1 else items[0]


def _rows(kernel: "str | None") -> Pairs:
    for shape in _SHAPES:
        (batched, single), rows = _twins(shape, kernel), array("i")
        for step in range(_SAMPLES):
            single.learn(_sample(step), _one_or_all(_targets(single, step)))
            rows.extend(array("i", _sample(step) + _targets(single, step)))
        batched.learn_rows(rows)
        yield batched.checksum(), single.checksum()


def _real(kernel: "str | None") -> Pairs:
    """The first input is read as it is, in halves. The other columns are 16 + reading / 4."""
    for shape in _SHAPES:
        real, whole = _twins(shape, kernel)
        configure.set_scaling(real, 0, 0, 4, 1)
        others = _FEATURES - 1 + (0 if real.classes else len(real.targets))
        real.units = struct.pack("<dd", 1, 0) + struct.pack("<dd", 0.25, 16) * others
        for step in range(_SAMPLES):
            x, y = _sample(step), _targets(whole, step)
            values = [x[0] / 2] + [16 + reading / 4 for reading in x[1:]]
            yield real.sample_from(values)[1], x[1]
            real.learn_real(values, _one_or_all(y if real.classes else [16 + n / 4 for n in y]))
            whole.learn(x, _one_or_all(y))
            for name in ("inputs", "learned"):
                yield from zip(real.span(name), whole.span(name))
            said, answer = real.predict_real(values), whole.predict(x)
            if real.classes:
                yield real.classes.index(said), answer
                yield real.classes.index(real.name_of(answer)), answer
            else:
                said, answer = (said, answer) if len(y) == 1 else (said[-1], answer[-1])
                yield int(((said - 16) * 4 + 0.5) // 1), answer


def _learner(kernel: "str | None") -> Pairs:
    wrapped, bare = _twins(_SHAPES[0], kernel)
    learner = Learner(wrapped, path=None)
    for step, name in enumerate(("learn", "teach", "learn_real", "teach")):
        x = _sample(step)
        for each in (learner, bare):
            getattr(each, name)(x, step % 3)
        yield wrapped.checksum(), bare.checksum()
        yield learner.predict(x), bare.predict(x)
        yield (
            int(learner.name_of(step % 3) + learner.predict_real(x)),
            10 * (step % 3) + bare.predict(x),
        )
    yield learner.confidence(), bare.confidence()
    for step in range(6):
        yield learner.blame([0, 1 << 29, 0]), 1
        yield learner.alarm([0, 1 << 29, 0]), step >= 4


def _window(kernel: "str | None") -> Pairs:
    window = Window(_FEATURES, 4, hop=2)
    for step in range(8):
        is_due = step >= 3 and step & 1
        yield window.push(_sample(step * step)), bool(is_due)
        for axis in range(_FEATURES if is_due else 0):
            values = [_sample(at * at)[axis] for at in range(step - 3, step + 1)]
            mean = (sum(values) + 2) // 4
            deviation = (sum([abs(value - mean) for value in values]) + 2) // 4
            difference = (sum([abs(values[at] - values[at + 1]) for at in range(3)]) + 1) // 3
            for at, wanted in enumerate((mean, deviation, max(values) - min(values), difference)):
                yield window.features[4 * axis + at], wanted
    yield len(window.features), 4 * _FEATURES
    limit = (1 << 28) // 4
    for step in range(4):
        window.push([limit, limit + 1, -limit - (step & 1)])
    yield window.clipped, 6
    for axis, wanted in enumerate((limit, limit, -limit)):
        yield window.features[4 * axis], wanted
    window = Window(1, 2)
    yield window.push([5]) + window.push([5]), 1
    yield from zip(window.features, (5, 0, 0, 0))
    window.units = struct.pack("<d", 0.25)
    yield window.push_real([-1.5]) + window.push_real([0.6875]), 1
    yield window.features[2], 9
