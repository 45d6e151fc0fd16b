"""Estimates the free heap that a 32-bit board needs for a model, at its peak."""

from qceptron_core import Perceptron
from qceptron_core.window import Window

# KB of code with native kernels, and of the gaps that loading it leaves. tools/program_heap.py
# measures them.
_LEARNER, _LESSONS, _WINDOW, _BANDS, _SHAPE = 64, 3, 15, 5, 15
# A Learner copies part of the model's words, and its names take room too.
_BYTES_A_WORD = 5.5


def peak_heap(model: Perceptron) -> int:
    """In bytes, for a Learner that opens it, learns or is taught, and saves it."""
    is_teachable = bool(model.classes) and len(model.targets) == 1
    code, window, own = _LEARNER + _LESSONS * is_teachable, model.window, 0
    if window:
        code, own = code + _WINDOW, 2 * len(window.features)
    if isinstance(window, Window):
        own = len(window.rings) + len(window.features)
        if window.bands:
            own += len(window.sines) + len(window.taper) + len(window.work)
            code += _BANDS
        if window.points:
            own += len(window.trace) + len(window.comb_table)
            code += _SHAPE
    words = len(model.words) + len(model.memory) + len(model.profile)
    return round(1024 * code + _BYTES_A_WORD * words + 4 * own)


def footprint_of(model: Perceptron) -> dict[str, int]:
    """The readings that an answer waits for, and the bytes of heap, as entries for JSON."""
    assert model.window
    delay = getattr(model.window, "pause", 0) or model.window.length
    return {"delay_readings": delay, "ram_bytes": peak_heap(model)}
