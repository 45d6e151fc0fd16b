"""With the heap locked, any allocation raises MemoryError."""

from array import array

import micropython
from streams import LIMIT, SHAPES, Random, draw, model_of, signals

from qceptron_core import configure
from qceptron_core.delay_line import DelayLine
from qceptron_core.window import Window


def _locked(call, first, second=None, third=None):
    """Spelled out, since a call with `*` allocates."""
    micropython.heap_lock()
    try:
        if second is None:
            call(first)
        elif third is None:
            call(first, second)
        else:
            call(first, second, third)
    finally:
        micropython.heap_unlock()


def lock_catches_a_big_int():
    try:
        _locked(lambda value: value * value, 32768)
    except MemoryError:
        return True
    return False


def _exercise(model, x, y):
    model.predict(x)
    model.learn(x, y)
    model.predict(x)
    model.checksum()
    assert model.features and model.kernel and model.classes is not None


def _judge(model, x):
    model.predict(x)
    assert 0 <= model.confidence() <= 100 and model.blame(x) >= 0 and model.alarm(x) <= 1


def at_extremes(model, random):
    """Every weight and reading at an end of its range, with like signs and with mixed ones."""
    for column in range(0, len(model.features), 2):
        multiplier = random.between(1, 1 << random.between(0, 28))
        configure.set_scaling(model, column, random.edgy(LIMIT), multiplier, random.between(1, 30))
    model.checksum()
    for weight, reading in ((1, 1), (1, -1), (-1, 1), (-1, -1), (0, 0)):
        x, y = draw(model, random, LIMIT)
        for index in range(*model.spans["learned"]):
            model.words[index] = weight * (LIMIT - 1) or random.edgy(LIMIT - 1)
        for column in range(len(x)):
            x[column] = reading * LIMIT or x[column]
        _locked(_exercise, model, x, y)


def run_every_format():
    """Returns how many formats were accepted, and so tried."""
    random, tried = Random(1), 0
    for shape in SHAPES:
        for inputs in (1, 3, 64, 1024):
            for bits, weight_bits in ((2, 4), (2, 30), (12, 30), (16, 30), (16, 12)):
                if inputs == 1024 and weight_bits < 30:
                    continue
                for exponent in range(10, -30, -2):  # the highest rate that the format accepts
                    try:
                        form = {"input_bits": bits, "weight_bits": weight_bits}
                        model = model_of(shape, inputs, rate=2.0**exponent, **form)
                    except ValueError:
                        continue
                    at_extremes(model, random)
                    tried += 1
                    break
    return tried


def run_odd_formats():
    random, tried = Random(2), 0
    for _ in range(1500):
        form = {"input_bits": random.between(2, 16), "input_frac": random.between(-4, 16)}
        form.update(weight_frac=random.between(-4, 40), rate=2.0 ** random.between(-24, 8))
        try:
            model = model_of(
                SHAPES[random.between(0, len(SHAPES) - 1)], random.between(1, 9), **form
            )
        except ValueError:
            continue
        at_extremes(model, random)
        tried += 1
    return tried


def run_teaching_and_windows():
    from qceptron_device.learner import Learner

    random, model = Random(3), model_of(SHAPES[7])
    with open("model.qcp", "wb") as file:
        file.write(model.to_bytes())
    learner = Learner()
    learner.teach(*draw(model, random))
    learner.novelty(draw(model, random)[0])
    for _ in range(300):
        x, y = draw(model, random, LIMIT)
        _locked(learner.teach, x, y)
        _locked(learner.predict, x)
        _locked(learner.novelty, x)
    for shape in SHAPES[:2] + SHAPES[3:4] + SHAPES[7:9] + ({"input_bits": 16}, {"input_bits": 2}):
        model, size = model_of(shape, 3), 1
        model.teach(*draw(model, random))
        for _ in range(60):  # the scaling keeps having to widen, and now and then to narrow
            _locked(model.teach, *draw(model, random, size))
            size = min(size * random.between(1, 3), LIMIT)
    for shape in (SHAPES[-1], {"input_bits": 16, "follow": 6}, {"weight_frac": 8, "rate": 1}):
        model = model_of(shape, 3)
        for size in (900, 900, 900, 9, LIMIT) * 9:
            model.teach(*draw(model, random))
            _locked(_judge, model, draw(model, random, size)[0])
    for length, bands in ((2, 0), (3, 2), (7, 1), (128, 16), (129, 128), (4096, 1)):
        for window in (Window(4, length, bands=bands), DelayLine(4, min(length, 256))):
            for size in (1, LIMIT):
                for reading in signals(random, window.length, size):
                    _locked(window.push, array("i", reading))
            assert max(window.features) >= window.limit
    return learner.model.steps
