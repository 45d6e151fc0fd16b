"""A heated gas sensor on 5 V.

Never join its output straight to a pin: it can reach 5 V. docs/guides/gas-sensor.md has the divider
that goes between.
"""

import os

from machine import ADC, Pin

# YOUR PINS, by chip: the gas sensor and a button.
PINS = {
    "ESP32": (34, 0),  # 0 is the BOOT button
    "RP2040": (26, 15),  # Pico and Pico W
    "RP2350": (26, 15),  # Pico 2 and Pico 2 W
}

chip = os.uname().machine.split()[-1]
if chip not in PINS:
    raise ValueError("there are no pins for %s: add yours to PINS in gas_sensor.py" % chip)
gas_pin, button_pin = PINS[chip]
# An ESP32 reads only up to about 1 V without attenuation.
options = {"atten": ADC.ATTN_11DB} if chip.startswith("ESP32") else {}
gas = ADC(Pin(gas_pin), **options)


def read() -> "list[int]":
    """A sample: the mean of 16 readings, as the ADC gives them."""
    return [sum([gas.read_u16() for _ in range(16)]) // 16]
