"""Runs the steps of templates/self_test.h with the core, for the hash that the C must give."""

from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from qceptron.model.inference import listed
from qceptron.model.novelty import has_profile
from qceptron.model.view import table_of
from qceptron_core import Perceptron, layout
from qceptron_core.window import Window
from qceptron_device.commands import fold

CONSTANTS = {"TEST_STEPS": 24, "TEST_MULTIPLIER": 1664525}


class _Readings:
    def __init__(self) -> None:
        self._seed = 1

    def around(self, ranges: Iterable[Iterable[int]]) -> list[int]:
        """One for each range, which starts with its lowest reading and its span."""
        readings = []
        for low, span, *_ in ranges:
            self._seed = (self._seed * CONSTANTS["TEST_MULTIPLIER"] + 1) % 2**32
            share, offset = self._seed >> 26, (self._seed >> 1) % (span + 1) - (span >> 1)
            ends = low - 1, low + span + 1
            readings.append(
                ends[share] if share < 2 else low + (span >> 1) + (offset >> (share & 3))
            )
        return readings


def right_hash(model: Perceptron, constants: list[int], teach: bool = False) -> int:
    """`model` is changed. The header's constants and tables count, so that none can be altered."""
    readings = _Readings()
    words = [*constants, *_steps(model, readings, teach)]
    if teach and not model.classes:
        words += _trims(model)
    if window := model.window:
        ranges = [(-layout.READING_LIMIT, layout.READING_LIMIT)] * len(window.axes)
        if isinstance(window, Window):
            ranges = np.reshape(window.ranges, (len(window.axes), -1)).tolist()
        for _ in range(window.length + CONSTANTS["TEST_STEPS"]):
            if window.push(readings.around(ranges)):
                words += window.features
        words.append(window.clipped)
    return fold(words)


def _steps(model: Perceptron, readings: _Readings, teach: bool) -> Iterator[int]:
    teaches = teach and bool(model.classes)
    has_novelty = teaches or has_profile(model)
    checksum = model.checksum if teaches else lambda: bare_checksum(model)
    inputs, targets = len(model.features), len(model.targets)
    yield checksum()
    for step in range(CONSTANTS["TEST_STEPS"]):
        row = readings.around(table_of(model).tolist())
        if model.classes:
            row += [
                (step + at * step // 2) % (len(model.classes) // targets) for at in range(targets)
            ]
        x, y = array("i", row[:inputs]), row[inputs:]
        if step == CONSTANTS["TEST_STEPS"] - 2 and model.settings["probabilistic"]:
            words = model.words
            words[layout.RATE_SHIFT] += words[layout.HALVINGS]
            words[layout.HALVINGS] = words[layout.USUAL_MISS] = 0
            words[layout.RECENT_MISS] = 1 << 24
        try:
            model.learn(x, y if targets > 1 else y[0])
            yield 0
        except ValueError:  # a target just beyond what a model takes
            yield -1
        if teaches:
            yield model.teach(x, y[0])
        yield checksum()
        yield from listed(model.predict(x))
        if model.classes:
            yield model.confidence()
        if has_novelty:
            yield from (model.novelty(x), model.blame(x), model.alarm(x))


def _trims(model: Perceptron) -> Iterator[int]:
    low, span, middle = table_of(model)[: len(model.features), :3].T
    samples = [(low + middle).tolist(), (low + middle + (span - middle) // 8).tolist()]
    levels = [np.add(model.predict(x), 1 + 2 * at).tolist() for at, x in enumerate(samples)]
    try:
        yield model.trim(samples, levels)
    except ValueError:
        yield -1
    yield bare_checksum(model)
    model.untrim()
    yield bare_checksum(model)


def bare_checksum(model: Perceptron) -> int:
    """`model.checksum()` without the memory and the profile, which only lessons change."""
    return fold(model.span("checked"))
