"""The self-tests of the kernels that only some programs load. See selftest.py."""

from array import array

from qceptron_core._kernels.selftest import mix
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any


def _state(kernel: "Any") -> int:
    arena = array("i", (9, 536870911, -536870911, 7, -8, -536870911, 536870911, 0, 1, -536870912))
    digest = 0
    for shift in (11, 0, 3):
        kernel.blend(arena, 1, 4, shift)
        kernel.copy_row(arena, arena, 7, 2)
        digest = mix(mix(digest, arena), (kernel.checksum(arena, shift & 1, 10),))
    return digest


def _wire(kernel: "Any") -> int:
    frame = bytearray(64)
    line = b"#\xff\x81a\x80#\x80#\x84\xfe\xa5\xd3\x9c\xff\x80\xe7\xb1\x8d\xc2\x81"
    middle = kernel.collect(frame, line, 0, 11)
    end = kernel.collect(frame, line, middle, len(line))
    kernel.put(frame, 12, -123456789)
    row = array("i", (0, 0, 0, 0))
    kernel.unpack(frame, 2, array("i", (-5, 3, 9, 0, -536870912, 30, 100, 12)), row, 4)
    crc = kernel.crc24(frame, 16)
    return mix(mix(mix(0, frame), row), (middle, end, crc, kernel.get(frame, 4)))


def _copies(kernel: "Any") -> int:
    row, rows, seen = array("i", (0, 0)), array("i", range(6)), []
    columns = [0.25, None], [-8, 0], -99, 99
    for values in ((-99, 3), (4, 100), (-100, 0), (1,)):
        seen += [kernel.copy_whole(row, values, (-99, 99)), row[0], row[1]]
    for reals in ((-9.5, 3), (2, 0.5), (17, 1), (0, -100), (1,)):
        seen += [kernel.copy_real(row, reals, columns), row[0], row[1]]
    learning = lambda first, second: seen.append(first - second), 5, 3
    kernel.learn_each(row, rows, lambda *given: seen.extend(given[2:]), learning, row)
    return mix(0, seen)


def _two_columns() -> "array[int]":
    """The start of a classifier's arena, up to the end of its table."""
    return array("i", [0] * 18 + [-900, 1900, 950, 17, 2, -536870912, 536870912, 268435456, 3, 18])


def _readings(step: int) -> "list[int]":
    return [step * 577 % 2201 - 1100, (step * 1291 % 1001 - 900) * 500000]


def _memory(kernel: "Any") -> int:
    memory, seen = array("i", (0, 2, 0, 9)), []
    for step in range(6):
        memory.extend(array("i", _readings(step) + [step * 3 << 8 | step >> 1]))

    def note(row: "Any", _: int) -> None:
        seen.extend(row)

    for step in range(9):
        work = array("i", (12, 1 << 19 + step, step * 300 - 1000, 900 - step * 250))
        seen += [kernel.cheapest(work, _two_columns(), memory, 4, 6, 1 + step, 13), work[1]]
        row = array("i", (step, -step, step % 3))
        votes = array("i", (5, 0, 512, -9, step * 99, 0, step * -40, 3, 256 * (step & 3)))
        work[1] = step
        seen += [kernel.outvoted(work, votes, row, 0, 3, 0), work[1]]
        kernel.merge(memory, row, 4 + 6 * (row[2] & 2), 0, 3, step & 1)
        kernel.rehearse(memory, row, 3, 2, step >> 1, (note, row, 0))
    return mix(mix(0, seen), memory)


def _profile(kernel: "Any") -> int:
    profile, work, digest = array("i", [0, 0, 90, 70000] + [0] * 18), array("i", range(12, 16)), 0
    for step in range(9):
        outside = kernel.set_probe(work, _two_columns(), array("i", [0] + _readings(step)), 1)
        digest = mix(mix(digest, work), (outside, kernel.distance(work, profile, 4)))
        profile[4 + 9 * (step % 3 == 0)] += 1
        kernel.absorb(work, profile, 4 + 9 * (step % 3 == 0))
        digest = mix(digest, (kernel.survey(work, _two_columns(), profile, step & 1),))
    return mix(digest, profile)


def _means(kernel: "Any") -> int:
    arena, work, digest = array("i", (7, -900000, 500000000)), array("i", (0, 0, 9000, -70000)), 0
    for step in range(6):
        profile = array("i", (0, 0, 90, 70000, step * 577 % 9 - 4 << 24, -12345678))
        bias = kernel.approach(
            arena, work, profile, 0, 4, 1 + step, step - 3, 12 + step, step % 3, -9
        )
        classes = array("i", [0] * 5 + [step << 22, 900, 0, 700, 0, 0, 0, -1 << 20, 5000])
        digest = mix(mix(digest, arena), (bias, int(kernel.are_apart(classes, 1, 0, 7))))
    return digest


def _perform(kernel: "Any") -> int:
    """Its stages say by turns that the period is over."""
    arena, seen = array("i", range(3, 12)), []

    def stage(_: object, over: int) -> int:
        seen.append(arena[3])
        return over

    kernel.perform(arena, ((stage, 0), (stage, 1), (stage, 0), (stage, 1)))
    return mix(mix(0, seen), arena)


class _Window:
    """Two axes of three readings. The second is shifted."""

    def __init__(self) -> None:
        entries = [-500, 1000, 0, -1993, 4000, 2]
        self.words = array("i", [2, 3, 2, 0, 3, 0, 16, 500, 4, 0] + entries + [0] * 6)
        self.intake = self.words, -9999, 9999
        self.describe = self.refuse = int


def _window(kernel: "Any") -> int:
    window, features, seen = _Window(), array("i", range(8)), []
    for step in range(7):
        reading = step * 577 % 1301 - 650, step * 1291 % 5001 - 2500 << (step == 5) * 30
        seen.append(int(kernel.push(window, reading)))
        kernel.describe(window.words, step & 1, features)
        seen.extend(features)
    return mix(mix(0, seen), window.words)


def _bands(kernel: "Any") -> int:
    """A padded window, first loud and then quiet."""
    from qceptron_core.signals.band_tables import plan_for

    plan, work, digest = plan_for(13, 3), array("i", range(18)), 0
    for gain in (20000, 1):
        ring = [step * step * 577 % 1001 * gain for step in range(13)]
        words = array("i", [1, 13, 1, 5, 0, 0, 10, 7, 7, sum(ring)] + ring)
        features = array("i", (sum(ring) // 13 - 7, 0, max(ring), 0, 0, 0, 0))
        kernel.measure(words, 0, plan, work, features)
        digest = mix(mix(digest, work), features)
    return digest


def digest_of(kind: str, kernel: "Any") -> int:
    return int(globals()["_" + kind](kernel))
