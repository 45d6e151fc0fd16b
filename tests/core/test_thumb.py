"""The Thumb code on a Cortex-M0: each shortcut does what the plain Python does."""

import importlib
import statistics
import struct
from array import array

import numpy as np
import pytest

from qceptron.board.timing import default_classifier
from qceptron.link.repl import ScriptError
from qceptron_core import Perceptron, layout, rehearsal
from qceptron_core.native import hatch
from qceptron_core.teaching import first_use
from qceptron_core.window import Window
from qceptron_device import bench
from support.interpreters import ON_BOARD
from support.microbit import Mirror

GENERAL = 1  # the second of the Thumb module's two steps


@pytest.fixture
def streams(monkeypatch):
    monkeypatch.syspath_prepend(ON_BOARD)
    return importlib.import_module("streams")


def test_every_step(streams):
    mirror, random, saturated = Mirror(), streams.Random(1), 0
    code, models = mirror.module("thumb", GENERAL), [streams.model_of(s, 2) for s in streams.SHAPES]
    for model in models:
        for index in range(*model.spans["learned"]):
            model.words[index] = random.edgy(streams.LIMIT - 1)
        model.words[layout.INTERVAL], model.clips[1] = 5, streams.LIMIT - 2
        mirror.address(model.network)
    with mirror.booted() as board:
        for model in models:
            board.work_on(hatch.OWNER, model.network)
            for turn in range(6):
                x, y = streams.draw(model, random, streams.LIMIT - 1 if turn % 2 else 2500)
                if turn % 3:
                    x = (list, tuple)[turn % 3 - 1](x)
                else:
                    x[0] = (2**31 - 1, -(2**31))[turn // 3]
                answer = model.predict(x)
                said = board.shortcut(code, hatch.STEP, x)
                assert said == str(answer if len(model.targets) == 1 else None)
                assert board.shortcut(code, hatch.STEP, x, y, 1) == "None"
                model.learn(x, y)
            assert board.words(model.words) == list(model.words), model.settings
            saturated += model.saturated
    assert saturated > 20


def test_a_shortcut_leaves_what_is_unusual_to_python():
    mirror, model = Mirror(), Perceptron(2, 3)
    code, _ = mirror.module("thumb"), mirror.address(model.network)
    samples = [[1], (1, 2, 3), [1, 2.0], [None, 2], [2**29 + 1, 0], [0, -(2**29) - 1], [2**40, 0]]
    samples += [
        array("h", [1, 2]),
        array("f", [1, 2]),
        array("i", [1]),
        "ab",
        7,
        None,
        {1: 1, 2: 2},
    ]
    with mirror.booted() as board:
        board.work_on(hatch.OWNER, model.network)
        for x, y in [(x, 0) for x in samples] + [
            ([1, 2], y) for y in (3, -1, 1.0, "a", [1], 2**40)
        ]:
            assert board.shortcut(code, hatch.STEP, x, y, 1) == "declined", (x, y)
        for rows in ([1, 2, 0], array("i", [1, 2]), array("i", [1, 2, 0, 1, 2, 3])):
            assert board.shortcut(code, hatch.LEARN_ROWS, rows) == "declined"
        assert board.words(model.state) == list(model.state)
        model.learn_rows(rows := array("i", [1, 2, 0, 5, 6, 2]))
        board.shortcut(code, hatch.LEARN_ROWS, rows)
        assert board.words(model.state) == list(model.state)


@pytest.mark.parametrize(
    "settings", [{}, {"rule": "pa"}, {"hidden": 3}, {"curves": 3, "follow": 2}]
)
def test_lessons_and_novelty(settings):
    mirror, model, random = Mirror(), Perceptron(3, 3, **settings), np.random.default_rng(0)
    rehearsal.reserve(model, 5)
    first_use.ready_for_teaching(model)
    model.lesson.code = mirror.module("thumb", GENERAL)
    code, _, said = mirror.module("teaching"), mirror.address(model.lesson), set()
    with mirror.booted() as board:
        board.work_on(hatch.LESSON, model.lesson)
        for turn in range(60):
            y = turn % 3
            x = (random.normal(20000 + 900 * y, 200, 3) + (turn == 40) * 1e7).astype(int).tolist()
            said.add(is_learned := model.teach(x, y))
            assert board.shortcut(code, hatch.TEACH, x, y) == str(is_learned)
            assert board.shortcut(code, hatch.NOVELTY, x) == str(model.novelty(x))
            if model.settings["follow"]:
                said_here = int(model.alarm(x)), model.blame(x), model.confidence()
                for question, answer in enumerate(said_here):
                    assert board.shortcut(code, hatch.JUDGE, x, 0, question) == str(answer)
        for words in (model.state, model.memory, model.profile):
            assert board.words(words) == list(words)
    assert said == {True, False}


def test_a_window():
    mirror, window, random = Mirror(), Window(2, 12, 5, 4), np.random.default_rng(0)
    code, _ = mirror.module("windows"), mirror.address(window)
    with mirror.booted() as board:
        board.work_on(hatch.OWNER, window)
        for turn in range(27):
            kind, low, high = (("h", -(2**15), 2**15), ("H", 0, 2**16), ("i", -(2**31), 2**31))[
                turn % 3
            ]
            reading = array(kind, random.integers(low, high, 2).tolist())
            assert board.shortcut(code, hatch.PUSH, reading) == str(window.push(reading))
        assert board.words(window.features) == list(window.features) and window.clipped


def test_real_values():
    """This firmware's own floats are not whole 32-bit ones, so they come in arrays."""
    mirror, model = Mirror(), Perceptron(2, rule="lms")
    model.units = struct.pack("<6d", 1, 0, 0.75, 0, 0.25, 0)
    model.learn_real([0, 0], 16)
    units = model.real.units
    units.singles[:] = array("i", struct.pack("<3f", 0, 0.75, 0.25))
    code, _ = mirror.module("extras"), mirror.address(units)
    with mirror.booted() as board:
        board.work_on(hatch.UNITS, units)
        floats = (-2.5, 301.125), (700.25, -0.625), (2047.5, 9e3)
        for values in ([7, -3], *(array("f", pair) for pair in floats)):
            assert board.shortcut(code, hatch.TAKE_REAL, values, 17, 3) == "None"
            units.take(values, 3, 17)
            for words in (units.scaled, units.clips):
                assert board.words(words) == list(words)
        for values in ([1.0], [1.0, "a"], array("f", [1e30, 0]), [0, 2**40]):
            assert board.shortcut(code, hatch.TAKE_REAL, values, 0, 2) == "declined"
    assert model.clipped == 2


@pytest.mark.parametrize(
    ("inputs", "classes", "learn", "predict"),
    [(4, 2, 790, 290), (12, 3, 2330, 900), (16, 0, 1120, 860)],
)
def test_its_instructions(inputs, classes, learn, predict):
    """Counts do not depend on the machine's load. These leave out the loop and the call."""
    model = default_classifier(inputs, classes) if classes else Perceptron(inputs, rule="lms")
    mirror, counts = Mirror(), []
    code, _ = mirror.module("thumb"), mirror.address(model.network)
    timer = f"""def timed(x, y, learns):
 h[0], h[1], start = x, y, ticks_us()
 for _ in range(100): run({hatch.STEP}, h, learns, {code})
 return 10 * (ticks_us() - start)"""
    with mirror.booted() as board:
        board.work_on(hatch.OWNER, model.network)
        board.run(timer)
        x, y = bench.sample_for(model), bench.target_for(model, 1)
        for given in ((None, y, 0), (x, y, 1), (x, y, 0)):
            # The median of three, as the tick counter now and then steps back.
            counts.append(statistics.median(int(board.run(f"timed{given}")) for _ in range(3)))
    # One more instruction for each weight is over this, at the largest size.
    assert [count - counts[0] for count in counts[1:]] == pytest.approx([learn, predict], abs=30)


def test_the_microbit_takes_long_code_whole_and_reports_its_errors():
    with Mirror().booted() as board:
        assert board.run(f"print(len('{'x' * 500}'))") == "500"
        with pytest.raises(ScriptError, match="ZeroDivisionError"):
            board.run("1 // 0")
