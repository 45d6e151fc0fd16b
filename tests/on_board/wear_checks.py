"""Counts the erases that a Learner's checkpoints cost, on MicroPython's own filesystems."""

import os

import vfs

from qceptron_core import Perceptron
from qceptron_device import learner as built  # its built copy has the clock too
from qceptron_device import storage
from qceptron_device.learner import Learner

_SIZE = 128 * 1024
_TICK_MINUTES = 5


class Flash:
    """Holds one sector in RAM, and erases it at a sync or a write to another, as stm32 does."""

    def __init__(self, block, sector):
        self.data, self.block, self.sector = bytearray(b"\xff" * _SIZE), block, sector
        self.erases, self.dirty = [0] * (_SIZE // sector), None

    def readblocks(self, block, buffer, offset=0):
        start = block * self.block + offset
        buffer[:] = self.data[start : start + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        start = block * self.block + offset
        self.data[start : start + len(buffer)] = buffer
        for at in range(start, start + len(buffer), self.block):
            if at // self.sector != self.dirty:
                self.dirty = at // self.sector
                self.erases[self.dirty] += 1

    def ioctl(self, request, argument):
        if request == 3:
            self.dirty = None
        return {4: _SIZE // self.block, 5: self.block}.get(request, 0)


def run(name, block, sector, seconds=None, call="learn"):
    """The minutes at which two days of learning saved, and the most erases in the second day."""
    filesystem, flash = getattr(vfs, name), Flash(block, sector)
    filesystem.mkfs(flash)
    vfs.mount(filesystem(flash), "/flash")
    os.chdir("/flash")
    minute, saves, save = 0, [], storage.save_model
    built.ticks_ms = lambda: 60_000 * minute
    built.save_model = lambda *arguments: saves.append(minute) or save(*arguments)
    learner = Learner(Perceptron(12, 3), checkpoint_seconds=seconds)
    for minute in range(0, 2 * 1440, _TICK_MINUTES):
        if minute == 1440:
            flash.erases = [0] * len(flash.erases)
        for _ in range(2):  # the second starts the next wait, if the first has saved
            getattr(learner, call)([5] * 12, 1)
    return [saves, max(flash.erases)]
