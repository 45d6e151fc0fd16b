"""A heated gas sensor on 5 V, and a TMP36 on 3.3 V.

Never join the gas sensor's output straight to a pin: it can reach 5 V.
docs/guides/gas-sensor.md has the divider that goes between.
"""

import os

from machine import ADC, Pin

# YOUR PINS, by chip: the gas sensor, the thermometer and a button.
PINS = {
    "ESP32": (34, 35, 0),  # 0 is the BOOT button
    "RP2040": (26, 27, 15),  # Pico and Pico W
    "RP2350": (26, 27, 15),  # Pico 2 and Pico 2 W
}
# YOUR CIRCUIT: the load in all, and the output's voltage over the pin's.
SUPPLY_VOLTS, LOAD_KILOHMS, DIVIDER = 5.0, 10.1, 10.1 / 3.3

chip = os.uname().machine.split()[-1]
if chip not in PINS:
    raise ValueError("there are no pins for %s: add yours to PINS in gas_sensor.py" % chip)
gas_pin, thermometer_pin, button_pin = PINS[chip]
# An ESP32 reads only up to about 1 V without attenuation.
options = {"atten": ADC.ATTN_11DB} if chip.startswith("ESP32") else {}
gas = ADC(Pin(gas_pin), **options)
thermometer = ADC(Pin(thermometer_pin), **options)


def read() -> "tuple[float, float]":
    """The sensor's resistance in kilohms, and the temperature in degrees Celsius."""
    # Off both ends, so that the resistance always has a logarithm.
    volts = min(max(_volts(gas) * DIVIDER, 0.01), SUPPLY_VOLTS - 0.01)
    return LOAD_KILOHMS * (SUPPLY_VOLTS - volts) / volts, 100 * _volts(thermometer) - 50


def _volts(adc: ADC) -> float:
    if hasattr(adc, "read_uv"):  # the ESP32's calibrated reading
        return float(adc.read_uv() / 1e6)
    return adc.read_u16() * 3.3 / 65535
