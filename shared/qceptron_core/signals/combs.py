"""The combs that a window's shape is measured with. A comb's number settles all of it.

Model files hold only those numbers, so this must never change.
"""

from qceptron_core.hints import Iterator

_NO_CAP = 1 << 14


def usual_combs(axes: int) -> range:
    return range(32 if axes > 1 else 64)


def comb_words(number: int, axes: int, points: int) -> "list[int]":
    draws = _draws(number)
    width = max(4, points * (64 + next(draws) % 64) // 170 >> next(draws) % 4)
    taps = [next(draws) % (width + 1) for _ in range(6)]
    places = [number % axes * points + tap - min(taps) for tap in taps]
    threshold = (next(draws) % 513 - 256) >> next(draws) % 3
    return places + [points + min(taps) - max(taps), threshold, _NO_CAP if next(draws) & 1 else 1]


def _draws(seed: int) -> "Iterator[int]":
    seed *= 2654435761
    while True:
        seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
        yield seed >> 16
