"""`add_class` and `forget`. Both allocate."""

from array import array

from qceptron_core import rehearsal
from qceptron_core.runtime import const, load, make_room, unload, verdicts
from qceptron_core.teaching.weights import fitted

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.perceptron import Perceptron

_TAUGHT_STEPS = const(1)
_AGE = const(1)
_MEANS = const(5)
_LESSON_CODE = const(
    "teaching.lesson teaching.glitches teaching.memory teaching.self_taught teaching.scaling teaching.nearest_mean teaching.first_use teaching.profile "
    "_kernels.memory_viper _kernels.profile_viper"
)


def add_class(model: "Perceptron", name: str) -> int:
    name, count = str(name), len(model.classes)
    _require_changeable(model)
    if name in model.classes:
        return model.classes.index(name)
    if not model.profile:
        load("teaching.first_use").give_profile(model)
    # Building a model takes the room of the lessons' code, which the next lesson loads again.
    model._teach = model._novelty = None
    unload(*_LESSON_CODE.split())
    for kernel in ("memory_viper", "profile_viper"):
        verdicts.pop(kernel, None)
    profile = rehearsal.zeros(len(model.profile) + _MEANS + 2 * len(model.features))
    profile[: len(model.profile)] = model.profile
    given = {entry[0]: model.settings[entry[0]] for entry in load("building.settings").SHAPE}
    given.update(outputs=count + (count > 1), independent=count == 1, rule=model.settings["rule"])
    names = {"features": model.features, "targets": model.targets}
    given.update(names, classes=model.classes + (name,), kernel=model.kernel, _blank=True)
    grown = type(model)(**given)
    grown.units, grown.unit_names, grown.window = model.units, model.unit_names, model.window

    make_room()
    shared = model.spans["weights"][0]
    grown.words[:shared] = model.words[:shared]
    for span in _weight_spans(model):
        _set_rows(grown, span, _with_new_row(model, _rows_of(model, span)))
    grown.profile = profile
    _become(model, grown, *_room_for_memory(model, grown))
    return count


def forget(model: "Perceptron", y: "int | str") -> None:
    _require_changeable(model)
    y = int(rehearsal.class_index(model, y) | 0)
    load("teaching.first_use").give_profile(model)
    class_profiles, profile, memory = load("teaching.profile"), model.profile, model.memory
    # A class that `teach` has not seen may yet have been learned.
    is_only_taught = profile[_TAUGHT_STEPS] == model.steps & 0xFFFFFF
    kept = [
        other != y
        and not (is_only_taught and not profile[class_profiles.start_of(model, other) + _AGE])
        for other in range(len(model.classes))
    ]
    if memory:
        memory[1 + y] = 0
        for index in range(rehearsal.start_of(model, y), rehearsal.start_of(model, y + 1)):
            memory[index] = 0
    for span in _weight_spans(model):
        _set_rows(model, span, _silenced(model, _rows_of(model, span), kept))
    for index in range(class_profiles.start_of(model, y), class_profiles.start_of(model, y + 1)):
        profile[index] = 0
    class_profiles.survey(model)


def _require_changeable(model: "Perceptron") -> None:
    rehearsal.require_one_target(model)
    if model.mask or not model.settings["bias"]:
        raise ValueError("only a model with a bias and no mask can gain or forget a class")


def _weight_spans(model: "Perceptron") -> "list[str]":
    return [name for name in ("weights", "means") if name in model.spans]


def _rows_of(model: "Perceptron", span: str) -> "list[array[int]]":
    words = model.span(span)
    width = len(words) // model.settings["outputs"]
    return [array("i", words[at : at + width]) for at in range(0, len(words), width)]


def _set_rows(model: "Perceptron", span: str, rows: "list[array[int]]") -> None:
    words, width = model.span(span), len(rows[0])
    for index in range(len(words)):
        words[index] = fitted(model, rows[index // width][index % width], 0)


def _constant(width: int, bias: int) -> "array[int]":
    return array("i", [bias] + [0] * (width - 1))


def _mean(rows: "list[array[int]]") -> "array[int]":
    return array("i", [sum(terms) // len(rows) for terms in zip(*rows)])


def _with_new_row(model: "Perceptron", rows: "list[array[int]]") -> "list[array[int]]":
    """Just below the mean of the others, the new class never wins, but it is quick to learn."""
    width, one = len(rows[0]), -fitted(model, -1, model.settings["word_frac"])
    if len(model.classes) == 1:
        return [_constant(width, -one)]
    if len(rows) == 1:  # two classes have shared it
        rows = [array("i", [sign * (word >> 1) for word in rows[0]]) for sign in (-1, 1)]
    new = _mean([row for row in rows if row[0] != fitted(model, -1, 30)] or rows)
    new[0] -= one
    return rows + [new]


def _silenced(
    model: "Perceptron", rows: "list[array[int]]", kept: "list[bool]"
) -> "list[array[int]]":
    """The kept rows are centred, which changes no answer, so that the best is never negative."""
    width, lowest = len(rows[0]), fitted(model, -1, 30)
    if len(rows) == 1:
        sign = kept[0] - kept[-1]
        return [_constant(width, sign * fitted(model, -1, model.settings["word_frac"]))]
    kept = [is_kept and row[0] != lowest for is_kept, row in zip(kept, rows)]
    mean = _mean([row for is_kept, row in zip(kept, rows) if is_kept] or rows)
    return [
        array("i", [word - middle for word, middle in zip(row, mean)])
        if is_kept
        else _constant(width, lowest)
        for is_kept, row in zip(kept, rows)
    ]


def _room_for_memory(model: "Perceptron", grown: "Perceptron") -> "tuple[list[Any], int]":
    """Gives `grown` the memory. Returns the slices to replace in it, and its new size.

    A memory of the usual size stays within its budget, by dropping its lightest rows. So does any
    other for which a board has no larger block.
    """
    memory, rows, width = model.memory, rehearsal.capacity(model), len(model._row)
    classes, edits = len(model.classes), []
    if not rows:
        return [], 0
    kept = rehearsal.usual_capacity(grown) if rows == rehearsal.usual_capacity(model) else rows
    try:
        grown.memory = rehearsal.zeros(max(len(memory), 1 + (classes + 1) * (1 + kept * width)))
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


def _become(model: "Perceptron", grown: "Perceptron", edits: "list[Any]", size: int) -> None:
    """Only now does the model change, so running out of memory leaves it as it was."""
    try:
        while edits:  # a board is interrupted only at a branch
            start, end, words = edits.pop()
            grown.memory[start:end] = words
        while len(grown.memory) < size:  # within the block that it has
            grown.memory.append(0)
        for name, value in grown.__dict__.items():
            setattr(model, name, value)
    except KeyboardInterrupt:
        _become(model, grown, edits, size)
        raise
