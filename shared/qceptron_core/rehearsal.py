"""A small memory of each class, gone over while the model is taught.

`model.memory` is an array('i'): whose turn it is to be rehearsed, then how many rows each class has
in use, then the same number of rows for each class. A row is readings, and then a word with its
class and its weight: the number of samples that it is the mean of.
"""

from array import array

from qceptron_core.runtime import const, make_room

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.hints import Readings, Words
    from qceptron_core.perceptron import Perceptron

_CLASS_BITS = const(8)

_MOST_ROWS = const(16)
_FEWEST_ROWS = const(4)
_BUDGET_WORDS = const(6144)


def usual_capacity(model: "Perceptron") -> int:
    """16 rows a class, or fewer to stay in 24 KB."""
    words = len(model.classes) * len(model._row)
    return max(_FEWEST_ROWS, min(_MOST_ROWS, _BUDGET_WORDS // words))


def reserve(model: "Perceptron", rows_per_class: "int | None" = None) -> None:
    """Give the model an empty memory."""
    require_one_target(model)
    rows = usual_capacity(model) if rows_per_class is None else rows_per_class
    if not 1 <= rows <= 256:
        raise ValueError("a memory holds from 1 to 256 rows a class")
    model.memory = zeros(1 + len(model.classes) * (1 + rows * len(model._row)))


def zeros(count: int) -> "array[int]":
    """From a range, as making it from bytes would need room for it twice."""
    make_room()
    words = array("i", range(count))
    for index in range(count):
        words[index] = 0
    return words


def require_one_target(model: "Perceptron") -> None:
    if len(model.targets) > 1 or not model.classes:
        raise ValueError("only a model that picks one class can be taught")


def class_index(model: "Perceptron", y: "Any") -> "Any":
    """Of a class that is given by its index or by its name."""
    if isinstance(y, str):
        if y in model.classes:
            return model.classes.index(y)
    elif 0 <= y < len(model.classes):
        return y
    raise ValueError("the model has no class %s" % y)


def capacity(model: "Perceptron") -> int:
    """Rows per class."""
    classes = len(model.classes)
    if not model.memory:
        return 0
    return (len(model.memory) - 1 - classes) // (classes * len(model._row))


def in_use(model: "Perceptron", y: int) -> int:
    """A file of format 1 went on counting once its rows were full."""
    return min(model.memory[1 + y], capacity(model)) if model.memory else 0


def start_of(model: "Perceptron", y: int, slot: int = 0) -> int:
    return 1 + len(model.classes) + (y * capacity(model) + slot) * len(model._row)


def rows_of(model: "Perceptron", y: int) -> "list[tuple[Words, int]]":
    """The readings and the weight of each row in use."""
    memory, columns = memoryview(model.memory), len(model.features)
    starts = [start_of(model, y, slot) for slot in range(in_use(model, y))]
    return [(memory[at : at + columns], (memory[at + columns] >> _CLASS_BITS) + 1) for at in starts]


def remember(model: "Perceptron", x: "Readings", y: int, weight: int = 1) -> None:
    """Put a sample in a free row, without learning from it."""
    if not 0 <= y < len(model.classes) or in_use(model, y) >= capacity(model):
        raise ValueError("the memory has no room for class %s" % y)
    model._take(x)
    model._wanted[0] = y + (weight - 1 << _CLASS_BITS)
    slot = in_use(model, y)
    start = start_of(model, y, slot)
    model.memory[start : start + len(model._row)] = array("i", model._row)
    model.memory[1 + y] = slot + 1
