"""Whole public calls, checks included. They run only as native code, and hatch.py says how.

Each takes its hatch's cells, and a number that few need.
"""

from qceptron_core import step
from qceptron_core.hints import Words, cast
from qceptron_core.integers import clamp, copy_within
from qceptron_core.layout import CONFIDENCE, READING_LIMIT
from qceptron_core.native import singles
from qceptron_core.native.hatch import (
    ANSWERS,
    GIVEN,
    LESSON,
    OWNER,
    SINGLE,
    TARGET,
    UNITS,
)
from qceptron_core.native.objects import (
    CELL_WORDS,
    INTS,
    SINGLES,
    cells_of,
    code_of,
    give,
    give_number,
    give_truth,
    item_of,
    items_of,
    label_in,
    length_of,
    peek,
    record_in,
    take_shorts,
    take_whole,
)
from qceptron_core.network import Network
from qceptron_core.signals import lags, ring
from qceptron_core.signals.intake import Intake
from qceptron_core.signals.lags import Lags
from qceptron_core.signals.state import Rings
from qceptron_core.teaching import judging
from qceptron_core.teaching import lesson as lessons
from qceptron_core.teaching.novelty import novelty_of
from qceptron_core.teaching.state import Lesson
from qceptron_core.units import Units, scale_finely


def take_a_step(hatch: Words, learns: int) -> bool:
    """`learn` or `predict`."""
    network = cast(Network, record_in(hatch, OWNER))
    if learns and not take_targets(network, hatch):
        return False
    if not take_whole(network.row, hatch, GIVEN, network.columns):
        return False
    step.scale(network)
    if learns:
        if network.regresses:
            step.scale_targets(network)
        step.adapt(network)
        return True
    answer = step.decide(network)
    give_number(hatch, answer)
    if network.target_count > 1:
        give(hatch, item_of(hatch, ANSWERS))
    return True


def take_targets(network: Network, hatch: Words) -> bool:
    if network.target_count > 1:
        return take_several_targets(network, hatch)
    label = label_in(hatch)
    y = label >> 1
    network.wanted[0] = y
    return label & 1 == 1 and y >= network.lowest and y <= network.highest


def take_several_targets(network: Network, hatch: Words) -> bool:
    wanted, targets = network.wanted, network.target_count
    if not take_whole(wanted, hatch, TARGET, targets):
        return False
    return copy_within(wanted, wanted, targets, network.lowest, network.highest)


def learn_rows(hatch: Words, _: int) -> bool:
    network, rows = cast(Network, record_in(hatch, OWNER)), item_of(hatch, GIVEN)
    if code_of(hatch, rows) != INTS or length_of(rows) % network.width:
        return False
    wrong = step.learn_rows(network, cast(Words, items_of(hatch, rows, 4)), length_of(rows))
    return wrong < 0


def teach(hatch: Words, _: int) -> bool:
    lesson, y = cast(Lesson, record_in(hatch, LESSON)), label_in(hatch)
    if not y & 1 or y < 0 or (y >> 1) >= lesson.classes or not lesson.capacity:
        return False
    if not take_whole(lesson.row, hatch, GIVEN, lesson.inputs):
        return False
    lesson.row[lesson.inputs] = y >> 1
    is_learned = lessons.teach(lesson)
    give_truth(hatch, is_learned)
    return True


def novelty(hatch: Words, rings: int) -> bool:
    """Or the `alarm` of a model that follows no drift. Viper has no room for `judge`."""
    lesson = cast(Lesson, record_in(hatch, LESSON))
    if (rings and lesson.follow) or not take_whole(lesson.row, hatch, GIVEN, lesson.inputs):
        return False
    found = novelty_of(lesson, lesson.row)
    if rings:
        found = judging.persists(lesson, found)
    give_number(hatch, found)
    return True


def judge(hatch: Words, question: int) -> bool:
    lesson = cast(Lesson, record_in(hatch, LESSON))
    if question != CONFIDENCE and not take_whole(lesson.row, hatch, GIVEN, lesson.inputs):
        return False
    found = judging.judge(lesson, question)
    give_number(hatch, found)
    return True


def push_to_window(hatch: Words, is_taken: int) -> bool:
    window = cast(Rings, record_in(hatch, OWNER))
    if not is_taken and not take_reading(window, hatch):
        return False
    is_ready = ring.push(window, window.incoming)
    give_truth(hatch, is_ready)
    return True


def push_to_line(hatch: Words, is_taken: int) -> bool:
    line = cast(Lags, record_in(hatch, OWNER))
    if not is_taken and not take_reading(line, hatch):
        return False
    is_ready = lags.push(line, line.incoming)
    give_truth(hatch, is_ready)
    return True


def take_reading(intake: Intake, hatch: Words) -> bool:
    if take_whole(intake.incoming, hatch, GIVEN, intake.axis_count):
        return True
    return take_shorts(intake.incoming, hatch, GIVEN, intake.axis_count)


def take_real(hatch: Words, scaled: int) -> bool:
    """As `Units.take` does."""
    units = cast(Units, record_in(hatch, UNITS))
    if not take_values(hatch, GIVEN, 0, units.inputs, scaled):
        return False
    targets = scaled - units.inputs
    if targets > 0 and not take_values(hatch, TARGET, units.inputs, targets, scaled):
        return False
    scale_finely(units, scaled)
    return True


def take_values(hatch: Words, place: int, first: int, count: int, scaled: int) -> bool:
    """For so many columns from `first` on."""
    units, given = cast(Units, record_in(hatch, UNITS)), item_of(hatch, place)
    code = code_of(hatch, given)
    are_whole = code == INTS
    is_bare = (are_whole or code == SINGLES) and length_of(given) == count
    items = items_of(hatch, given, 4) if is_bare else cells_of(hatch, given, count)
    if place == TARGET and count == 1:
        items, is_bare = cast(int, hatch) + 4 * CELL_WORDS * TARGET, False
    if not items:
        return False
    for column in range(first, first + count):
        unit, item = units.singles[column], 0
        if is_bare:
            bits = cast(Words, items)[column - first]
            if are_whole:
                item, bits = (clamp(bits, -singles.BEYOND, singles.BEYOND) << 1) | 1, -1
        else:
            item, bits = peek(items, column - first), -1  # which is not a number
            if not item & 3 and peek(item, 0) == item_of(hatch, SINGLE):
                bits = cast(Words, item)[CELL_WORDS]
        if item & 1 and unit and abs(item >> 1) <= READING_LIMIT:
            bits = singles.single(item >> 1, singles.BIAS)
        if item & 1 and not unit:
            reading, units.fractions[column] = item >> 1, 0
        elif singles.exponent_of(bits) >= singles.HUGE:
            return False
        else:
            if unit:
                bits = singles.over(bits, unit)
            fraction_bits = 16 if scaled and not unit else 0
            reading = singles.whole_part(bits, fraction_bits, units.fractions, column)
        if reading < -READING_LIMIT or reading >= READING_LIMIT:
            return False
        units.readings[column] = reading
    return True
