"""An MPU-6050 accelerometer on I2C, as on a GY-521 board. Copy it to the board as sensor.py."""

import os
import time
from array import array

from machine import I2C, Pin

# YOUR PINS, by chip: SDA, SCL, and a button.
PINS = {
    "RP2040": (4, 5, 13),  # Pico and Pico W
    "RP2350": (4, 5, 13),  # Pico 2 and Pico 2 W
    "ESP32": (21, 22, 18),
}
PERIOD_MS = 10
ADDRESS = 0x68  # or 0x69, with AD0 high
# Registers, by their names in the data sheet.
CONFIG, ACCEL_CONFIG, ACCEL_XOUT_H, PWR_MGMT_1 = 0x1A, 0x1C, 0x3B, 0x6B

chip = os.uname().machine.split()[-1]
if chip not in PINS:
    raise ValueError("there are no pins for %s: add yours to PINS in sensor.py" % chip)
sda, scl, *button_pins = PINS[chip]
bus = I2C(0, sda=Pin(sda), scl=Pin(scl), freq=400_000)
time.sleep_ms(100)  # it may only just have been powered
if ADDRESS not in bus.scan():
    raise OSError("no MPU-6050 answers at 0x%x: check its wires" % ADDRESS)
bus.writeto_mem(ADDRESS, PWR_MGMT_1, b"\x01")  # it starts asleep
bus.writeto_mem(ADDRESS, CONFIG, b"\x03")  # filters above 44 Hz, as 100 readings a second need
bus.writeto_mem(ADDRESS, ACCEL_CONFIG, b"\x10")  # a range of 8 g, with 4,096 counts to a g
time.sleep_ms(100)
raw, reading = bytearray(6), array("i", (0, 0, 0))
due = time.ticks_ms()


def next_reading() -> "array[int]":
    """Keeps a steady pace, however long the program takes between readings."""
    global due
    due = time.ticks_add(due, PERIOD_MS)
    wait = time.ticks_diff(due, time.ticks_ms())
    if wait < 0:
        due = time.ticks_ms()
    time.sleep_ms(max(0, wait))
    bus.readfrom_mem_into(ADDRESS, ACCEL_XOUT_H, raw)  # in one go, so that all are of one moment
    for axis in range(3):
        reading[axis] = ((raw[2 * axis] << 8 | raw[2 * axis + 1]) ^ 0x8000) - 0x8000
    return reading
