import time
from math import log10

import gas_sensor
from machine import Pin

from qceptron_device.learner import Learner

REFERENCE_PPM = 400
reference_applied = Pin(gas_sensor.button_pin, Pin.IN, Pin.PULL_UP)

with Learner() as learner:
    while True:
        kilohms, celsius = gas_sensor.read()
        values = (log10(kilohms), celsius)
        if not reference_applied.value():
            learner.learn_real(values, log10(REFERENCE_PPM))
        print("%.0f ppm," % 10 ** learner.predict_real(values), learner.model.clipped, "clipped")
        time.sleep_ms(100)
