"""Sensors and buttons for the examples, installed on the unix port as `machine`.

The test says what is happening by writing scene.json.
"""

import json
import math
import random

_GESTURES = {"rest": (0, 0), "shake": (7000, 1.3), "wave": (7000, 0.25)}
_reads = {}
random.seed(1)


def _scene():
    with open("scene.json") as file:
        return json.load(file)


class Pin:
    IN, OUT, PULL_UP = range(3)

    def __init__(self, number, *_):
        self.number = number

    def value(self, level=None):
        if level is not None:
            print("pin", self.number, level)
        return int(self.number not in _scene().get("pressed", ()))


class ADC:
    ATTN_11DB = 3

    def __init__(self, pin, atten=None):
        self._number = getattr(pin, "number", pin)

    def read_u16(self):
        scene = _scene()
        noise = random.uniform(-300, 300)
        if "levels" in scene:
            return int(scene["levels"][self._number - 26] + noise)
        size, speed = _GESTURES[scene["gesture"]]
        tick = _reads[self._number] = _reads.get(self._number, 0) + 1
        swing = size * scene["vigour"] / (self._number - 25) * math.sin(speed * tick)
        return int(32768 + 6000 * (self._number == 28) + swing + noise)

    def read_uv(self):
        scene = _scene()
        if self._number == 35:
            return int((scene["celsius"] + 50 + random.uniform(-0.1, 0.1)) * 1e4)
        kilohms = (
            120 * scene["ppm"] ** -0.4 * 10 ** (-0.004 * scene["celsius"]) * scene.get("age", 1)
        )
        return int(33e6 / (10 + kilohms * random.uniform(0.998, 1.002)))
