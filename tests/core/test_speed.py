"""Guards the speed of a step by counts, which do not depend on the machine's load."""

import shutil

import pytest

import qemu_board
import thumb_counts
from qceptron.board.timing import default_classifier
from qceptron_core import Perceptron
from support.interpreters import needs, run_on


@pytest.mark.parametrize(
    ("inputs", "classes", "learn", "predict"),
    [(4, 2, 2440, 1530), (12, 3, 3400, 2000), (16, 0, 2110, 1810)],
)
def test_the_thumb_kernels_instructions(inputs, classes, learn, predict):
    needs(
        shutil.which(qemu_board.QEMU) and qemu_board.MICROBIT_FIRMWARE.exists(),
        "QEMU and the micro:bit firmware",
    )
    model = default_classifier(inputs, classes) if classes else Perceptron(inputs, rule="lms")
    with qemu_board.microbit() as repl:
        counts = thumb_counts.of(repl, model)
    # One more instruction for each weight is over this, at the larger sizes.
    assert counts == pytest.approx({"`learn`": learn, "`predict`": predict}, abs=30)


@pytest.mark.parametrize(
    ("settings", "learning", "reading"),
    [
        ({}, 2, 1),
        ({"outputs": 3, "reject": 0.5}, 2, 1),
        ({"outputs": 3, "hidden": 4}, 5, 2),
        ({"rule": "lms"}, 1, 1),
        ({"rule": "lms", "hidden": 4}, 6, 2),
    ],
)
def test_the_default_rules_take_few_stages_and_all_are_native(settings, learning, reading):
    script = f"""
from qceptron_core import Perceptron, runtime
model = Perceptron(4, **{settings})
native = [getattr(kernel, name) for kernel in runtime.verdicts.values() for name in dir(kernel)
          if kernel and kernel.__name__.endswith("viper") and name != "end_period"]
def stages_of(stage, _, argument):
    assert stage in native
    if not isinstance(argument, tuple):
        return 1
    if callable(argument[1]):  # a whole step, with its forward pass and its update
        return stages_of(*argument[1:4]) + stages_of(*argument[4:7])
    return sum(stages_of(each, 0, layer) for each, layer in argument)
for call in (model._learning, model._reading, model._answering):
    print(stages_of(*call))
"""
    assert run_on("unix-1.29", script).split() == [str(learning), str(reading), "1"]
