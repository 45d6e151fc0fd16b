"""Sensors and buttons for the examples, installed on the unix port as `machine`.

The test says what is happening by adding lines to scenes.jsonl, and names the board in board.txt.
Each board refuses what its port of MicroPython refuses, and the pins that would do it harm.
"""

import json
import math
import random
import struct

_GESTURES = {"rest": (0, 0), "shake": (7000, 1.3), "wave": (7000, 0.25)}
# A worn motor shakes as hard as a sound one, but at another pitch.
_GESTURES.update(sound=(900, 0.4), worn=(900, 0.6))
_SPELLS = {
    "left": lambda turn: (-math.sin(turn), 0),
    "right": lambda turn: (math.sin(turn), 0),
    "circle": lambda turn: (math.sin(turn), math.cos(turn) - 1),
    "zigzag": lambda turn: (math.sin(3 * turn), math.sin(2 * turn)),
}
_reads = {}
random.seed(1)

with open("board.txt") as _file:
    _BOARD = _file.read()
_IS_ESP = "ESP32" in _BOARD
if _BOARD.endswith("with ESP32"):
    # 6 to 11 are its flash. It has more ADCs, but these work while Wi-Fi is on.
    _PINS, _ANALOGUE = [0, 2, 4, 5, 18, 19, 21, 22, 23, 32, 33, 34, 35], (34, 35, 32, 33)
elif "Pico" in _BOARD:
    # On a Pico W, 23 to 25 and 29 belong to the radio.
    _PINS, _ANALOGUE = list(range(23)) + [26, 27, 28, "LED"], (26, 27, 28)
else:
    _PINS, _ANALOGUE = [], ()


# Kept open. The unix port raises Ctrl-C from its signal handler, so one that falls in a `close` or
# in a collection damages the interpreter, as it cannot on a board.
_scenes = open("scenes.jsonl")  # noqa: SIM115
_latest = {}


def _scene():
    global _latest
    while line := _scenes.readline():
        _latest = json.loads(line)
    return _latest


class Pin:
    IN, OUT, PULL_UP = range(3)

    def __init__(self, number, *_):
        assert number in _PINS, "pin %s was touched" % number
        self.number = number

    def value(self, level=None):
        if level is not None:
            print("led", level)
        return int(self.number not in _scene().get("pressed", ()))


class _ADC:
    def __init__(self, pin):
        self._channel = _ANALOGUE.index(getattr(pin, "number", pin))

    def read_u16(self):
        scene = _scene()
        noise = random.uniform(-300, 300)
        if "ppm" in scene:
            kilohms = 100 * scene["ppm"] ** -0.4 * scene.get("age", 1)
            return int(5 * 65535 / (10.1 + kilohms * random.uniform(0.99, 1.01)))
        if "levels" in scene:
            return int(scene["levels"][self._channel] + noise)
        size, speed = _GESTURES[scene["gesture"]]
        tick = _reads[self._channel] = _reads.get(self._channel, 0) + 1
        swing = size * scene["vigour"] / (self._channel + 1) * math.sin(speed * tick)
        return int(32768 + 6000 * (self._channel == 2) + swing + noise)


class _EspADC(_ADC):
    ATTN_11DB = 3

    def __init__(self, pin, *, atten):
        super().__init__(pin)


class I2C:
    """With an MPU-6050 on it. A scene's `spell` is made again and again, with rests between."""

    def __init__(self, bus, *, sda, scl, freq):
        assert (bus, sda.number, scl.number) == ((0, 21, 22) if _IS_ESP else (0, 4, 5))
        assert freq <= 400_000
        self._registers, self._ticks, self._spell = {0x6B: 0x40, 0x1C: 0}, 0, None

    def scan(self):
        return [0x68]

    def writeto_mem(self, address, register, data):
        assert address == 0x68 and register in (0x1A, 0x1C, 0x6B) and len(data) == 1
        self._registers[register] = data[0]

    def readfrom_mem_into(self, address, register, buffer):
        assert (address, register) == (0x68, 0x3B)
        tick, self._ticks = self._ticks % 160, self._ticks + 1
        if not tick:
            self._spell, self._size = _scene().get("spell"), random.uniform(0.7, 1.3)
        turn = max(0, min(1, (tick - 50) / 60)) * 2 * math.pi
        x, y = _SPELLS[self._spell](turn) if self._spell else (0, 0)
        is_asleep = self._registers[0x6B] & 0x40
        counts = 0 if is_asleep else 16384 >> (self._registers[0x1C] >> 3 & 3)
        forces = (self._size * x, self._size * y, -1)
        buffer[:] = struct.pack(
            ">3h", *(int(counts * (g + random.uniform(-0.01, 0.01))) for g in forces)
        )


ADC = _EspADC if _IS_ESP else _ADC
