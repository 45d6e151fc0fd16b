import time

import gas_sensor

while True:
    print("kilohms:%.3f celsius:%.2f" % gas_sensor.read())
    time.sleep_ms(20)
