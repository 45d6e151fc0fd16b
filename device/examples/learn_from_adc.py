"""Learns to tell two states apart from two analogue sensors, with buttons as the teacher.

Hold the button on GP14 while the first state is true, and the one on GP15 for the second.
"""

import time

from machine import ADC, Pin

from qceptron_core import Perceptron, configure
from qceptron_device.learner import Learner

sensors = (ADC(26), ADC(27))
buttons = (Pin(14, Pin.IN, Pin.PULL_UP), Pin(15, Pin.IN, Pin.PULL_UP))
led = Pin(25, Pin.OUT)

# Used only until there is a stored model. Readings of 0..65535 scale to -4..4.
untrained = Perceptron(len(sensors))
for column in range(len(sensors)):
    configure.set_scaling(untrained, column, centre=32768, multiplier=1, shift=5)

with Learner(untrained) as learner:
    x = learner.model.new_sample()
    while True:
        for column, sensor in enumerate(sensors):
            x[column] = sensor.read_u16()
        for label, button in enumerate(buttons):
            if not button.value():
                learner.teach(x, label)
        led.value(learner.predict(x))
        time.sleep_ms(20)
