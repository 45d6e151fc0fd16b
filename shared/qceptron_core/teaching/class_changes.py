"""`add_class` and `forget`. Both allocate."""

from array import array

from qceptron_core import rehearsal
from qceptron_core.answers.names import class_index, require_one_target
from qceptron_core.building.settings import SHAPE
from qceptron_core.hints import Any, Settings
from qceptron_core.layout import AGE, MEANS, STEPS_MASK, TAUGHT_STEPS
from qceptron_core.model import Model, zeros
from qceptron_core.native.hatch import drop_lesson
from qceptron_core.runtime import make_room
from qceptron_core.teaching.first_use import give_profile, lesson_of, part_of
from qceptron_core.teaching.shifts import as_weight


def settings_with(model: Model, name: str) -> Settings:
    """Those of the model with this class too."""
    _require_changeable(model)
    count, given = len(model.classes), {"rule": model.settings["rule"], "kernel": model.kernel}
    for entry in SHAPE:
        given[entry[0]] = model.settings[entry[0]]
    given.update(outputs=count + (count > 1), independent=count == 1, _blank=True)
    given.update(features=model.features, targets=model.targets, classes=model.classes + (name,))
    return given


def grow(model: Model, grown: Model) -> None:
    """The model becomes the blank one, which has one more class, with all that it has learned."""
    if not model.profile:
        give_profile(model)
    make_room()
    profile = zeros(len(model.profile) + MEANS + 2 * len(model.features))
    profile[: len(model.profile)] = model.profile
    grown.units, grown.unit_names, grown.window = model.units, model.unit_names, model.window

    make_room()
    shared = model.spans["weights"][0]
    grown.words[:shared] = model.words[:shared]
    for span in _weight_spans(model):
        _set_rows(grown, span, _with_new_row(model, _rows_of(model, span)))
    grown.profile, grown.lesson, grown.real = profile, None, None
    _become(model, grown, *_room_for_memory(model, grown))


def forget(model: Model, y: "int | str") -> None:
    _require_changeable(model)
    y = int(class_index(model, y) | 0)
    give_profile(model)
    profile, memory = model.profile, model.memory
    # A class that `teach` has not seen may yet have been learned.
    is_only_taught = profile[TAUGHT_STEPS] == (model.steps & STEPS_MASK)
    kept = [
        other != y and not (is_only_taught and not profile[part_of(model, other) + AGE])
        for other in range(len(model.classes))
    ]
    if memory:
        memory[1 + y] = 0
        for index in range(rehearsal.start_of(model, y), rehearsal.start_of(model, y + 1)):
            memory[index] = 0
    for span in _weight_spans(model):
        _set_rows(model, span, _silenced(model, _rows_of(model, span), kept))
    for index in range(part_of(model, y), part_of(model, y + 1)):
        profile[index] = 0
    lesson = lesson_of(model)
    lesson.survey(lesson)


def _require_changeable(model: Model) -> None:
    require_one_target(model)
    if model.mask or not model.settings["bias"]:
        raise ValueError("only a model with a bias and no mask can gain or forget a class")


def _weight(model: Model, word: int, bits: int) -> int:
    return as_weight(word, bits, model.network.spare_bits)


def _weight_spans(model: Model) -> "list[str]":
    return [name for name in ("weights", "means") if name in model.spans]


def _rows_of(model: Model, span: str) -> "list[array[int]]":
    words = model.span(span)
    width = len(words) // model.settings["outputs"]
    return [array("i", words[at : at + width]) for at in range(0, len(words), width)]


def _set_rows(model: Model, span: str, rows: "list[array[int]]") -> None:
    words, width = model.span(span), len(rows[0])
    for index in range(len(words)):
        words[index] = _weight(model, rows[index // width][index % width], 0)


def _constant(width: int, bias: int) -> "array[int]":
    return array("i", [bias] + [0] * (width - 1))


def _mean(rows: "list[array[int]]") -> "array[int]":
    return array("i", [sum(terms) // len(rows) for terms in zip(*rows)])


def _with_new_row(model: Model, rows: "list[array[int]]") -> "list[array[int]]":
    """Just below the mean of the others, the new class never wins, but it is quick to learn."""
    width, one = len(rows[0]), -_weight(model, -1, model.settings["word_frac"])
    if len(model.classes) == 1:
        return [_constant(width, -one)]
    if len(rows) == 1:  # two classes have shared it
        rows = [array("i", [sign * (word >> 1) for word in rows[0]]) for sign in (-1, 1)]
    new = _mean([row for row in rows if row[0] != _weight(model, -1, 30)] or rows)
    new[0] -= one
    return rows + [new]


def _silenced(model: Model, rows: "list[array[int]]", kept: "list[bool]") -> "list[array[int]]":
    """The kept rows are centred, which changes no answer, so that the best is never negative."""
    width, lowest = len(rows[0]), _weight(model, -1, 30)
    if len(rows) == 1:
        sign = kept[0] - kept[-1]
        return [_constant(width, sign * _weight(model, -1, model.settings["word_frac"]))]
    kept = [is_kept and row[0] != lowest for is_kept, row in zip(kept, rows)]
    mean = _mean([row for is_kept, row in zip(kept, rows) if is_kept] or rows)
    return [
        array("i", [word - middle for word, middle in zip(row, mean)])
        if is_kept
        else _constant(width, lowest)
        for is_kept, row in zip(kept, rows)
    ]


def _room_for_memory(model: Model, grown: Model) -> "tuple[list[Any], int]":
    """Gives `grown` the memory. Returns the slices to replace in it, and its new size.

    A memory of the usual size stays within its budget, by dropping its lightest rows. So does any
    other for which a board has no larger block.
    """
    memory, rows, width = model.memory, rehearsal.capacity(model), model.network.width
    classes, edits = len(model.classes), []
    if not rows:
        return [], 0
    kept = rehearsal.usual_capacity(grown) if rows == rehearsal.usual_capacity(model) else rows
    drop_lesson(model)  # its views would keep the memory from being resized
    make_room()
    try:
        grown.memory = zeros(max(len(memory), 1 + (classes + 1) * (1 + kept * width)))
        grown.memory[: len(memory)] = memory
    except MemoryError:
        grown.memory = memory
        kept = min(kept, rehearsal.capacity(grown))
        if not kept:
            raise
    nothing, counts = array("i"), [min(rehearsal.in_use(model, y), kept) for y in range(classes)]
    edits.append((0, 1 + classes, array("i", [0] + counts + [0])))
    for y in range(classes):
        first, used = rehearsal.start_of(model, y), rehearsal.in_use(model, y)
        tags = [(memory[first + (slot + 1) * width - 1], slot) for slot in range(used)]
        tags += [(-1, slot) for slot in range(used, rows)]
        for slot in sorted([slot for _, slot in sorted(tags)[: rows - kept]]):
            edits.append((first + slot * width, first + (slot + 1) * width, nothing))
    edits.append((len(memory), len(grown.memory), nothing))
    return edits, 1 + (classes + 1) * (1 + kept * width)


def _become(model: Model, grown: Model, edits: "list[Any]", size: int) -> None:
    """Only now does the model change, so running out of memory leaves it as it was."""
    try:
        while edits:  # a board is interrupted only at a branch
            start, end, words = edits.pop()
            grown.memory[start:end] = words
        while len(grown.memory) < size:  # within the block that it has
            grown.memory.append(0)
        for name, value in grown.__dict__.items():
            if not callable(value):  # which would be a method of `grown`
                setattr(model, name, value)
    except KeyboardInterrupt:
        _become(model, grown, edits, size)
        raise
