"""A small memory of each class, gone over while the model is taught.

`model.memory` is an array('i'): whose turn it is to be rehearsed, then the number of samples seen
of each class, then the same number of rows for each class. A row is readings and a class index.
"""

from array import array

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Readings
    from qceptron_core.model import Perceptron

_RESTART = const(12)

_MOST_ROWS = const(16)
_FEWEST_ROWS = const(4)
_BUDGET_WORDS = const(6144)
_MOST_REHEARSALS = const(4)
_MEMORY_STRIDE = const(8)


def reserve(model: "Perceptron", rows_per_class: "int | None" = None) -> None:
    """Give the model an empty memory: by default 16 rows a class, or fewer to stay in 24 KB."""
    if len(model.targets) > 1 or not model.classes:
        raise ValueError("only a model that picks one class can be taught")
    classes, width = len(model.classes), len(model.features) + 1
    if rows_per_class is None:
        rows_per_class = max(_FEWEST_ROWS, min(_MOST_ROWS, _BUDGET_WORDS // (classes * width)))
    if not 1 <= rows_per_class <= 256:
        raise ValueError("a memory holds from 1 to 256 rows a class")
    model.memory = array("i", bytes(4 * (1 + classes + classes * rows_per_class * width)))


def capacity(model: "Perceptron") -> int:
    """Rows per class."""
    classes = len(model.classes)
    if not model.memory:
        return 0
    return (len(model.memory) - 1 - classes) // (classes * (len(model.features) + 1))


def remember(model: "Perceptron", x: "Readings", y: int) -> None:
    memory, rows, inputs = model.memory, capacity(model), len(model.features)
    seen = memory[1 + y]
    slot, wait = seen, 0
    if seen >= rows:
        slot, wait = (seen - rows) // _MEMORY_STRIDE, (seen - rows + 1) % _MEMORY_STRIDE
    if not wait:
        start = _row_start(model, y, slot)
        try:
            _store(memory, start, x, inputs, y)
        except KeyboardInterrupt:
            # Half of one sample and half of another would be rehearsed for a long time.
            _store(memory, start, x, inputs, y)
            raise
    memory[1 + y] = seen + 1 if seen + 1 < rows * (1 + _MEMORY_STRIDE) else rows


def teach(model: "Perceptron", x: "Readings", y: int) -> None:
    if not model.memory:
        reserve(model)
    # A run of one class is no sign that the world has changed, so it must not raise the rate.
    restart = model.words[_RESTART]
    try:
        model.words[_RESTART] = 0
        model.learn(x, y)
        _rehearse(model, y)
    finally:
        model.words[_RESTART] = restart
    remember(model, x, y)


def _rehearse(model: "Perceptron", y: int) -> None:
    memory, classes, rows = model.memory, len(model.classes), capacity(model)
    left = min(classes - 1, _MOST_REHEARSALS)
    for _ in range(classes):
        turn = memory[0] = (memory[0] + 1) % (classes * rows)
        other = turn % classes
        if other != y and memory[1 + other]:
            slot = turn // classes % min(memory[1 + other], rows)
            start, sample = _row_start(model, other, slot), model._sample
            for column in range(len(sample)):
                sample[column] = memory[start + column]
            model._wanted[0] = other
            model._step()
            left -= 1
            if not left:
                break


def _row_start(model: "Perceptron", y: int, slot: int) -> int:
    return 1 + len(model.classes) + (y * capacity(model) + slot) * (len(model.features) + 1)


def _store(memory: "array[int]", start: int, x: "Readings", inputs: int, y: int) -> None:
    for column in range(inputs):
        memory[start + column] = x[column]
    memory[start + inputs] = y
