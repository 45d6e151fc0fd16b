"""Finds the scaling of a model that is taught from nothing. docs/design.md gives the rules.

Every multiplier is a power of two, so the profile and the weights can follow a change exactly.
"""

from qceptron_core import rehearsal
from qceptron_core.runtime import const
from qceptron_core.teaching.profile import loops, refill, work_of
from qceptron_core.teaching.weights import fitted, shifted

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.perceptron import Perceptron

_READING_LIMIT = const(536870912)
_WORD_LIMIT = const(536870911)
_SPAN = const(1)
_MIDDLE = const(2)
_MULTIPLIER = const(3)
_SHIFT = const(4)
_SCALER_WORDS = const(5)
_PROBE = const(2)
_FLOORS = const(2)
_COUNT = const(0)
_MEANS = const(5)
_MEAN_LIMIT = const(134217728)

_FINEST = const(134217728)  # the multiplier at which one count is one deviation
_LOST_BITS = const(7)
_HALF = const(524288)  # as a variance
_TWO = const(2097152)
_QUARTER = const(4194304)  # as a mean


def begin(model: "Perceptron") -> None:
    """Centre on the first sample, as finely as can be."""
    for column in range(len(model.features)):
        _set(model, _entry(model, column), _within_range(model._row[column]), _FINEST)


def widen(model: "Perceptron", is_settled: bool) -> None:
    """Make room for the sample."""
    words = model.words
    for column in range(len(model.features)):
        entry, reading = _entry(model, column), _within_range(model._row[column])
        multiplier, low = words[entry + _MULTIPLIER], words[entry]
        if multiplier > 1 and not low <= reading <= low + words[entry + _SPAN]:
            half = abs((reading >> 1) - (low + words[entry + _MIDDLE] >> 1))
            _zoom(model, column, entry, _bits_to_hold(model, multiplier, half, 1), is_settled)


def recover(model: "Perceptron", column: int) -> None:
    """A glitch may have widened a column so far that only the memory still tells the classes."""
    low = high = _within_range(model._row[column])
    for y in range(len(model.classes)):
        for slot in range(rehearsal.in_use(model, y)):
            reading = model.memory[rehearsal.start_of(model, y, slot) + column]
            low, high = min(low, reading), max(high, reading)
    entry, half = _entry(model, column), (high >> 1) - (low >> 1)
    multiplier = _FINEST >> _bits_to_hold(model, _FINEST, half, 0)
    if multiplier >> _LOST_BITS >= model.words[entry + _MULTIPLIER]:
        _set(model, entry, low + half, multiplier)
        for y in range(len(model.classes)):
            refill(model, y, column)


def _bits_to_hold(model: "Perceptron", multiplier: int, half: int, bits: int) -> int:
    """How often the range must double, for its reach to be over twice `half`."""
    widest = _reach(model, 2)
    while multiplier >> bits > 1 and widest // (multiplier >> bits) <= half:
        bits += 1
    return bits


def standardise(model: "Perceptron", is_settled: bool) -> None:
    """Bring each column's variance to between 1/2 and 2, and its mean to within 1/4 of 0."""
    work, arena = work_of(model), model._arena
    profile, survey = model.profile, loops.survey
    for column in range(len(model.features)):
        variance = survey(work, arena, profile, column)
        mean = work[_PROBE + column]
        is_off = not -_QUARTER < mean < _QUARTER
        if is_off or not _HALF <= variance < _TWO:
            entry, bits = _entry(model, column), 0
            multiplier = arena[entry + _MULTIPLIER]
            while variance >= _TWO and multiplier >> bits > 1:
                variance >>= 2
                bits += 1
            while bits <= 0 and variance < _HALF and multiplier << -bits < _FINEST:
                variance <<= 2
                bits -= 1
            if bits < 0 or (is_off and multiplier > 1):
                count = multiplier >> 3  # one count, as a mean
                move = (mean + (count >> 1)) // count if count else mean * (8 // multiplier)
                _recentre(model, column, entry, move, is_settled)
            if bits:
                _zoom(model, column, entry, bits, is_settled)
            survey(work, arena, profile, column)


def _zoom(model: "Perceptron", column: int, entry: int, bits: int, with_weights: bool) -> None:
    """Widen a column's range 2^bits times."""
    words, profile, columns = model.words, model.profile, model.settings["inputs"]
    centre, multiplier = words[entry] + words[entry + _MIDDLE], words[entry + _MULTIPLIER]
    multiplier = multiplier >> bits if bits > 0 else multiplier << -bits
    _set(model, entry, centre, multiplier)
    start, end = _FLOORS + columns, len(profile)
    while start < end:
        if profile[start + _COUNT]:
            at = start + _MEANS + column
            profile[at] = shifted(profile[at], -bits, _MEAN_LIMIT)
            profile[at + columns] = shifted(profile[at + columns], -2 * bits, 2 * _MEAN_LIMIT)
        start += _MEANS + 2 * columns
    at = model.spans["learned"][0] + 1 + column
    while with_weights and at < _end_of_first_layer(model):
        words[at] = fitted(model, words[at], bits)
        at += 1 + columns
    if multiplier == 1:  # its range then holds every reading, but only around 0
        _recentre(model, column, entry, -centre, with_weights)


def _recentre(model: "Perceptron", column: int, entry: int, move: int, with_weights: bool) -> None:
    words, profile, columns = model.words, model.profile, model.settings["inputs"]
    centre, multiplier = words[entry] + words[entry + _MIDDLE], words[entry + _MULTIPLIER]
    move = _within_range(centre + shifted(move, 0, _reach(model, multiplier))) - centre
    _set(model, entry, centre + move, multiplier)
    move = move * multiplier >> 3
    start, end = _FLOORS + columns, len(profile)
    while start < end:
        if profile[start + _COUNT]:
            at = start + _MEANS + column
            profile[at] = shifted(profile[at] - move, 0, _MEAN_LIMIT)
        start += _MEANS + 2 * columns
    bias, bits = model.spans["learned"][0], model.settings["input_bits"]
    while with_weights and bias < _end_of_first_layer(model):
        change = (words[bias + 1 + column] >> 12) * (move >> 16)
        change = shifted(change, bits - model.settings["input_frac"], _WORD_LIMIT)
        words[bias] = fitted(model, words[bias] + change, 0)
        bias += 1 + columns


def _set(model: "Perceptron", entry: int, centre: int, multiplier: int) -> None:
    words, reach = model.words, _reach(model, multiplier)
    low, high = _within_range(centre - reach), _within_range(centre + reach)
    shift = 30 - model.settings["input_bits"]
    # With no branch between them, a board cannot be interrupted half way.
    words[entry], words[entry + _SPAN], words[entry + _MIDDLE] = low, high - low, centre - low
    words[entry + _MULTIPLIER], words[entry + _SHIFT] = multiplier, shift


def _reach(model: "Perceptron", multiplier: int) -> int:
    bits: int = model.settings["input_bits"]
    return ((1 << bits - 1) - 1 << 31 - bits) // multiplier if multiplier > 1 else _WORD_LIMIT


def _entry(model: "Perceptron", column: int) -> int:
    return model.spans["table"][0] + column * _SCALER_WORDS


def _end_of_first_layer(model: "Perceptron") -> int:
    return model.spans["hidden_weights" if model.settings["hidden"] else "learned"][1]


def _within_range(reading: int) -> int:
    """Not with `min` and `max`, as a board is slow to find a built-in function."""
    if -_READING_LIMIT <= reading <= _READING_LIMIT:
        return reading
    return _READING_LIMIT if reading > 0 else -_READING_LIMIT
