"""Which calls do without the plain Python, for every shape of model and of argument."""

import struct
from array import array

from streams import SHAPES, Random, draw, model_of

from qceptron_core.delay_line import DelayLine
from qceptron_core.window import Window


class PlainPython(Exception):
    pass


def _refuse(*_):
    raise PlainPython


def _forms(x):
    return x, list(x), tuple(x), memoryview(array("i", [0]) + x)[1:]


def _calls(kernel):
    """Each has been made once, and what the plain Python needs for it has then been taken away."""
    random = Random(1)
    for shape in SHAPES:
        model = model_of(shape, 3, kernel=kernel)
        x, y = draw(model, random, 3000)
        can_teach = model.classes and len(model.targets) == 1
        if can_teach:
            model.teach(x, y)
        model.units = struct.pack("<dd", 1, 0) * len(model.span("clips"))
        model.predict_real(x)
        rows = x + (array("i", [y]) if isinstance(y, int) else array("i", y))
        model.take = model.real.units._take_plainly = model.network.learn = _refuse
        yield "learn_rows", model.learn_rows, rows
        yield "floats", model.predict_real, [1.5, -2, 3e5]
        for given in _forms(x):
            yield "whole_values", model.predict_real, given
            yield "predict", model.predict, given
            yield "learn", model.learn, given, y
            if can_teach:
                yield "novelty", model.novelty, given
                yield "teach", model.teach, given, model.classes[y]
                yield "learn", model.learn, given, y > 0
    for window in (Window(2, 4, 1, 2), DelayLine(2, 3)):
        window._push_plainly = _refuse
        for given in _forms(array("i", [5, -6])) + (array("h", [5, -6]), array("H", [5, 60000])):
            yield "push", window.push, given


def taken(kernel):
    found = {}
    for name, call, *arguments in _calls(kernel):
        try:
            call(*arguments)
            found.setdefault(name, True)
        except PlainPython:
            found[name] = False
    return [name for name in found if found[name]]
