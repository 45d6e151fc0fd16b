"""An analogue accelerometer, such as the ADXL335."""

import os
import time
from array import array

from machine import ADC, Pin

# YOUR PINS, by chip: the three axes, and a button for each class.
PINS = {
    "RP2040": ((26, 27, 28), (13, 14, 15)),  # Pico and Pico W
    "RP2350": ((26, 27, 28), (13, 14, 15)),  # Pico 2 and Pico 2 W
    "ESP32": ((34, 35, 32), (21, 18, 19)),
}
PERIOD_MS = 10  # for gestures
BURST_PERIOD_US = 250  # for vibration

chip = os.uname().machine.split()[-1]
if chip not in PINS:
    raise ValueError("there are no pins for %s: add yours to PINS in sensor.py" % chip)
axis_pins, button_pins = PINS[chip]
# An ESP32 reads only up to about 1 V without attenuation.
options = {"atten": ADC.ATTN_11DB} if chip.startswith("ESP32") else {}
axes = [ADC(Pin(number), **options) for number in axis_pins]
reading = array("i", (0, 0, 0))
due = time.ticks_ms()


def next_reading() -> "array[int]":
    """Keeps a steady pace, however long the program takes between readings."""
    global due
    due = time.ticks_add(due, PERIOD_MS)
    wait = time.ticks_diff(due, time.ticks_ms())
    if wait < 0:
        due = time.ticks_ms()
    time.sleep_ms(max(0, wait))
    for axis in range(3):
        reading[axis] = axes[axis].read_u16()
    return reading


def read_burst(burst: "array[int]") -> None:
    """Fills the buffer from the first axis, with nothing else done in between."""
    read, next_due = axes[0].read_u16, time.ticks_us()
    for at in range(len(burst)):
        while time.ticks_diff(next_due, time.ticks_us()) > 0:
            pass
        burst[at] = read()
        next_due = time.ticks_add(next_due, BURST_PERIOD_US)
