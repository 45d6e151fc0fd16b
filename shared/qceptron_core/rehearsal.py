"""A small memory of each class, gone over while the model is taught. See layout.py."""

from array import array

from qceptron_core.answers.names import require_one_target
from qceptron_core.hints import Readings, Words
from qceptron_core.layout import CLASS_BITS
from qceptron_core.model import Model, zeros
from qceptron_core.native.hatch import drop_lesson
from qceptron_core.runtime import make_room

_MOST_ROWS = 16
_FEWEST_ROWS = 4
_BUDGET_WORDS = 6144


def usual_capacity(model: Model) -> int:
    """16 rows a class, or fewer to stay in 24 KB."""
    words = len(model.classes) * model.network.width
    return max(_FEWEST_ROWS, min(_MOST_ROWS, _BUDGET_WORDS // words))


def reserve(model: Model, rows_per_class: "int | None" = None) -> None:
    """Give the model an empty memory."""
    require_one_target(model)
    rows = usual_capacity(model) if rows_per_class is None else rows_per_class
    if not 1 <= rows <= 256:
        raise ValueError("a memory holds 1 to 256 rows a class")
    drop_lesson(model)
    make_room()
    model.memory = zeros(1 + len(model.classes) * (1 + rows * model.network.width))


def capacity(model: Model) -> int:
    """Rows per class."""
    classes = len(model.classes)
    if not model.memory:
        return 0
    return (len(model.memory) - 1 - classes) // (classes * model.network.width)


def in_use(model: Model, y: int) -> int:
    return model.memory[1 + y] if model.memory else 0


def start_of(model: Model, y: int, slot: int = 0) -> int:
    return 1 + len(model.classes) + (y * capacity(model) + slot) * model.network.width


def rows_of(model: Model, y: int) -> "list[tuple[Words, int]]":
    """The readings and the weight of each row in use."""
    memory, columns = memoryview(model.memory), len(model.features)
    starts = [start_of(model, y, slot) for slot in range(in_use(model, y))]
    return [(memory[at : at + columns], (memory[at + columns] >> CLASS_BITS) + 1) for at in starts]


def remember(model: Model, x: Readings, y: int, weight: int = 1) -> None:
    """Put a sample in a free row, without learning from it."""
    if not 0 <= y < len(model.classes) or in_use(model, y) >= capacity(model):
        raise ValueError("the memory has no room for class %s" % y)
    model.take(x)
    model.network.wanted[0] = y + ((weight - 1) << CLASS_BITS)
    slot = in_use(model, y)
    start = start_of(model, y, slot)
    model.memory[start : start + model.network.width] = array("i", model.network.row)
    model.memory[1 + y] = slot + 1
