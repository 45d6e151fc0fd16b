"""The loops over a model's profile, whose layout layout.py describes.

They work on the *probe*: a sample scaled as the kernels would, and brought to 12 bits.
"""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

_HEADER_WORDS = const(16)
_SPAN = const(1)
_MIDDLE = const(2)
_MULTIPLIER = const(3)
_SHIFT = const(4)
_SCALER_WORDS = const(5)
_INPUT_BITS = const(0)
_PROBE = const(2)
_FLOORS = const(2)
_COUNT = const(0)
_MEANS = const(5)
_FARTHEST = const(65536)  # 16 deviations, squared, with 8 fraction bits


def scaled(arena: "Words", entry: int, reading: int, bits: int) -> int:
    """A reading by the table's `entry`, in a model of `bits` input bits."""
    low = arena[entry]
    above = min(max(reading, low), low + arena[entry + _SPAN]) - low
    product = (above - arena[entry + _MIDDLE]) * arena[entry + _MULTIPLIER]
    return (((product >> arena[entry + _SHIFT]) + 1) >> 1 << 14) >> (bits + 2)


def set_probe(work: "Words", arena: "Words", source: "Words", start: int) -> int:
    """From the readings at `start`. Returns how many of them lie outside their range."""
    columns = len(work) - _PROBE
    entry = _HEADER_WORDS + columns  # a classifier's table follows a clip count per input
    outside = 0
    for column in range(columns):
        reading = source[start + column]
        work[_PROBE + column] = scaled(arena, entry, reading, work[_INPUT_BITS])
        if reading < arena[entry] or reading > arena[entry] + arena[entry + _SPAN]:
            outside += 1
        entry += _SCALER_WORDS
    return outside


def distance(work: "Words", profile: "Words", start: int) -> int:
    """The probe's mean squared distance from a class, in its deviations, with 8 fraction bits."""
    columns = len(work) - _PROBE
    means = start + _MEANS
    total = 0
    for column in range(columns):
        square = (work[_PROBE + column] << 2) - (profile[means + column] >> 14)
        square *= square
        variance = max(profile[means + columns + column], profile[_FLOORS + column])
        if square >> 22:
            variance = max(variance >> 8, 1)
        else:
            square <<= 8
        total += min(square // variance, _FARTHEST)
    return total // columns


def absorb(work: "Words", profile: "Words", start: int) -> None:
    """Take the probe into a class's means and variances. Its count already includes it."""
    columns = len(work) - _PROBE
    count = profile[start + _COUNT]
    place = start + _MEANS
    for column in range(columns):
        before = (work[_PROBE + column] << 16) - profile[place]
        move = (before + (count >> 1)) // count
        profile[place] += move
        square = ((before + 8192) >> 14) * ((before - move + 8192) >> 14)
        profile[place + columns] += (square - profile[place + columns] + (count >> 1)) // count
        place += 1


def survey(work: "Words", arena: "Words", profile: "Words", column: int) -> int:
    """A column's variance over all classes alike. Sets its floor, and its mean as the probe."""
    columns = len(work) - _PROBE
    end = len(profile)
    classes = mean = variance = 0
    start = _FLOORS + columns
    while start < end:
        if profile[start + _COUNT]:
            classes += 1
            mean += (profile[start + _MEANS + column] - mean) // classes
        start += _MEANS + 2 * columns
    start = _FLOORS + columns
    while start < end:
        if profile[start + _COUNT]:
            gap = profile[start + _MEANS + column] - mean >> 14
            variance += (profile[start + _MEANS + columns + column] + gap * gap) // classes
        start += _MEANS + 2 * columns
    work[_PROBE + column] = mean

    # No reading can show a change of less than half a count.
    entry = _HEADER_WORDS + columns + column * _SCALER_WORDS
    half = arena[entry + _MULTIPLIER]
    shift = arena[entry + _SHIFT] + work[_INPUT_BITS] - 12
    half = half >> min(shift, 30) if shift > 0 else min(half, 4096) << -shift
    half = min(half, 4096)
    profile[_FLOORS + column] = max(max(variance >> 4, half * half), 16)
    return variance
