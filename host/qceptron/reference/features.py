"""A window's features in float64, from the definitions and bounds of docs/design.md."""

import math
import struct

import numpy as np

from qceptron.array_types import Flags, Floats, Ints, Words
from qceptron.model.framing import Axis, Framing

_STATISTIC_BOUNDS = np.array([0.5, 1, 0, 0.5]) + 1e-6
_BATCH_VALUES = 1 << 21


def framing_in(parts: list[bytes]) -> Framing:
    """From the parts of a model file's `window` section."""
    length, hop, bands = struct.unpack("<3i", parts[0])
    names = [name.decode() for name in parts[3:]]
    units = np.frombuffer(parts[1], "<f8").tolist() or [1.0] * len(names)
    scalings = list(struct.iter_unpack("<2i", parts[2])) or [(0, 0)] * len(names)
    axes = (Axis(name, units[at], *scalings[at]) for at, name in enumerate(names))
    return Framing(tuple(axes), length, hop, None if bands < 0 else bands)


def within_bounds(framing: Framing, values: Floats, ends: Ints, features: Floats | Words) -> Flags:
    """Which features are right. `values` are in the file's units, and `ends` are places in them."""
    units, centres, shifts = np.array([(a.unit, a.centre, a.shift) for a in framing.axes]).T
    with np.errstate(over="ignore"):
        readings = np.clip(np.rint(values / units), -(2**29), 2**29)
    if framing.bands is not None:
        limit = 2**28 // framing.length
        readings = np.clip(np.floor((readings - centres) / 2**shifts), -limit, limit)
    # By window, axis and reading.
    windows = np.lib.stride_tricks.sliding_window_view(readings, framing.length, axis=0)
    right = np.empty(features.shape, np.bool_)
    batches = 1 + len(ends) * windows[0].size // _BATCH_VALUES
    for at in np.array_split(np.arange(len(ends)), min(batches, len(ends))):
        part = windows[ends[at] - framing.length + 1]
        if framing.bands is None:
            right[at] = features[at] == part[..., ::-1].swapaxes(1, 2).reshape(len(at), -1)
            continue
        given = features[at].reshape(*part.shape[:2], -1)
        verdicts = [np.abs(given[..., :4] - statistics(part)) <= _STATISTIC_BOUNDS]
        if framing.bands:
            low, high = band_limits(part, framing.bands)
            verdicts.append((low <= given[..., 4:]) & (given[..., 4:] <= high))
        right[at] = np.concatenate(verdicts, axis=2).reshape(len(at), -1)
    return right


def statistics(windows: Floats) -> Floats:
    """The last dimension runs through a window's readings, and then through its features."""
    mean = windows.mean(axis=-1)
    deviation = np.abs(windows - mean[..., None]).mean(axis=-1)
    difference = np.abs(np.diff(windows)).mean(axis=-1)
    return np.stack([mean, deviation, np.ptp(windows, axis=-1), difference], axis=-1)


def band_powers(windows: Floats, bands: int) -> Floats:
    length = windows.shape[-1]
    size = _size(length)
    hann = np.sin(np.pi * np.arange(length) / length) ** 2
    spectrum = np.fft.rfft((windows - windows.mean(axis=-1, keepdims=True)) * hann, size)
    energies = np.add.reduceat(np.abs(spectrum) ** 2, _edges(length, bands)[:-1], axis=-1)
    return np.asarray(energies * 16 / (3 * length * size))


def band_limits(windows: Floats, bands: int) -> tuple[Floats, Floats]:
    """The least and the greatest feature that each band may have."""
    length = windows.shape[-1]
    size, amplitude = _size(length), np.sqrt(band_powers(windows, bands))
    error = np.ptp(windows, axis=-1, keepdims=True) * (math.log2(size) / 2**15 + size / 2**24)
    rounding = 1 + np.sqrt(np.diff(_edges(length, bands))) / 7
    low, high = (
        256 * np.log2(4096 * np.maximum(amplitude + sign * error, 1e-9) ** 2) + sign * rounding
        for sign in (-1, 1)
    )
    return np.maximum(low, 0), np.maximum(high, 0)


def _size(length: int) -> int:
    return 1 << (length - 1).bit_length()


def _edges(length: int, bands: int) -> Ints:
    return 1 + np.arange(bands + 1) * (_size(length) // 2) // bands
