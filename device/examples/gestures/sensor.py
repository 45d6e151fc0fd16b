"""An analogue accelerometer, such as the ADXL335, on GP26 to GP28."""

import time
from array import array

from machine import ADC

from qceptron_core.window import Window

axes = (ADC(26), ADC(27), ADC(28))
reading = array("i", (0, 0, 0))
window = Window(("x", "y", "z"), length=32, hop=8)


def next_window() -> "array[int]":
    while True:
        time.sleep_ms(10)
        for axis in range(3):
            reading[axis] = axes[axis].read_u16()
        if window.push(reading):
            return window.features
