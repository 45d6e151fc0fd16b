"""A Learner and its files when things go wrong, on MicroPython's own filesystems."""

import os
from array import array

import vfs
from power_cuts import BLOCK, BLOCKS, Flash

from qceptron_core import Perceptron
from qceptron_device import learner as built  # its built copy has the clock too
from qceptron_device import storage
from qceptron_device.learner import Learner, checkpoint_all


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


def _fill():
    """Smaller and smaller files, since littlefs keeps nothing of one that does not fit."""
    count, size = 0, BLOCK * BLOCKS
    while size >= BLOCK // 2:
        count += 1
        try:
            with open("fill%d" % count, "wb") as file:
                file.write(bytes(size))
            fits = os.stat("fill%d" % count)[6] == size
        except OSError:
            fits = False
        if not fits:
            os.remove("fill%d" % count)
            size //= 2


def _free():
    for name in os.listdir():
        if name.startswith("fill"):
            os.remove(name)


def _set_clock(seconds):
    built.ticks_ms = lambda: 1000 * seconds


def a_refused_step_costs_no_later_ones():
    learner = Learner(Perceptron(1))
    for number, step in enumerate((learner.learn, learner.teach, learner.learn_real), 1):
        _raised(ValueError, step, [5], 7)
        learner.model.learn_rows(array("i", [5, 1] * 100))
        learner.checkpoint()
        assert storage.load_model().steps == 100 * number


def a_full_flash_stops_nothing():
    storage.save_model(Perceptron(30))
    learner, x, failures = Learner(checkpoint_seconds=10), [5] * 30, {}
    _fill()
    for second in range(35):
        _set_clock(second)
        # Teaching gives the model a memory, so its file has to grow.
        (learner.learn if second & 1 else learner.teach)(x, 1)
        learner.predict(x)
        failures.setdefault(learner.save_error, second)
    assert sorted(failures.values()) == [0, 10, 20, 30], failures
    assert _raised(OSError, learner.checkpoint) is learner.save_error
    assert storage.load_model().steps == 0
    _free()
    _set_clock(40)
    learner.predict(x)
    assert learner.save_error is None and storage.load_model().steps == learner.model.steps >= 35


def a_failed_replacement_leaves_no_copy():
    old, new = Perceptron(40).to_bytes(), Perceptron(90).to_bytes()
    storage.replace(old)
    # With room for nothing, for the copy alone, and on FAT for the new backup too.
    for room in (0, len(old), 2 * len(old)):
        with open("room", "wb") as file:
            file.write(bytes(room))
        _fill()
        os.remove("room")
        _raised(OSError, storage.replace, new)
        assert storage.read() == old and "model.qcp.1" not in os.listdir()
        _free()
    open("model.qcp.1", "wb").close()
    assert storage.replace(new) == "model.qcp.1" and storage.read("model.qcp.1") == old


def a_deleted_model_stays_deleted():
    with Learner(Perceptron(1)) as learner:
        learner.learn([5], 1)
    os.remove("model.qcp")
    assert Learner(Perceptron(1)).model.steps == 0
    open("model.qcp", "wb").close()  # a copy from the host that was cut short
    _raised(ValueError, storage.load_model)


def a_second_learner_takes_over_whole():
    os.mkdir("lib")
    for steps, path in enumerate(("model.qcp", "./model.qcp", "/flash/lib/../model.qcp")):
        with Learner(Perceptron(1)) as first:
            first.learn([5], 1)
            _raised(ValueError, Learner, Perceptron(2))  # one that is refused takes nothing over
            first.learn([5], 1)
            with Learner(path=path) as second:
                second.learn([5], 1)
            for step in (first.learn, first.teach, first.learn_real):
                _raised(RuntimeError, step, [5], 1)
        assert storage.load_model().steps == 3 * steps + 3
        assert checkpoint_all() == (path,)


def a_second_learner_respects_a_deleted_or_replaced_file():
    Learner(Perceptron(4))
    assert len(Learner(Perceptron(5)).model.features) == 5  # the first had nothing to hand over
    storage.save_model(Perceptron(1))
    Learner().learn([5], 1)
    os.remove("model.qcp")
    learner = Learner(Perceptron(2))
    learner.learn([5, 5], 1)
    storage.save_model(Perceptron(3))
    assert len(Learner().model.features) == 3


def a_second_learner_is_refused_if_the_first_cannot_save():
    storage.save_model(Perceptron(30))
    first = Learner()
    first.teach([5] * 30, 1)
    _fill()
    _raised(OSError, Learner)
    first.learn([5] * 30, 1)
    _free()
    assert Learner().model.steps == first.model.steps
