import time

import gas_sensor
from machine import Pin

from qceptron_device.learner import Learner

LEVELS_PPM = [400] * 10 + [2200] * 10
button = Pin(gas_sensor.button_pin, Pin.IN, Pin.PULL_UP)

with Learner() as learner:
    samples: list[list[int]] = []
    was_pressed = False
    while True:
        is_pressed = not button.value()
        if is_pressed and not was_pressed:
            samples += [gas_sensor.read() for _ in range(10)]
        if len(samples) == len(LEVELS_PPM):
            learner.trim(samples, LEVELS_PPM)
            samples = []
        was_pressed = is_pressed
        print(learner.predict(gas_sensor.read()), "ppm,", learner.model.clipped, "clipped")
        time.sleep_ms(100)
