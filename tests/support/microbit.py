"""Runs Thumb code on a micro:bit's Cortex-M0, with that firmware's own lists and floats.

The board has room for neither the core nor the code. So QEMU gives it more RAM than the firmware
knows of, and that holds the code and a copy of the host's records.
"""

import re
import shutil
import struct
from array import array
from contextlib import contextmanager

import numpy as np

import qemu_board
from qceptron.translate.bundle import built, compiled
from qceptron.translate.source import slots_of
from qceptron_core.integers import Record
from qceptron_core.native import hatch
from support.interpreters import needs

_START = """
from array import array
import machine, micropython
from time import ticks_us
@micropython.asm_thumb
def run(r0, r1, r2, r3):
 data(2, 0x4798)
h = [0] * {} + [list, tuple, array, 0, float, False, True, None]
""".format(hatch.LIST)  # noqa: UP032


class Mirror:
    def __init__(self):
        self.image, self._places, self._kept = bytearray(), {}, []

    def _add(self, data, lead=0):
        self.image += bytes(-len(self.image) % 4 + lead) + bytes(data)
        return qemu_board.MICROBIT_SPARE_RAM + len(self.image) - len(bytes(data))

    def code(self, text, number=0):
        """Of an assembler function in this text, at an address that 4 does not divide."""
        source = re.findall(r"@micropython.asm_thumb\n.*?label\(end\)\n", text, re.DOTALL)[number]
        [code] = re.findall(rb"\xf2\xb5.*\xf2\xbd", compiled(source, "m", "armv6m"), re.DOTALL)
        return self._add(code, lead=2) | 1

    def module(self, name, number=0):
        return self.code(built("armv6m")[f"qceptron_core.{name}"].text, number)

    def address(self, value):
        if isinstance(value, int):
            return value
        if not isinstance(value, Record | array | memoryview | bytes | bytearray):
            return 0
        whole = value.obj if isinstance(value, memoryview) else value
        if id(whole) not in self._places:
            self._kept.append(whole)
            data = whole
            if isinstance(value, Record):
                slots = [self.address(getattr(value, name, 0)) for name in slots_of(type(value))]
                data = struct.pack(f"<{len(slots)}i", *slots)
            self._places[id(whole)] = self._add(data)
        if whole is value or not len(value):
            return self._places[id(whole)]
        first, start = (np.frombuffer(part, np.uint8).ctypes.data for part in (value, whole))
        return self._places[id(whole)] + first - start

    @contextmanager
    def booted(self):
        needs(
            shutil.which(qemu_board.QEMU) and qemu_board.MICROBIT_FIRMWARE.exists(),
            "QEMU and the micro:bit firmware",
        )
        with qemu_board.microbit(bytes(self.image)) as repl:
            repl.run(_START, 30)
            yield Board(repl, self)


class Board:
    def __init__(self, repl, mirror):
        self._repl, self._mirror = repl, mirror

    def run(self, code):
        return self._repl.run(code, 30).strip()

    def work_on(self, place, record):
        self.run(f"h[{place}] = {self._mirror.address(record) >> 2}")

    def shortcut(self, code, entry, given, target=0, number=0):
        """Its result as text, or "declined". The heap is locked meanwhile."""
        return self.run(
            f"h[0], h[1], h[2] = {given!r}, {target!r}, None\nn = micropython.heap_lock()\n"
            f"is_done = run({entry}, h, {number}, {code})\nn = micropython.heap_unlock()\n"
            "print(h[2] if is_done else 'declined')"
        )

    def words(self, buffer):
        start = self._mirror.address(buffer)
        places = f"range({start}, {start + 4 * len(buffer)}, 4)"
        said = self.run(f"for at in {places}: print(machine.mem32[at])").split()
        return np.array(said, np.int64).astype(np.int32).tolist()
