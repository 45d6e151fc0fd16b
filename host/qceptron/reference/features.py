"""A window's features in float64, from the definitions and bounds of docs/design.md."""

import math
import struct
from collections.abc import Mapping

import numpy as np

from qceptron.array_types import Flags, Floats, Ints, Words
from qceptron.model.framing import Axis, Framing, Trigger
from qceptron.reference.shape import shape_features

_STATISTIC_BOUNDS = np.array([0.5, 1, 0, 0.5]) + 1e-6
_BATCH_VALUES = 1 << 21


def framing_in(parts: list[bytes], sections: Mapping[str, bytes]) -> Framing:
    """From the parts of a model file's `window` section, and its other sections."""
    length, hop, bands = struct.unpack("<3i", parts[0])
    names = [name.decode() for name in parts[3:]]
    units = np.frombuffer(parts[1], "<f8").tolist() or [1.0] * len(names)
    scalings = list(struct.iter_unpack("<2i", parts[2])) or [(0, 0)] * len(names)
    axes = tuple(Axis(name, units[at], *scalings[at]) for at, name in enumerate(names))
    slices, combs, words = (
        tuple(np.frombuffer(sections.get(tag, b""), "<i4").tolist())
        for tag in ("slices", "combs", "trigger")
    )
    trigger = Trigger(words[4:], words[1], words[2], words[3], words[0]) if words else None
    return Framing(
        axes, length, hop, None if bands < 0 else bands, max((1, *slices)), combs, trigger
    )


def readings_of(framing: Framing, values: Floats) -> Ints:
    """As a window takes these values, which are in the file's units."""
    units, centres, shifts = np.array([(a.unit, a.centre, a.shift) for a in framing.axes]).T
    with np.errstate(over="ignore"):
        readings = np.clip(np.rint(values / units), -(2**29), 2**29)
    if framing.bands is not None:
        limit = 2**28 // framing.length
        readings = np.clip(np.floor((readings - centres) / 2**shifts), -limit, limit)
    return np.asarray(readings, np.int64)


def within_bounds(
    framing: Framing, values: Floats, ends: Ints, features: Floats | Words, ages: Ints | None = None
) -> Flags:
    """Which features are right. `ends` are places in `values`, and `ages` the events' lengths."""
    readings, right = readings_of(framing, values), np.empty(features.shape, np.bool_)
    firsts = ends + 1 - (framing.length if ages is None else ages)
    batches = 1 + len(ends) * framing.length * len(framing.axes) // _BATCH_VALUES
    for at in np.array_split(np.arange(len(ends)), min(batches, len(ends))) if len(ends) else ():
        places = np.maximum(firsts[at, None], ends[at, None] + np.arange(1 - framing.length, 1))
        if framing.bands is None:
            right[at] = features[at] == readings[places[:, ::-1]].reshape(len(at), -1)
            continue
        # By window, axis and reading.
        part = readings[places].swapaxes(1, 2)
        own = len(framing.axes) * (4 + framing.bands * framing.slices)
        given = features[at, :own].reshape(*part.shape[:2], -1)
        verdicts = [np.abs(given[..., :4] - statistics(part * 1.0)) <= _STATISTIC_BOUNDS]
        if framing.bands:
            low, high = band_limits(part * 1.0, framing.bands, framing.slices)
            verdicts.append((low <= given[..., 4:]) & (given[..., 4:] <= high))
        right[at, :own] = np.concatenate(verdicts, axis=2).reshape(len(at), -1)
        if framing.combs:
            right[at, own:] = features[at, own:] == shape_features(part, framing.combs)
    return right


def statistics(windows: Floats) -> Floats:
    """The last dimension runs through a window's readings, and then through its features."""
    mean = windows.mean(axis=-1)
    deviation = np.abs(windows - mean[..., None]).mean(axis=-1)
    difference = np.abs(np.diff(windows)).mean(axis=-1)
    return np.stack([mean, deviation, np.ptp(windows, axis=-1), difference], axis=-1)


def band_powers(windows: Floats, bands: int, slices: int = 1) -> Floats:
    """The last dimension runs through the bands of each slice in turn."""
    length = windows.shape[-1] // slices
    centred = (windows - windows.mean(axis=-1, keepdims=True))[..., -length * slices :]
    size, hann = _size(length), np.sin(np.pi * np.arange(length) / length) ** 2
    spectrum = np.fft.rfft(centred.reshape(*windows.shape[:-1], slices, length) * hann, size)
    energies = np.add.reduceat(np.abs(spectrum) ** 2, _edges(length, bands)[:-1], axis=-1)
    return np.asarray(energies * 16 / (3 * length * size)).reshape(*windows.shape[:-1], -1)


def band_limits(windows: Floats, bands: int, slices: int = 1) -> tuple[Floats, Floats]:
    """The least and the greatest feature that each band may have."""
    length, shape = windows.shape[-1] // slices, (*windows.shape[:-1], slices, bands)
    size, amplitude = _size(length), np.sqrt(band_powers(windows, bands, slices)).reshape(shape)
    error = np.ptp(windows, axis=-1)[..., None, None] * (math.log2(size) / 2**15 + size / 2**24)
    rounding = 1 + np.sqrt(np.diff(_edges(length, bands))) / 7
    low, high = (
        np.maximum(
            256 * np.log2(4096 * np.maximum(amplitude + sign * error, 1e-9) ** 2) + sign * rounding,
            0,
        )
        for sign in (-1, 1)
    )
    if slices > 1:
        low, high = low - high.mean(axis=-1)[..., None], high - low.mean(axis=-1)[..., None] + 1
    return low.reshape(*shape[:-2], -1), high.reshape(*shape[:-2], -1)


def _size(length: int) -> int:
    return 1 << (length - 1).bit_length()


def _edges(length: int, bands: int) -> Ints:
    return 1 + np.arange(bands + 1) * (_size(length) // 2) // bands
