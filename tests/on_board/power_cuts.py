"""Cuts the power at every block write of a checkpoint, on MicroPython's own filesystems."""

import os

import vfs
from streams import Random, model_of, train

from qceptron_core import rehearsal
from qceptron_device import storage

BLOCK, BLOCKS = 512, 64
PATH = "/flash/model.qcp"


class Flash:
    """After `writes_left` writes, the next gets only `torn` of the way, and none follows."""

    def __init__(self, data):
        self.data = bytearray(data)
        self.writes_left, self.torn, self.cut = -1, 0, False

    def readblocks(self, block, buffer, offset=0):
        start = block * BLOCK + offset
        buffer[:] = self.data[start : start + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        if self.cut:
            return
        size = len(buffer)
        if self.writes_left == 0:
            self.cut, size = True, int(size * self.torn)
        self.writes_left -= 1
        start = block * BLOCK + offset
        self.data[start : start + size] = buffer[:size]

    def ioctl(self, request, argument):
        if request == 6:
            self.writeblocks(argument, b"\xff" * BLOCK)
        return {4: BLOCKS, 5: BLOCK}.get(request, 0)


def _after_save(filesystem, image, model, writes=-1, torn=0):
    """The flash after saving, whether power was cut, and what is found on the next boot."""
    flash = Flash(image)
    vfs.mount(filesystem(flash), "/flash")
    flash.writes_left, flash.torn = writes, torn
    try:
        storage.save_model(model, PATH)
    except OSError:
        assert flash.cut
    vfs.umount("/flash")
    vfs.mount(filesystem(Flash(flash.data)), "/flash")
    found = storage.read(PATH)
    vfs.umount("/flash")
    return flash.data, flash.cut, found


def _cuts(filesystem, image, model, tears):
    for torn in tears:
        for writes in range(1000):
            after, cut, found = _after_save(filesystem, image, model, writes, torn)
            if not cut:
                break
            yield after, found, (writes, torn)


def _start_afresh(filesystem, image, model):
    """Once the model is deleted, no cut in the next save may bring it back from its backup."""
    flash = Flash(image)
    vfs.mount(filesystem(flash), "/flash")
    os.remove(PATH)
    vfs.umount("/flash")
    new = model.to_bytes()
    for after, found, where in _cuts(filesystem, flash.data, model, (0, 1)):
        assert found in (None, new), where
        assert _after_save(filesystem, after, model)[2] == new, where


def _of_changing_sizes():
    """The second has gained a class and a memory, and the third is smaller again."""
    models = [train(model_of({}, 12), Random(seed), 5) for seed in (1, 2, 3)]
    rehearsal.reserve(models[1], 4)
    models[1].teach([7] * 12, models[1].add_class("new"))
    models[2].add_class("new")
    return models


def run(name, sizes):
    """Returns how many cuts left the old model, and how many the new."""
    filesystem = getattr(vfs, name)
    flash = Flash(b"\xff" * BLOCK * BLOCKS)
    filesystem.mkfs(flash)
    models = [train(model_of({"outputs": 3}, 12), Random(seed), 5) for seed in (1, 2, 3)]
    if sizes == "changing":
        models = _of_changing_sizes()
    old, new, newer = (model.to_bytes() for model in models)
    image = _after_save(filesystem, flash.data, models[0])[0]
    counts, second_cuts = [0, 0], 0
    for after, found, where in _cuts(filesystem, image, models[1], (0, 0.1, 0.5, 1)):
        assert found in (old, new), where
        counts[found == new] += 1
        assert _after_save(filesystem, after, models[2])[2] == newer, where
        if where[1] == 1 and (name == "VfsFat" or where[0] % 8 == 0):
            for _, again, next_where in _cuts(filesystem, after, models[2], (1,)):
                assert again in (found, newer), (where, next_where)
                second_cuts += 1
    assert second_cuts
    _start_afresh(filesystem, image, models[1])
    return counts
