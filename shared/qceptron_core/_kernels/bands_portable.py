"""Band energies: taper an axis, take its FFT, and sum and log each band. See layout.py for `plan`.

The readings are first shifted up until the largest possible sum just fits 28 bits. So a quiet
signal keeps as many bits as a loud one, nothing can wrap, and the FFT never has to rescale.
Nothing branches on a reading, so the host can run this on whole columns of windows at once.
"""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Naturals, Words

_LENGTH = const(1)
_NEXT = const(3)
_RING = const(6)
_BIAS = const(7)
_PER_AXIS = const(8)
_TOTAL = const(9)
_SIZE_BITS = const(0)
_BANDS = const(1)
_LOG_OFFSET = const(2)
_TAPER = const(3)
_SINES = const(4)
_BEND_0 = const(7177)
_BEND_1 = const(3878)
_BEND_2 = const(1316)


def measure(
    words: "Naturals", axis: int, plan: "Naturals", work: "Words", features: "Words"
) -> None:
    """Follows the axis's statistics, which it reads."""
    first = axis * words[_PER_AXIS]
    up = 30 - plan[_SIZE_BITS] - bit_length(features[first + 2])
    _taper(words, axis, plan, work, features[first] + words[_BIAS], up)
    _transform(plan, work)
    _untangle(plan, work)
    bins = 1 << plan[_SIZE_BITS] - 1
    start = 2
    for band in range(plan[_BANDS]):
        end = (band + 1) * bins // plan[_BANDS] + 1 << 1
        level = _log_energy(work, start, end) + plan[_LOG_OFFSET] - (up << 15) + 32 >> 6
        features[first + 4 + band] = level - (level >> 31 & level)
        start = end


def _taper(
    words: "Naturals", axis: int, plan: "Naturals", work: "Words", mean: int, up: int
) -> None:
    """Fill `work` with half of (reading - exact mean) * 2^up * Hann, in bit-reversed order."""
    length = words[_LENGTH]
    start = words[_RING] + axis * length
    fraction = (words[_TOTAL] - mean * length << up) // length
    for place in range(1 << plan[_SIZE_BITS] if length & length - 1 else 0):
        work[place] = 0
    # From the oldest reading to the ring's end, and then from its start.
    words_next = start + words[_NEXT]
    plan_at = plan[_TAPER]
    for part in range(2):
        plan_end = plan[_TAPER] + length - (1 - part) * words[_NEXT]
        while plan_at != plan_end:
            value = (words[words_next] - mean << up) - fraction
            weight = plan[plan_at] >> 12
            value = ((value & 16383) * weight >> 14) + (value >> 14) * weight >> 2
            work[plan[plan_at] & 4095] = value
            words_next += 1
            plan_at += 1
        words_next = start


def _transform(plan: "Naturals", work: "Words") -> None:
    """A radix-2 FFT in place. Each pair of readings counts as one complex number."""
    quarter = 1 << plan[_SIZE_BITS] - 2
    work_end = quarter << 2
    for stage in range(1, plan[_SIZE_BITS]):
        half = 1 << stage
        for turn in range(half >> 1):
            angle = turn << plan[_SIZE_BITS] - stage
            cosine = sine = 0
            if turn:
                beyond = abs(angle - quarter)
                sine = plan[quarter - beyond + _SINES]
                cosine = plan[beyond + _SINES]
                if angle > quarter:
                    cosine = -cosine
            work_low = turn << 1
            while work_low < work_end:
                work_at = work_low + half
                if cosine:
                    value = work[work_at]
                    imaginary = work[work_at + 1]
                    work[work_at] = _dot(value, imaginary, cosine, sine)
                    work[work_at + 1] = _cross(value, imaginary, cosine, sine)
                elif sine:  # a quarter turn
                    value = work[work_at]
                    work[work_at] = work[work_at + 1]
                    work[work_at + 1] = -value
                work[work_at] = work[work_low] - work[work_at]
                work[work_low] = work[work_low] * 2 - work[work_at]
                work[work_at + 1] = work[work_low + 1] - work[work_at + 1]
                work[work_low + 1] = work[work_low + 1] * 2 - work[work_at + 1]
                work_low = work_at + half


def _untangle(plan: "Naturals", work: "Words") -> None:
    """From the FFT of those pairs to that of the readings: bins 0 to size / 2, but for signs."""
    quarter = 1 << plan[_SIZE_BITS] - 2
    work_at = 0
    work_high = quarter << 2
    work[work_high] = work[work_at]
    work[work_high + 1] = work[work_at + 1]
    for angle in range(quarter + 1):
        sine = plan[angle + _SINES]
        cosine = plan[quarter - angle + _SINES]
        value = work[work_at + 1] + work[work_high + 1] >> 1
        odd = work[work_high] - work[work_at] >> 1
        even_real = work[work_high] - odd
        even_imaginary = work[work_at + 1] - value
        real = _dot(value, odd, cosine, sine)
        value = _cross(value, odd, cosine, sine)
        work[work_high] = even_real - real
        work[work_high + 1] = even_imaginary - value
        work[work_at] = even_real + real
        work[work_at + 1] = even_imaginary + value
        work_at += 2
        work_high -= 2


def _dot(x: int, y: int, cosine: int, sine: int) -> int:
    """(x cosine + y sine) >> 15. Each is multiplied in two halves, to stay a small int."""
    return (
        ((x & 16383) * cosine + (y & 16383) * sine >> 14) + (x >> 14) * cosine + (y >> 14) * sine
    ) >> 1


def _cross(x: int, y: int, cosine: int, sine: int) -> int:
    """(y cosine - x sine) >> 15."""
    return (
        ((y & 16383) * cosine - (x & 16383) * sine >> 14) + (y >> 14) * cosine - (x >> 14) * sine
    ) >> 1


def _log_energy(work: "Words", start: int, end: int) -> int:
    """log2 of the sum of these words' squares, less 11, with 14 fraction bits."""
    peak = 0
    work_at = start
    work_end = end
    while work_at != work_end:
        value = work[work_at]
        peak = (value >> 31 ^ value) | peak
        work_at += 1
    down = bit_length(peak >> 14)
    upper = 0
    lower = 0
    work_at = start
    while work_at != work_end:
        value = work[work_at] >> down
        imaginary = work[work_at + 1] >> down
        value = value * value + imaginary * imaginary
        upper = (value >> 14) + upper
        lower = (value & 16383) + lower
        work_at += 2
    return log2((upper << 3) + (lower >> 11) | 1) + (down << 15)


def log2(value: int) -> int:
    """For 1 <= value < 2^30, with 14 fraction bits, within 0.0003."""
    bits = bit_length(value)
    fraction = (value << 30 - bits >> 15) - 16384
    bend = _BEND_0 - (fraction * (_BEND_1 - (fraction * _BEND_2 >> 14)) >> 14)
    return (bits - 1 << 14) + fraction + ((fraction * (16384 - fraction) >> 14) * bend >> 14)


def bit_length(value: int) -> int:
    """For 0 <= value < 2^30. Each line halves the search, with a difference's sign as its test."""
    bits = 65535 - value >> 31 & 16
    bits = (255 - (value >> bits) >> 31 & 8) + bits
    bits = (15 - (value >> bits) >> 31 & 4) + bits
    bits = (3 - (value >> bits) >> 31 & 2) + bits
    bits = (1 - (value >> bits) >> 31 & 1) + bits
    return (value >> bits) + bits
