"""Band energies: taper an axis, take its FFT, and sum and log each band.

The readings are first shifted up until the largest possible sum just fits 28 bits. So a quiet
signal keeps as many bits as a loud one, nothing can wrap, and the FFT never has to rescale.
Nothing branches on a reading, so the host can run this on whole columns of windows at once.
"""

from qceptron_core.signals.state import MEAN, RANGE, STATISTICS, Rings

# log2(1 + f) - f is near f (1 - f) (BEND_0 - f (BEND_1 - f BEND_2)), with 14 fraction bits.
BEND_0, BEND_1, BEND_2 = 7177, 3878, 1316


def measure(window: Rings, axis: int, total: int) -> None:
    """Follows the axis's statistics, which it reads. `total` is the sum of its ring."""
    features, first = window.features, axis * window.axis_words
    up = 30 - window.size_bits - bit_length(features[first + RANGE])
    mean, bins = features[first + MEAN] + window.limit, 1 << (window.size_bits - 1)
    # Of the mean. A window of slices is longer than its FFT, which leaves it less room.
    spare = min(up, 2 * (window.slices > 1))
    fraction = (((total - mean * window.length) << (up - spare)) // window.length) << spare
    for part in range(window.slices):
        taper(window, axis, part, mean, fraction, up)
        transform(window)
        untangle(window)
        at, start, loudness = first + STATISTICS + part * window.bands, 1, 0
        for band in range(window.bands):
            end = (band + 1) * bins // window.bands + 1
            level = (log_energy(window, start, end) + window.log_offset - (up << 15) + 32) >> 6
            features[at + band] = level - ((level >> 31) & level)  # 0 if negative
            start, loudness = end, loudness + features[at + band]
        if window.slices > 1:  # a sound is the same, however loud
            loudness = loudness // window.bands
            for band in range(window.bands):
                features[at + band] = features[at + band] - loudness


def taper(window: Rings, axis: int, part: int, mean: int, fraction: int, up: int) -> None:
    """Fill `work` with half of (reading - exact mean) * 2^up * Hann, in bit-reversed order."""
    work, length, count = window.work, window.length, window.slice_length
    if count != (1 << window.size_bits):
        for at in range(1 << window.size_bits):
            work[at] = 0
    # Any readings that the slices leave over are the oldest.
    start = window.oldest[0] + length - (window.slices - part) * count
    for age in range(count):
        place = start + age - (start + age >= length) * length
        value = ((window.rings[axis * length + place] - mean) << up) - fraction
        entry = window.taper[age]
        weight = entry >> 12
        work[entry & 4095] = ((((value & 16383) * weight) >> 14) + (value >> 14) * weight) >> 2


def transform(window: Rings) -> None:
    """A radix-2 FFT in place. Each pair of readings counts as one complex number."""
    work, sines = window.work, window.sines
    quarter = 1 << (window.size_bits - 2)
    for stage in range(1, window.size_bits):
        half = 1 << stage
        for turn in range(half >> 1):
            angle = turn << (window.size_bits - stage)
            beyond = abs(angle - quarter)
            sine = sines[quarter - beyond]
            cosine = -sines[beyond] if angle > quarter else sines[beyond]
            for group in range(quarter >> (stage - 1)):
                low = group * (2 * half) + 2 * turn
                high = low + half
                real, imaginary = work[high], work[high + 1]
                if not cosine:  # a quarter turn
                    real, imaginary = work[high + 1], -work[high]
                elif turn:
                    turned = dot(real, imaginary, cosine, sine)
                    imaginary = cross(real, imaginary, cosine, sine)
                    real = turned
                work[high] = work[low] - real
                work[low] = work[low] + real
                work[high + 1] = work[low + 1] - imaginary
                work[low + 1] = work[low + 1] + imaginary


def untangle(window: Rings) -> None:
    """From the FFT of those pairs to that of the readings: bins 0 to size / 2, but for signs."""
    work, sines = window.work, window.sines
    quarter = 1 << (window.size_bits - 2)
    work[4 * quarter] = work[0]
    work[4 * quarter + 1] = work[1]
    for angle in range(quarter + 1):
        low, high = 2 * angle, 4 * quarter - 2 * angle
        sine, cosine = sines[angle], sines[quarter - angle]
        odd_real = (work[low + 1] + work[high + 1]) >> 1
        odd_imaginary = (work[high] - work[low]) >> 1
        even_real, even_imaginary = work[high] - odd_imaginary, work[low + 1] - odd_real
        real = dot(odd_real, odd_imaginary, cosine, sine)
        imaginary = cross(odd_real, odd_imaginary, cosine, sine)
        work[high], work[high + 1] = even_real - real, even_imaginary - imaginary
        work[low], work[low + 1] = even_real + real, even_imaginary + imaginary


def dot(x: int, y: int, cosine: int, sine: int) -> int:
    """(x cosine + y sine) >> 15. Each is multiplied in two halves, to stay within 2^30."""
    return (
        (((x & 16383) * cosine + (y & 16383) * sine) >> 14) + (x >> 14) * cosine + (y >> 14) * sine
    ) >> 1


def cross(x: int, y: int, cosine: int, sine: int) -> int:
    """(y cosine - x sine) >> 15."""
    return (
        (((y & 16383) * cosine - (x & 16383) * sine) >> 14) + (y >> 14) * cosine - (x >> 14) * sine
    ) >> 1


def log_energy(window: Rings, start: int, end: int) -> int:
    """log2 of the sum of these bins' squares, less 11, with 14 fraction bits."""
    work = window.work
    peak = 0
    for at in range(2 * start, 2 * end):
        peak = ((work[at] >> 31) ^ work[at]) | peak
    down = bit_length(peak >> 14)
    upper, lower = 0, 0
    for at in range(start, end):
        real, imaginary = work[2 * at] >> down, work[2 * at + 1] >> down
        square = real * real + imaginary * imaginary
        upper, lower = (square >> 14) + upper, (square & 16383) + lower
    return log2(((upper << 3) + (lower >> 11)) | 1) + (down << 15)


def log2(value: int) -> int:
    """For 1 <= value < 2^30, with 14 fraction bits, within 0.0003."""
    bits = bit_length(value)
    fraction = ((value << (30 - bits)) >> 15) - 16384
    bend = BEND_0 - ((fraction * (BEND_1 - ((fraction * BEND_2) >> 14))) >> 14)
    return ((bits - 1) << 14) + fraction + ((((fraction * (16384 - fraction)) >> 14) * bend) >> 14)


def bit_length(value: int) -> int:
    """For 0 <= value < 2^30. Each line halves the search, with a difference's sign as its test."""
    bits = ((65535 - value) >> 31) & 16
    bits = (((255 - (value >> bits)) >> 31) & 8) + bits
    bits = (((15 - (value >> bits)) >> 31) & 4) + bits
    bits = (((3 - (value >> bits)) >> 31) & 2) + bits
    bits = (((1 - (value >> bits)) >> 31) & 1) + bits
    return (value >> bits) + bits
