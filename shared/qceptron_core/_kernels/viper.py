"""portable.py for MicroPython's viper emitter, on 32-bit and 64-bit machines alike.

- Loops walk addresses and load at constant offsets. That is fastest, and it avoids the indexed
  loads that 1.26 and 1.27 miscompile. Negation is `0 - x`, as 1.23 to 1.28 miscompile `-x`.
- Only a function's first parameters get registers, so they are reused as the walking pointers.
- The emitter spills to the stack unless an operator's right side is a plain name, and spends
  four instructions on a comparison. Hence the order of operands, and `while end - pointer`.
- A 64-bit machine loads words without their sign. Sums and products are right modulo 2^32 all
  the same; `<< spare >> spare` restores the sign before a shift or a comparison.
"""

import micropython
from micropython import const

_WORD_LIMIT = const(536870911)
_ERROR_LIMIT = const(131071)
_DITHER_STEP = const(331804471)  # 2^29 over the golden ratio

_FORWARD = const(1)
_UPDATE = const(2)

_INTERVAL = const(0)
_PHASE = const(1)
_RATE = const(2)
_RATE_SHIFT = const(3)
_DITHER = const(4)
_SATURATED = const(5)

_SPAN = const(1)
_MIDDLE = const(2)
_MULTIPLIER = const(3)
_SHIFT = const(4)
_SCALER_WORDS = const(5)

_COLUMNS = const(0)
_TABLE = const(1)
_SCALED = const(2)
_CLIPS = const(3)
_ROWS = const(4)
_WIDTH = const(5)
_INPUTS = const(6)
_WEIGHTS = const(7)
_TERM_STRIDE = const(8)
_ROW_STRIDE = const(9)
_WEIGHT_SHIFT = const(10)
_PRODUCT_SHIFT = const(11)
_NETS = const(12)
_ERRORS = const(13)
_MINUS = const(14)
_ERROR_SHIFT = const(15)
_GATE = const(16)
_FIXED_TERMS = const(17)
_GAIN_LIMIT = const(18)
_TICK = const(19)
_SOURCE = const(20)
_JOB = const(21)


@micropython.viper
def run(left: ptr32, right: ptr32) -> bool:
    value = 0  # named first, so that it gets the next register
    arena = left
    layer = right
    spare = 0x10000
    word_mask = (spare << 16) - 1
    spare = (word_mask + 1) >> 27
    inputs = (layer[_INPUTS] << 2) + int(arena)
    inputs_end = (layer[_WIDTH] << 2) + inputs

    if layer[_JOB] & _FORWARD:
        # Left walks the scaler table and right the readings.
        left = ptr32((layer[_TABLE] << 2) + int(arena))
        right = ptr32((layer[_SOURCE] << 2) + int(arena))
        end = (layer[_COLUMNS] << 2) + int(right)
        stride = (layer[_SCALED] << 2) + int(arena) - int(right)
        while end - int(right):
            value = (right[0] - left[0]) & word_mask
            if uint(value) > uint(left[_SPAN]):
                value = left[_SPAN]
                if right[0] << spare < left[0] << spare:
                    value = 0
                counter = ptr32(((layer[_CLIPS] - layer[_SCALED]) << 2) + stride + int(right))
                counter[0] = counter[0] + 1 - ((counter[0] + 1) >> 29)
            ptr32(stride + int(right))[0] = (
                ((value - left[_MIDDLE]) * left[_MULTIPLIER] >> left[_SHIFT]) + 1
            ) >> 1
            left = ptr32(int(left) + 4 * _SCALER_WORDS)
            right = ptr32(int(right) + 4)

        # Left walks the weights and right the inputs.
        stride = layer[_TERM_STRIDE] << 2
        weight_shift = layer[_WEIGHT_SHIFT] + spare
        product_shift = layer[_PRODUCT_SHIFT] + spare
        pairs_end = inputs  # neighbouring weights go two at a time
        if not stride - 4:
            pairs_end = (layer[_WIDTH] >> 1 << 3) + inputs
        row = layer[_ROWS]
        while row:
            row -= 1
            left = ptr32(((layer[_ROW_STRIDE] * row + layer[_WEIGHTS]) << 2) + int(arena))
            right = ptr32(inputs)
            value = 0
            while pairs_end - int(right):
                value = (
                    ((left[0] << spare >> weight_shift) * right[0] << spare >> product_shift)
                    + ((left[1] << spare >> weight_shift) * right[1] << spare >> product_shift)
                    + value
                )
                left = ptr32(int(left) + 8)
                right = ptr32(int(right) + 8)
            while inputs_end - int(right):
                value = (
                    (left[0] << spare >> weight_shift) * right[0] << spare >> product_shift
                ) + value
                left = ptr32(int(left) + stride)
                right = ptr32(int(right) + 4)
            ptr32(((layer[_NETS] + row) << 2) + int(arena))[0] = value
    if not layer[_JOB] & _UPDATE:
        return False

    saturated = arena[_SATURATED]
    row = 0
    while layer[_ROWS] - row:
        left = ptr32((row << 2) + int(arena))
        gain = ptr32((layer[_ERRORS] << 2) + int(left))[0]
        if layer[_MINUS]:
            gain -= ptr32((layer[_MINUS] << 2) + int(left))[0]
        gain = gain << spare >> spare
        if layer[_ERROR_SHIFT]:
            gain = ((gain >> layer[_ERROR_SHIFT] - 1) + 1) >> 1
        if layer[_GATE] and not ptr32((layer[_GATE] << 2) + int(left))[0]:
            gain = 0
        if gain:
            if uint(gain + _ERROR_LIMIT) > uint(2 * _ERROR_LIMIT):
                gain = (gain >> 31 | 1) * _ERROR_LIMIT
                saturated += 1
            value = (arena[_DITHER] + _DITHER_STEP) & _WORD_LIMIT
            arena[_DITHER] = value
            shift = arena[_RATE_SHIFT]
            gain = (gain * arena[_RATE] + (value >> (29 - shift))) >> shift
            value = layer[_GAIN_LIMIT]
            if uint(gain + value) > uint(value << 1):
                gain = (gain >> 31 | 1) * value
                saturated += 1
        if gain:
            # Left walks the weights and right the inputs.
            value = layer[_FIXED_TERMS]
            left = ptr32(((layer[_WIDTH] * row + layer[_WEIGHTS] + value) << 2) + int(arena))
            right = ptr32((value << 2) + inputs)
            pairs_end = (layer[_WIDTH] - value >> 1 << 3) + int(right)
            while pairs_end - int(right):
                left[0] = right[0] * gain + left[0]
                left[1] = right[1] * gain + left[1]
                # Bits 28 to 31 differ only in a weight past half of its range, which is rare.
                if (ptr8(left)[3] + 16 | ptr8(left)[7] + 16) & 224:
                    left[0] = left[0] - right[0] * gain
                    left[1] = left[1] - right[1] * gain
                    break
                left = ptr32(int(left) + 8)
                right = ptr32(int(right) + 8)
            while inputs_end - int(right):
                value = right[0] * gain + left[0] << spare >> spare
                if uint(value + _WORD_LIMIT) > uint(2 * _WORD_LIMIT):
                    value = (value >> 31 | 1) * _WORD_LIMIT
                    saturated += 1
                left[0] = value
                left = ptr32(int(left) + 4)
                right = ptr32(int(right) + 4)
        row += 1
    if saturated >> 29:
        saturated = _WORD_LIMIT
    arena[_SATURATED] = saturated
    arena[_PHASE] = arena[_PHASE] + layer[_TICK]
    return arena[_PHASE] >= arena[_INTERVAL]


@micropython.viper
def address(buffer: ptr32) -> uint:
    # A buffer never moves, and a pointer is made from its address sooner than from the buffer.
    return uint(buffer)
