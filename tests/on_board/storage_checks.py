"""A Learner and its files when things go wrong, on MicroPython's own filesystems."""

import os
from array import array

import vfs
from power_cuts import BLOCK, BLOCKS, Flash

from qceptron_core import Perceptron
from qceptron_device import storage
from qceptron_device.learner import Learner


def run(check, name):
    """Runs one check in the root of an empty volume."""
    filesystem, flash = getattr(vfs, name), Flash(b"\xff" * BLOCK * BLOCKS)
    filesystem.mkfs(flash)
    vfs.mount(filesystem(flash), "/flash")
    os.chdir("/flash")
    globals()[check]()


def _raised(kind, call, *arguments):
    try:
        call(*arguments)
    except kind as error:
        return error
    raise AssertionError("nothing was raised")


def a_refused_step_costs_no_later_ones():
    learner = Learner(Perceptron(1))
    for number, step in enumerate((learner.learn, learner.teach, learner.learn_real), 1):
        _raised(ValueError, step, [5], 7)
        learner.model.learn_rows(array("i", [5, 1] * 100))
        learner.checkpoint()
        assert storage.load_model().steps == 100 * number
