"""The arithmetic in plain Python: the definition that the native kernels must equal.

No intermediate leaves -2^30..2^30-1, so nothing allocates on a 32-bit board.
layout.py describes the arena and the layer.
"""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Words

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


def run(arena: "Words", layer: "Words") -> bool:
    """Do a layer's forward pass, its update or both. True if the schedule's period is over."""
    if layer[_JOB] & _FORWARD:
        _forward(arena, layer)
    return bool(layer[_JOB] & _UPDATE) and _update(arena, layer)


def _count(arena: "Words", counter: int) -> None:
    if arena[counter] < _WORD_LIMIT:
        arena[counter] += 1


def _saturate(arena: "Words", value: int, limit: int) -> int:
    if -limit <= value <= limit:
        return value
    _count(arena, _SATURATED)
    return limit if value > 0 else -limit


def _forward(arena: "Words", layer: "Words") -> None:
    """Scale the readings, then compute each row's net input.

    A reading clips to its column's range and is rounded to nearest. A weight's low bits and a
    product's low bits drop towards minus infinity. A net input lies within ±2^29.
    """
    entry = layer[_TABLE]
    source = layer[_SOURCE]
    scaled = layer[_SCALED]
    for column in range(layer[_COLUMNS]):
        reading = arena[source + column]
        low = arena[entry]
        high = low + arena[entry + _SPAN]
        if reading < low or reading > high:
            reading = low if reading < low else high
            _count(arena, layer[_CLIPS] + column)
        product = (reading - low - arena[entry + _MIDDLE]) * arena[entry + _MULTIPLIER]
        arena[scaled + column] = ((product >> arena[entry + _SHIFT]) + 1) >> 1
        entry += _SCALER_WORDS

    first = layer[_INPUTS]
    end = first + layer[_WIDTH]
    stride = layer[_TERM_STRIDE]
    weight_shift = layer[_WEIGHT_SHIFT]
    product_shift = layer[_PRODUCT_SHIFT]
    for row in range(layer[_ROWS]):
        weight = layer[_WEIGHTS] + row * layer[_ROW_STRIDE]
        net = 0
        for term in range(first, end):
            net += (arena[weight] >> weight_shift) * arena[term] >> product_shift
            weight += stride
        arena[layer[_NETS] + row] = net


def _update(arena: "Words", layer: "Words") -> bool:
    """Add gain * input to each row's weights.

    The gain is error * rate, rounded up or down at random so that its mean is exact. The sum is
    exact. Errors, gains and weights saturate, and each time one does is counted.
    """
    first = layer[_INPUTS]
    width = layer[_WIDTH]
    error_shift = layer[_ERROR_SHIFT]
    rate_shift = arena[_RATE_SHIFT]
    for row in range(layer[_ROWS]):
        if layer[_GATE] and not arena[layer[_GATE] + row]:
            continue
        error = arena[layer[_ERRORS] + row]
        if layer[_MINUS]:
            error -= arena[layer[_MINUS] + row]
        error = (error + (1 << error_shift >> 1)) >> error_shift
        if not error:
            continue
        dither = arena[_DITHER] = (arena[_DITHER] + _DITHER_STEP) & _WORD_LIMIT
        gain = _saturate(arena, error, _ERROR_LIMIT) * arena[_RATE] + (dither >> (29 - rate_shift))
        gain = _saturate(arena, gain >> rate_shift, layer[_GAIN_LIMIT])
        if not gain:
            continue
        index = layer[_WEIGHTS] + row * width + layer[_FIXED_TERMS]
        for term in range(first + layer[_FIXED_TERMS], first + width):
            weight = arena[index] + gain * arena[term]
            if weight > _WORD_LIMIT or weight < -_WORD_LIMIT:
                weight = _saturate(arena, weight, _WORD_LIMIT)
            arena[index] = weight
            index += 1
    arena[_PHASE] += layer[_TICK]
    return arena[_PHASE] >= arena[_INTERVAL]
