"""A small memory of each class, gone over while the model is taught.

`model.memory` is an array('i'): whose turn it is to be rehearsed, then the number of samples seen
of each class, then the same number of rows for each class. A row is readings and a class index.
"""

from array import array

from qceptron_core.runtime import const, fastest

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import MemoryLoops, Readings
    from qceptron_core.model import Perceptron

_RESTART = const(12)

_MOST_ROWS = const(16)
_FEWEST_ROWS = const(4)
_BUDGET_WORDS = const(6144)

_loops: "MemoryLoops" = fastest("memory_viper", "memory_portable")[1]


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
    return (len(model.memory) - 1 - classes) // (classes * len(model._row))


def remember(model: "Perceptron", x: "Readings", y: int) -> None:
    """Offer the memory a sample, without learning from it."""
    if not 0 <= y < len(model.classes) or capacity(model) < 1:
        raise ValueError("the memory has no room for class %s" % y)
    model._take(x)
    model._wanted[0] = y
    _loops.keep(model.memory, model._row, len(model.classes), capacity(model))


def teach(model: "Perceptron", x: "Readings", y: int) -> None:
    rows, classes, restart = capacity(model), len(model.classes), model.words[_RESTART]
    if rows < 1:
        reserve(model)
        rows = capacity(model)
    try:
        # A run of one class is no sign that the world has changed, so it must not raise the rate.
        model.words[_RESTART] = 0
        model.learn(x, y)
        try:
            _loops.keep(model.memory, model._row, classes, rows)
        except KeyboardInterrupt:
            # Half of one sample and half of another would be rehearsed for a long time.
            _loops.keep(model.memory, model._row, classes, rows)
            raise
        _loops.rehearse(model.memory, model._row, classes, rows, model._learning)
    finally:
        model.words[_RESTART] = restart
