"""Learns to tell two states apart from two analogue sensors, with buttons as the teacher.

Hold the first button while the first state is true, and the second for the other. Each joins its
pin to ground.
"""

import os
import time

from machine import ADC, Pin

from qceptron_core import Perceptron
from qceptron_device.learner import Learner

# YOUR PINS, by chip: the two sensors, the two buttons and an LED.
PINS = {
    "RP2040": ((26, 27), (14, 15), "LED"),  # Pico and Pico W
    "RP2350": ((26, 27), (14, 15), "LED"),  # Pico 2 and Pico 2 W
    "ESP32": ((34, 35), (18, 19), 2),
}

chip = os.uname().machine.split()[-1]
if chip not in PINS:
    raise ValueError("there are no pins for %s: add yours to PINS in this file" % chip)
sensor_pins, (first, second), led_pin = PINS[chip]
# An ESP32 reads only up to about 1 V without attenuation.
options = {"atten": ADC.ATTN_11DB} if chip.startswith("ESP32") else {}
sensors = [ADC(Pin(number), **options) for number in sensor_pins]
buttons = (Pin(first, Pin.IN, Pin.PULL_UP), Pin(second, Pin.IN, Pin.PULL_UP))
led = Pin(led_pin, Pin.OUT)

# The new model is used only until there is a stored one.
with Learner(Perceptron(len(sensors))) as learner:
    x = learner.model.new_sample()
    while True:
        for column, sensor in enumerate(sensors):
            x[column] = sensor.read_u16()
        for label, button in enumerate(buttons):
            if not button.value():
                learner.teach(x, label)
        led.value(learner.predict(x))
        time.sleep_ms(20)
