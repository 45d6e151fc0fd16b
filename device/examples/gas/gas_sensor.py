"""A heated gas sensor over a 10 kilohm load on GPIO34, and a TMP36 on GPIO35."""

from machine import ADC, Pin

gas = ADC(Pin(34), atten=ADC.ATTN_11DB)
thermometer = ADC(Pin(35), atten=ADC.ATTN_11DB)


def read() -> "tuple[float, float]":
    """The sensor's resistance in kilohms, and the temperature in degrees Celsius."""
    volts = max(gas.read_uv() / 1e6, 0.01)
    return 10 * (3.3 - volts) / volts, thermometer.read_uv() / 1e4 - 50
