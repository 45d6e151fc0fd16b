"""state_portable.py for the viper emitter. viper.py explains the idioms."""

import micropython
from micropython import const

_CHECKSUM_PRIME = const(16777213)


@micropython.viper
def blend(weight: ptr32, weights: int, count: int, shift: int):  # type: ignore[no-untyped-def]
    spare = 0x10000
    spare = spare << 16 >> 27
    weight = ptr32(int(weight) + (weights << 2))
    end = int(weight) + (count << 2)
    mean = ptr32(end)
    while int(weight) != end:
        mean[0] = ((((weight[0] - mean[0]) << spare >> spare >> shift) + 1) >> 1) + mean[0]
        weight = ptr32(int(weight) + 4)
        mean = ptr32(int(mean) + 4)


@micropython.viper
def checksum(word: ptr32, start: int, end: int) -> int:
    spare = 0x10000
    spare = spare << 16 >> 27
    end = int(word) + (end << 2)
    word = ptr32(int(word) + (start << 2))
    total = 0
    while int(word) != end:
        # 2^24 is 3 modulo the prime, so the top byte folds down and no division is needed.
        total = (total * 31 + word[0]) << spare >> spare
        total = (total >> 24) * 3 + (total & 0xFFFFFF)
        word = ptr32(int(word) + 4)
    return total % _CHECKSUM_PRIME


@micropython.viper
def copy_row(word: ptr32, source: ptr32, start: int, width: int):  # type: ignore[no-untyped-def]
    source = ptr32(int(source) + (start << 2))
    end = int(word) + (width << 2)
    while end - int(word):
        word[0] = source[0]
        word = ptr32(int(word) + 4)
        source = ptr32(int(source) + 4)
