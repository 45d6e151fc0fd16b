"""Short runs that catch a port or a compiler that gets native code wrong.

The host makes each run in plain Python as it builds a board's copy. A board uses native code only
if it gets the same digest.
"""

from array import array

from qceptron_core.building.assembly import assemble
from qceptron_core.building.settings import resolve
from qceptron_core.delay_line import DelayLine
from qceptron_core.files import symbols
from qceptron_core.files.crc import CRC_START, crc24
from qceptron_core.hints import Any, Iterable
from qceptron_core.integers import mix
from qceptron_core.layout import (
    OWN_SCALING,
    RATE_SHIFT,
    READING_LIMIT,
    SCALER_WORDS,
    SCALING_FOUND,
    WORD_LIMIT,
)
from qceptron_core.model import Model, zeros
from qceptron_core.native.hatch import GIVEN, LEARN_ROWS, STEP, TARGET, TEACH, new_hatch
from qceptron_core.rules.table import CURVED, RULES
from qceptron_core.runtime import WHOLE
from qceptron_core.teaching import glitches, memory, nearest_mean, novelty, profile
from qceptron_core.teaching.preparing import new_lesson
from qceptron_core.teaching.state import Lesson
from qceptron_core.units import Units
from qceptron_core.window import Window


def fold(digest: int, values: "Iterable[int]") -> int:
    for value in values:
        digest = mix(digest, value)
    return digest


def of_steps(functions: "dict[Any, Any]", rule: str, is_plain: bool) -> int:
    """Readings clip, gains and weights saturate, answers are unsure, and the rate restarts."""
    common: dict[str, Any] = {"inputs": 2, "outputs": 3, "rule": "lms" if rule == CURVED else rule}
    shapes: list[dict[str, Any]] = [{}, {"independent": 1, "bias": 0, "weight_frac": 16}]
    if not is_plain:
        shapes[0] = {"hidden": 3 * RULES[common["rule"]].allows_hidden, "weight_bits": 22}
        shapes[1]["mask"] = ((1, 0), (1, 1), (0, 1))
    if rule == CURVED:
        shapes[0]["activation"], shapes[1]["activation"] = "tanh", "sigmoid"
    if not (is_plain or RULES[common["rule"]].averages):
        shapes.append({"curves": 4, "activation": shapes[0].get("activation", "linear")})
    digest = 0
    for given in shapes:
        given.update(common)
        model = Model()
        assemble(model, resolve(given), given, functions)
        digest = mix(digest, _run(model, 40 if rule == CURVED else 1 << 17))
    return digest


def _start(model: Model) -> None:
    header = (2, 0, 3001, 14, 12345, 0, 1, 0, 0, 900, 9000, 9, 2, 1 << 23, 1 << 20, 0)
    model.words[: len(header)] = array("i", header)


def _run(model: Model, target_multiplier: int) -> int:
    words, network, table = model.words, model.network, model.span("table")
    _start(model)
    for at in range(0, len(table), SCALER_WORDS):
        scale = (4093, 10) if at < 2 * SCALER_WORDS else (target_multiplier, 0)
        table[at : at + SCALER_WORDS] = array("i", (-800, 1500, 800) + scale)
    for at in range(*model.spans["learned"]):
        words[at] = (at * 577 % 1001 - 500) << 14
    digest, rows = 0, array("i", network.row)
    for turn in range(7):
        words[RATE_SHIFT] = 20 - 3 * turn
        for at in range(*model.spans["weights"]) if turn == 6 else ():
            words[at] = WORD_LIMIT if at % 2 else -WORD_LIMIT
        for at in range(len(rows)):
            value = (turn * 577 + at * 1291) % 2201 - 1100
            rows[at] = value if at < 2 or network.regresses else value % (network.highest + 1)
        x, y = (rows[:2], list(rows[:2]), tuple(rows[:2]))[turn % 3], rows[2]
        for shortcut, given in ((LEARN_ROWS, memoryview(rows)), (STEP, x)):
            if not _is_done(model, shortcut, given, y if len(rows) == 3 else rows[2:], 1):
                network.row[WHOLE] = rows
                network.learn(network, y)
        network.adapt(network)
        said = network.answer(network), network.decide(network), network.learn(network, 1 << 29 | 1)
        if not _is_done(model, STEP, x, 0, 0):
            network.predict(network)
        digest = fold(mix(fold(digest, said), network.predict(network)), network.answers)
        digest = mix(digest, network.checksum(words, len(words)))
    return digest


def _is_done(model: Model, shortcut: int, given: Any, target: Any, number: int) -> Any:
    hatch = model.hatch
    hatch[GIVEN], hatch[TARGET] = given, target
    return hatch[shortcut](shortcut, hatch, number)


def of_teaching(functions: "dict[Any, Any]", code: int, steps: Any = None) -> int:
    """Three classes from nothing, with a full memory, a glitch and a wrong label.

    The steps are those of the Thumb code at that address, or else these functions.
    """
    given, model = {"inputs": 2, "outputs": 3, "rule": "logistic", "follow": 2}, Model()
    assemble(model, resolve(given), given, steps or {"learn": 0, "predict": 0})
    _start(model)
    model.memory, model.profile = zeros(31), zeros(31)
    model.profile[OWN_SCALING] = SCALING_FOUND
    lesson, digest = new_lesson(model, functions, code), 0
    for turn in range(24):
        x = [turn % 3 * 900 + turn * 577 % 401, turn * 1291 % 1001 * (9999 if turn == 19 else 50)]
        model.take(x)
        digest = mix(digest, lesson.novelty_of(lesson, model.sample))
        digest = mix(digest, lesson.judge(lesson, turn % 3))
        lesson.row[2] = y = turn % 3 * (turn != 22)
        if not _is_done(model, TEACH, x, y, 0):
            lesson.teach(lesson)
    lesson.recall(lesson)
    return fold(fold(fold(digest, model.state), model.memory), model.profile)


def of_basics() -> int:
    return crc24(CRC_START, b"\x80qceptron\xff", 10)


def of_units() -> int:
    """Its numbers are exact in any board's floats."""
    table, row, digest = array("i", (-800, 1500, 800, 4093, 2) * 2), zeros(2), 0
    fields = {"readings": row, "table": table, "clips": zeros(2), "scaled": zeros(2)}
    for pair in ((1, 0), (0.75, 0)):
        units = Units(new_hatch(None, ()), [(1, 0), pair], ("", ""), "", READING_LIMIT, **fields)
        for values in ((7, -3), [-2.5, 301.125], array("f", (700.25, -0.625)), (1e9, 0)):
            units.take(values, 2)
            digest = fold(fold(digest, units.scaled), units.clips)
            units.take(values, 0)
            digest = fold(digest, row)
    return digest


def of_frames() -> int:
    frame, row = bytearray(64), zeros(4)
    line = b"#\xff\x81a\x80#\x80#\x84\xfe\xa5\xd3\x9c\xff\x80\xe7\xb1\x8d\xc2\x81"
    middle = symbols.collect(frame, line, 0, 11)
    end = symbols.collect(frame, line, middle, len(line))
    symbols.unpack(frame, 2, array("i", (-5, 3, 9, 0, -536870912, 30, 100, 12)), row, 4)
    return fold(fold(fold(0, frame), row), (middle, end))


def of_lags() -> int:
    line, digest = DelayLine(2, 2), 0
    for turn in range(4):
        is_full = line.push((turn * 577 - 999, (turn - 2) << 29))
        digest = fold(mix(digest, is_full), line.features)
    return mix(digest, line.clipped_count[0])


def of_windows() -> int:
    """A window with every kind of feature, a loud axis that clips, and a quiet one."""
    window, digest = Window(2, 9, 2, 2, 2, (5, 6), (9, 99), (1, 2, 1)), 0
    for turn in (0, 1, 2, 3, 4, 5, 5):
        is_ready = window.push([(turn * turn * 577 % 1001 - 500) * 99999, turn * 1291 % 11])
        digest = mix(digest, is_ready)
    return fold(mix(digest, window.clipped), window.features)


def of_lessons() -> int:
    """Two inputs of very different sizes, and two classes of three rows."""
    table = array("i", (-900, 1900, 950, 17, 2, -536870912, 536870912, 268435456, 3, 18))
    row, weights, seen = zeros(3), zeros(3), []
    lesson = Lesson(
        network=None,
        learn=lambda _, y: seen.append(row[0] + y),
        table=table,
        row=row,
        inputs=2,
        classes=2,
        input_bits=12,
        word_frac=24,
        turn=zeros(1),
        used=array("i", (3, 2)),
        rows=zeros(18),
        capacity=3,
        status=zeros(2),
        floors=array("i", (90, 70000)),
        parts=zeros(18),
        part_words=9,
        probe=zeros(2),
        cost=zeros(1),
    )
    for turn in range(6):
        y = row[2] = turn & 1
        row[0], row[1] = turn * 577 % 2201 - 1100, (turn * 1291 % 1001 - 900) * 500000
        memory.merge(lesson, 3 * (turn % 5), row, 0, turn // 5)
        seen += [novelty.novelty_of(lesson, row), profile.set_probe(lesson, row, 0)]
        profile.take_in(lesson, y)
        lesson.cost[0] = 1 << (19 + turn)
        seen += [memory.cheapest(lesson, 0, 5, 1 + turn, 3), lesson.cost[0]]
        seen += [memory.outvoted(lesson, y, y), lesson.cost[0], profile.survey_column(lesson, y)]
        seen += [nearest_mean.draw(lesson, weights, 0, y, 1 + turn, turn - 3, turn % 3, -9)]
        seen += [glitches.next_far_input(lesson, y, 1 + turn, turn & 2, 0)]
        seen += [nearest_mean.are_apart(lesson, 0, 9)]
        memory.rehearse(lesson, turn >> 1)
    return fold(fold(fold(fold(0, seen), lesson.parts), lesson.rows), weights)
