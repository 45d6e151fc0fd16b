"""An analogue accelerometer, such as the ADXL335."""

import os
import time
from array import array

from machine import ADC, Pin

from qceptron_core.window import Window

# YOUR PINS, by chip: the three axes, and a button for each class.
PINS = {
    "RP2040": ((26, 27, 28), (13, 14, 15)),  # Pico and Pico W
    "RP2350": ((26, 27, 28), (13, 14, 15)),  # Pico 2 and Pico 2 W
    "ESP32": ((34, 35, 32), (21, 18, 19)),
}

chip = os.uname().machine.split()[-1]
if chip not in PINS:
    raise ValueError("there are no pins for %s: add yours to PINS in sensor.py" % chip)
axis_pins, button_pins = PINS[chip]
# An ESP32 reads only up to about 1 V without attenuation.
options = {"atten": ADC.ATTN_11DB} if chip.startswith("ESP32") else {}
axes = [ADC(Pin(number), **options) for number in axis_pins]
reading = array("i", (0, 0, 0))
window = Window(("x", "y", "z"), length=32, hop=8)


def next_window() -> "array[int]":
    while True:
        time.sleep_ms(10)
        for axis in range(3):
            reading[axis] = axes[axis].read_u16()
        if window.push(reading):
            return window.features
