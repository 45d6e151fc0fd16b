import time
from math import log10

import gas_sensor
from machine import Pin

from qceptron_device.learner import Learner

REFERENCE_PPM = 400
reference_applied = Pin(gas_sensor.button_pin, Pin.IN, Pin.PULL_UP)

with Learner() as learner:
    samples: list[tuple[float, float]] = []
    while True:
        kilohms, celsius = gas_sensor.read()
        values = (log10(kilohms), celsius)
        if not reference_applied.value():
            samples = samples[-19:] + [values]
        elif samples:
            learner.trim_real(samples, [log10(REFERENCE_PPM)] * len(samples))
            learner.checkpoint()
            samples = []
        print("%.0f ppm," % 10 ** learner.predict_real(values), learner.model.clipped, "clipped")
        time.sleep_ms(100)
