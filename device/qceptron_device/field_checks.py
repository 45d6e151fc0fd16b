"""The wrapper checks of what a model does in the field. See wrapper_checks.py."""

import struct

from qceptron_core import Perceptron, configure, rehearsal
from qceptron_core.hints import Pairs, Sequence
from qceptron_core.layout import DITHER
from qceptron_device.learner import Learner

_SAMPLES = ([70000, -300, 5], [90048, -812, 5], [70000, -1324, 5])


def lessons(kernel: "str | None") -> Pairs:
    """With a row of each of two classes, a lesson is itself and then both rows by turns."""
    taught, plain = Perceptron(3, kernel=kernel), Perceptron(3, rate=0.25, kernel=kernel)
    for model in (taught, plain):
        for column in range(3):
            configure.set_scaling(model, column, 80000 * (not column), 1, 5)
    rehearsal.reserve(taught, 1)
    taught.teach(_SAMPLES[0], 0)
    plain.span("weights")[:] = taught.span("weights")
    plain.words[DITHER] = taught.words[DITHER]
    taught.teach(_SAMPLES[1], 1)
    for y in [1, 0] + [1, 0] * 15 + [1]:
        plain.learn(_SAMPLES[y], y)
    yield from zip(taught.span("weights"), plain.span("weights"))
    yield taught.steps, 34

    # With no scaling set, two samples come to lie a deviation from 0, to within a factor of 2^0.5.
    model = Perceptron(3, classes=("a", "b"), kernel=kernel)
    for y in range(2):
        model.teach(_SAMPLES[y], y)
    for y, scaled in enumerate(([-313, 256, 0], [313, -256, 0])):
        yield model.predict(_SAMPLES[y]), y
        yield from zip(model.span("inputs")[1:], scaled)
    yield from _glitches(kernel)


def classes(kernel: "str | None") -> Pairs:
    learner = Learner(Perceptron(3, classes=("a",), kernel=kernel), path=None)
    for y, name in enumerate("abc"):
        yield learner.add_class(name), y
        for known in range(y):
            yield learner.predict(_SAMPLES[known]), known
        yield learner.predict(_SAMPLES[y]) == y, not y
        yield from _memory_of(learner.model, range(y))
        yield learner.novelty(_SAMPLES[y]) > 100, True
        learner.teach(_SAMPLES[y], y)
        yield learner.predict(_SAMPLES[y]), y
        yield learner.novelty(_SAMPLES[y]), 0
    learner.forget(1)
    yield from _memory_of(learner.model, (0, 2))
    yield learner.name_of(2) == "c", True
    for y in range(3):
        yield learner.predict(_SAMPLES[y]) == y, y != 1
        yield learner.novelty(_SAMPLES[y]) > 100, y == 1
    yield from _changes(kernel)


def _changes(kernel: "str | None") -> Pairs:
    """Rows keep their weights, a new class starts below the rest, and what was learned stays."""
    model = Perceptron(3, 3, rate=0.5, kernel=kernel)
    corners = ([900, 0, 0], [0, 900, 0], [0, 0, 900])
    model.novelty(corners[0])  # for a profile in which no class has been taught
    rehearsal.reserve(model, 2)
    rehearsal.remember(model, corners[1], 1, 9)
    for y in range(3):
        model.learn(corners[y], y)
    model.add_class("new")
    yield rehearsal.rows_of(model, 1)[0][1], 9
    model.predict([0, 0, 0])
    yield model.scores[3] < min(model.scores[:3]), True
    model.forget(0)
    for y in (1, 2):
        yield model.predict(corners[y]), y


def _glitches(kernel: "str | None") -> Pairs:
    """A first one is outvoted, 8 in a row are passed over, and a ninth is a new level."""
    model = Perceptron(1, classes=("a",), kernel=kernel)
    for reading in (1 << 28,) + (20000, 20060, 20020, 20040) * 2:
        model.teach([reading], 0)
    yield max(model.memory), 20060
    yield model.novelty([20030]) < 100 < model.novelty([20300]), True
    steps = model.steps
    for step in range(9):
        model.teach([65535], 0)
        yield model.steps - steps, step == 8


def _memory_of(model: Perceptron, taught: "Sequence[int]") -> Pairs:
    """It must hold the sample of each of these classes, and nothing else."""
    for y in range(len(model.classes)):
        rows = [list(row) for row, _ in rehearsal.rows_of(model, y)]
        yield rows == [_SAMPLES[y]] * (y in taught), True
    yield sum([word == _SAMPLES[1][0] for word in model.memory]), 1 in taught


def trims(kernel: "str | None") -> Pairs:
    """The model answers 2 x + 64. Its real values are 16 + reading / 4."""
    model = Perceptron(1, rule="lms", kernel=kernel)
    configure.set_weights(model, [[2]], [0.25])
    model.units = struct.pack("<dd", 0.25, 16) * 2
    learner = Learner(model, path=None)
    learner.trim([[100]], [300])
    yield learner.predict([-200]), -300
    learner.trim([[100], [300]], [50, 650])
    yield learner.predict([-200]), -850
    learner.trim_real([[16.0], [80.0]], [20.0, 52.0])
    yield learner.predict([-200]), -84
    learner.untrim()
    yield learner.predict([-200]), -336
    # These scatter too widely to prove a slope, and prove 300 - 9 * 1600 / 5 / 300 of the offset.
    learner.trim([[0], [20], [40], [60], [80]], [404, 364, 444, 444, 564])
    yield learner.predict([-200]), -46

    model = Perceptron(1, 2, "lms", kernel=kernel)
    configure.set_target_scaling(model, 1, 5000, 11)
    model.trim([[0]], [[30, 5070]])
    model = Perceptron.from_bytes(model.to_bytes(), kernel)
    yield from zip(model.predict([0]), (30, 5070))
    model.untrim()
    yield from zip(model.predict([0]), (0, 5000))
