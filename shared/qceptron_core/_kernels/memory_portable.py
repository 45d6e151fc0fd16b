"""The loops over the rehearsal memory, whose layout rehearsal.py describes.

`row` is the model's own: its readings, then its class. The memory has `rows` of each class.
"""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Bound, Words

_MOST_REHEARSALS = const(4)
_MEMORY_STRIDE = const(8)


def keep(memory: "Words", row: "Words", classes: int, rows: int) -> None:
    """Count the row, and store it if its turn has come."""
    width = len(row)
    y = row[width - 1]
    seen = memory[1 + y]
    if seen < rows or (seen - rows + 1) % _MEMORY_STRIDE == 0:
        slot = seen if seen < rows else (seen - rows) // _MEMORY_STRIDE
        _copy(memory, 1 + classes + (y * rows + slot % rows) * width, row, 0, width)
    memory[1 + y] = seen + 1 if seen + 1 < rows * (1 + _MEMORY_STRIDE) else rows


def rehearse(memory: "Words", row: "Words", classes: int, rows: int, learning: "Bound") -> None:
    """Learn one remembered row each of some classes other than the row's."""
    stage, arena, argument = learning
    width = len(row)
    y = row[width - 1]
    left = min(classes - 1, _MOST_REHEARSALS)
    for _ in range(classes):
        turn = (memory[0] + 1) % (classes * rows)
        memory[0] = turn
        other = turn % classes
        stored = min(memory[1 + other], rows)
        if other != y and stored > 0:
            slot = turn // classes % stored
            _copy(row, 0, memory, 1 + classes + (other * rows + slot) * width, width)
            stage(arena, argument)  # a classifier's step has several stages, so it ends periods
            left -= 1
            if not left:
                return


def _copy(into: "Words", at: int, source: "Words", start: int, count: int) -> None:
    """A slice would allocate."""
    for index in range(count):
        into[at + index] = source[start + index]
