"""Estimates the RAM that a model with a window takes on a 32-bit board."""

from qceptron_core import Perceptron
from qceptron_core.window import Window

# Bytes of heap for code with native kernels. tools/count_instructions.py checks them.
_CORE, _DELAY_LINE, _WINDOW, _BANDS = 17_000, 7_000, 7_000, 5_000
_BYTES_A_NAME = 40


def footprint_of(model: Perceptron) -> dict[str, int]:
    """The readings until the first answer, and the bytes of heap, as entries for JSON."""
    window = model.window
    assert window
    code, words = _CORE + _DELAY_LINE, len(model.words) + len(model.memory) + len(model.profile)
    words += 2 * len(window.features)
    if isinstance(window, Window):
        code, words = _CORE + _WINDOW, words + len(window.words) - len(window.features)
        if bands := window.spectrum:
            code, words = code + _BANDS, words + len(bands.plan) + len(bands.work)
    total = code + 4 * words + _BYTES_A_NAME * len(model.features)
    return {"delay_readings": window.length, "ram_bytes": total}
