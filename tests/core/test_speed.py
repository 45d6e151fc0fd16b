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
    [(4, 2, 1730, 1180), (12, 3, 2580, 1600), (16, 0, 2110, 1460)],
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
    "settings",
    [
        {},
        {"outputs": 3, "reject": 0.5},
        {"outputs": 3, "hidden": 4},
        {"rule": "lms"},
        {"rule": "pa"},
    ],
)
def test_a_step_is_one_native_call(settings):
    """A function in bytecode has a name, and a native one has none."""
    script = f"""
from qceptron_core import Perceptron
for kernel in (None, "portable"):
    model = Perceptron(4, kernel=kernel, **{settings})
    print(*[hasattr(call, "__name__") for call in (model._learn, model._predict)])
"""
    assert run_on("unix-1.29", script).split() == ["False", "False", "True", "True"]
