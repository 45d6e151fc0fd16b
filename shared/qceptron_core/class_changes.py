"""`add_class` and `forget`. Both allocate."""

from array import array

from qceptron_core import class_profiles, first_use, rehearsal
from qceptron_core.runtime import const, load
from qceptron_core.weight_words import fitted

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.model import Perceptron

_TAUGHT_STEPS = const(1)
_AGE = const(1)


def add_class(model: "Perceptron", name: str) -> int:
    name, count = str(name), len(model.classes)
    _require_changeable(model)
    if name in model.classes:
        return model.classes.index(name)
    given = {entry[0]: model.settings[entry[0]] for entry in load("settings").SHAPE}
    given.update(outputs=count + (count > 1), independent=count == 1, rule=model.settings["rule"])
    names = {"features": model.features, "targets": model.targets}
    given.update(names, classes=model.classes + (name,), kernel=model.kernel, _blank=True)
    grown = type(model)(**given)
    grown.units, grown.unit_names, grown.window = model.units, model.unit_names, model.window
    first_use.give_profile(model)

    shared = model.spans["weights"][0]
    grown.words[:shared] = model.words[:shared]
    for span in _weight_spans(model):
        _set_rows(grown, span, _with_new_row(model, _rows_of(model, span)))
    size = class_profiles.start_of(model, 1) - class_profiles.start_of(model, 0)
    grown.profile = model.profile + array("i", bytes(4 * size))
    _copy_memory(model, grown)
    _become(model, grown)
    return count


def forget(model: "Perceptron", y: "int | str") -> None:
    _require_changeable(model)
    y = int(rehearsal.class_index(model, y) | 0)
    first_use.give_profile(model)
    profile, memory = model.profile, model.memory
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


def _copy_memory(model: "Perceptron", grown: "Perceptron") -> None:
    """A memory of the usual size stays within its budget, by dropping its lightest rows."""
    rows = rehearsal.capacity(model)
    if rows:
        rehearsal.reserve(grown, None if rows == rehearsal.usual_capacity(model) else rows)
        for y in range(len(model.classes)):
            members = rehearsal.rows_of(model, y)
            while len(members) > rehearsal.capacity(grown):
                weights = [weight for _, weight in members]
                del members[weights.index(min(weights))]
            for readings, weight in members:
                rehearsal.remember(grown, readings, y, weight)


def _become(model: "Perceptron", grown: "Perceptron") -> None:
    """Only now does the model change, so running out of memory leaves it as it was."""
    try:
        for name, value in grown.__dict__.items():
            setattr(model, name, value)
    except KeyboardInterrupt:
        _become(model, grown)
        raise
