"""A heated gas sensor over a 10 kilohm load on GPIO34, and a TMP36 on GPIO35."""

from machine import ADC, Pin

gas = ADC(Pin(34), atten=ADC.ATTN_11DB)
thermometer = ADC(Pin(35), atten=ADC.ATTN_11DB)


def read() -> "tuple[float, float]":
    """The sensor's resistance in kilohms, and the temperature in degrees Celsius."""
    volts = max(_volts(gas), 0.01)
    return 10 * (3.3 - volts) / volts, 100 * _volts(thermometer) - 50


def _volts(adc: ADC) -> float:
    # read_uv is the ESP32's calibrated reading, which the Pico's stubs do not know.
    return float(adc.read_uv() / 1e6)  # type: ignore[attr-defined]
