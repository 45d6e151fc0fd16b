"""Prints the stored model's answer for two analogue sensors. It never writes to flash."""

import time

from machine import ADC

from qceptron_device.storage import load_model

sensors = (ADC(26), ADC(27))
model = load_model()

while True:
    print(model.predict_real([sensor.read_u16() for sensor in sensors]), "clipped:", model.clipped)
    time.sleep_ms(200)
