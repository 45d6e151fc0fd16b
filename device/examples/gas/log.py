import time

import gas_sensor

while True:
    print("adc:%d" % gas_sensor.read()[0])
    time.sleep_ms(20)
