"""Prints the stored model's answer for two analogue sensors. It never writes to flash."""

import os
import time

from machine import ADC, Pin

from qceptron_device.storage import load_model

# YOUR PINS, by chip: the two sensors.
PINS = {"RP2040": (26, 27), "RP2350": (26, 27), "ESP32": (34, 35)}

chip = os.uname().machine.split()[-1]
if chip not in PINS:
    raise ValueError("there are no pins for %s: add yours to PINS in this file" % chip)
# An ESP32 reads only up to about 1 V without attenuation.
options = {"atten": ADC.ATTN_11DB} if chip.startswith("ESP32") else {}
sensors = [ADC(Pin(number), **options) for number in PINS[chip]]
model = load_model()

while True:
    print(model.predict_real([sensor.read_u16() for sensor in sensors]), "clipped:", model.clipped)
    time.sleep_ms(200)
