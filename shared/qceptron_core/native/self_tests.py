"""Short runs that catch a port or a compiler that gets native code wrong.

The host makes each run in plain Python as it builds a board's copy. A board uses native code only
if it gets the same digest.
"""

from array import array

from qceptron_core.building.assembly import assemble
from qceptron_core.building.settings import resolve
from qceptron_core.files import symbols
from qceptron_core.files.crc import CRC_START, crc24
from qceptron_core.hints import Any, Iterable
from qceptron_core.integers import copy_whole, mix
from qceptron_core.layout import RATE_SHIFT, SCALER_WORDS, WORD_LIMIT
from qceptron_core.model import Model, zeros
from qceptron_core.rules.table import CURVED, RULES
from qceptron_core.signals import lags, ring
from qceptron_core.teaching import glitches, memory, nearest_mean, novelty, profile
from qceptron_core.teaching.state import Lesson
from qceptron_core.units import take_real
from qceptron_core.window import Window


def fold(digest: int, values: "Iterable[int]") -> int:
    for value in values:
        digest = mix(digest, value)
    return digest


def of_steps(functions: "dict[str, Any]", rule: str, is_plain: bool) -> int:
    """Readings clip, gains and weights saturate, answers are unsure, and the rate restarts."""
    common: dict[str, Any] = {"inputs": 2, "outputs": 3, "rule": "lms" if rule == CURVED else rule}
    shapes: list[dict[str, Any]] = [{}, {"independent": 1, "bias": 0, "weight_frac": 16}]
    if not is_plain:
        shapes[0] = {"hidden": 3 * RULES[common["rule"]].allows_hidden, "weight_bits": 22}
        shapes[1]["mask"] = ((1, 0), (1, 1), (0, 1))
    if rule == CURVED:
        shapes[0]["activation"], shapes[1]["activation"] = "tanh", "sigmoid"
    digest = 0
    for given in shapes:
        given.update(common)
        model = Model()
        assemble(model, resolve(given), given, functions)
        digest = mix(digest, _run(model, 40 if rule == CURVED else 1 << 17))
    return digest


def _run(model: Model, target_multiplier: int) -> int:
    words, network, table = model.words, model.network, model.span("table")
    header = (2, 0, 3001, 0, 12345, 0, 1, 0, 0, 900, 9000, 9, 2, 1 << 23, 1 << 20, 0)
    words[: len(header)] = array("i", header)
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
        network.learn_rows(network, rows, len(rows))
        network.learn(network, (rows[2], network.highest + 1)[turn & 1])
        digest = fold(digest, (network.answer(network), network.predict(network)))
        digest = mix(digest, network.checksum(words, len(words)))
    return digest


def of_basics() -> int:
    row, digest = zeros(2), crc24(CRC_START, b"\x80qceptron\xff", 10)
    for values in ((-99, 3), (4, 100), (-1 << 32, 0), (1,)):
        digest = fold(digest, (copy_whole(row, values, 2, -99, 99), row[0], row[1]))
    return digest


def of_units() -> int:
    row, digest = zeros(2), 0
    for values in ((7.0, -3), (1, 2.5), (1e9, 0), (1,)):
        digest = fold(digest, (take_real(row, values, (0.5, None), (2, 0)), row[0], row[1]))
    return digest


def of_frames() -> int:
    frame, row = bytearray(64), zeros(4)
    line = b"#\xff\x81a\x80#\x80#\x84\xfe\xa5\xd3\x9c\xff\x80\xe7\xb1\x8d\xc2\x81"
    middle = symbols.collect(frame, line, 0, 11)
    end = symbols.collect(frame, line, middle, len(line))
    symbols.put_number(frame, 12, -123456789)
    symbols.unpack(frame, 2, array("i", (-5, 3, 9, 0, -536870912, 30, 100, 12)), row, 4)
    return fold(fold(fold(0, frame), row), (middle, end, symbols.get_number(frame, 4)))


def of_lags() -> int:
    line, digest = lags.Lags(2, 2), 0
    for turn in range(4):
        is_full = lags.push(line, (turn * 577 - 999, (turn - 2) << 29))
        digest = fold(mix(digest, is_full), line.features)
    return mix(digest, line.clipped_count[0])


def of_windows() -> int:
    """A padded window with a loud axis that clips, and a quiet one."""
    window, digest = Window(2, 7, 2, 2), 0
    for turn in range(9):
        is_ready = ring.push(window, ((turn * turn * 577 % 1001 - 500) * 99999, turn * 1291 % 11))
        digest = mix(digest, is_ready)
    return fold(mix(digest, window.clipped), window.features)


def of_lessons() -> int:
    """Two inputs of very different sizes, and two classes of three rows."""
    table = array("i", (-900, 1900, 950, 17, 2, -536870912, 536870912, 268435456, 3, 18))
    row, weights, seen = zeros(3), zeros(3), []
    network: Any = Model()  # any object can stand for it
    network.learn = lambda _, y: seen.append(row[0] + y)
    lesson = Lesson(
        network=network,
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
