"""What each class usually looks like, and how unlike them all a sample is.

`model.profile` is an array('i'), which layout.py describes. docs/design.md has the formulas.
"""

from array import array

from qceptron_core.runtime import const, fastest, run_once

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import ProfileLoops, Readings, Words
    from qceptron_core.perceptron import Perceptron

_SPAN = const(1)
_SCALER_WORDS = const(5)
_INPUT_BITS = const(0)
_PROBE = const(2)
_FLOORS = const(2)
_COUNT = const(0)
_USUAL = const(2)
_SCATTER = const(3)
_REACH = const(4)
_MEANS = const(5)
_MOST_COUNTED = const(4096)
_FARTHEST = const(65536)
_MEAN_LIMIT = const(134217728)
_CLASS_BITS = const(8)

loops: "ProfileLoops" = fastest("profile_viper", "profile_portable")[1]


def work_of(model: "Perceptron") -> "Words":
    """Room for a probe."""
    if not model._work:
        model._work = array("i", bytes(4 * (_PROBE + len(model.features))))
        model._work[_INPUT_BITS] = model.settings["input_bits"]
    return model._work


def start_of(model: "Perceptron", y: int) -> int:
    """Where a class's part of the profile begins."""
    columns = len(model.features)
    return _FLOORS + columns + y * (_MEANS + 2 * columns)


def novelty(model: "Perceptron", x: "Readings") -> int:
    if not model.profile:
        run_once("teaching.first_use", "ready_for_novelty", model)
    model._take(x)
    profile, work = model.profile, work_of(model)
    if loops.set_probe(work, model._arena, model._row, 0) and _is_off_scale(model):
        return 100 * _FARTHEST >> 8
    first, size, end = start_of(model, 0), _MEANS + 2 * len(model.features), len(profile)
    start, limit, settled = first, 0, 0
    while start < end:
        if profile[start + _COUNT] > 1:
            limit += profile[start + _USUAL] + (7 * profile[start + _SCATTER] >> 1) >> 8
            settled += 1
        start += size
    limit, least = max(256, limit // (settled or 1)), 100 * _FARTHEST >> 8
    while first < end:
        if profile[first + _COUNT]:
            reach = profile[first + _REACH]
            found = (
                100 * loops.distance(work, profile, first) // (reach if reach > limit else limit)
            )
            least = found if found < least else least
        first += size
    return least


def _is_off_scale(model: "Perceptron") -> bool:
    """Among many inputs, a single one that is clipped would hardly show in a distance."""
    words, row, columns = model.words, model._row, len(model.features)
    table, usual = model.spans["table"][0], 0
    for column in range(columns):
        usual += words[table + column * _SCALER_WORDS + _SPAN] // columns
    for column in range(columns):
        low, span = words[table], words[table + _SPAN]
        margin, start = max(span, usual) >> 2, start_of(model, 0)
        widest = max(margin, min(margin, 1 << 20) << 8)
        while start < len(model.profile):  # a class may well have lain beyond the range
            at = start + _MEANS + column
            room = (_MEAN_LIMIT - abs(model.profile[at]) >> 14) // 5
            margin = widest if room * room <= model.profile[at + columns] else margin
            start += _MEANS + 2 * columns
        if not low - margin <= row[column] <= low + span + margin:
            return True
        table += _SCALER_WORDS
    return False


def most_usual(columns: int) -> int:
    """No sample counts as farther than this, so that a rare one cannot blunt the alarm."""
    return 1024 + 1024 // columns


def take_in(model: "Perceptron", y: int) -> None:
    """Add the probe to a class. Its distance from the class as it was shows what is usual."""
    profile, work, start = model.profile, work_of(model), start_of(model, y)
    count = profile[start + _COUNT]
    if count:
        distance = min(loops.distance(work, profile, start), most_usual(len(model.features)))
        gap = (distance << 8) - profile[start + _USUAL]
        # The early distances are far too large, so they fade quickly.
        share = min(3, count)
        profile[start + _SCATTER] += (abs(gap) - profile[start + _SCATTER]) * share // count
        profile[start + _USUAL] += gap * share // count
    profile[start + _COUNT] = min(count + 1, _MOST_COUNTED)
    loops.absorb(work, profile, start)


def survey(model: "Perceptron") -> None:
    """Set the floors from the classes as they now are."""
    for column in range(len(model.features)):
        loops.survey(work_of(model), model._arena, model.profile, column)


def refill(model: "Perceptron", y: int, column: int) -> int:
    """Take a class's mean and variance of one input from its memory. Returns the rows' weight."""
    memory, work, width = model.memory, work_of(model), len(model._row)
    first = 1 + len(model.classes)
    rows = (len(memory) - first) // (len(model.classes) * width)
    total = mean = variance = 0
    for slot in range(min(memory[1 + y], rows)):
        start = first + (y * rows + slot) * width
        loops.set_probe(work, model._arena, memory, start)
        weight, probe = (memory[start + width - 1] >> _CLASS_BITS) + 1, work[_PROBE + column] << 16
        total += weight
        before = probe - mean
        mean += before // total * weight
        variance += ((before >> 14) * (probe - mean >> 14) - variance) // total * weight
    at = start_of(model, y) + _MEANS + column
    model.profile[at] = max(-_MEAN_LIMIT, min(_MEAN_LIMIT, mean))
    model.profile[at + width - 1] = max(0, variance)
    return total
