"""The loops that bring numbers into a model."""

from qceptron_core.rules.schedule import end_period
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence

    from qceptron_core.hints import Bound, CopyRow, Readings, RealColumns, Words


def learn_each(
    row: "Words", rows: "Words", copy_row: "CopyRow", learning: "Bound", state: "Words"
) -> None:
    """Learn from each row of `rows` in turn, by way of the model's own `row`."""
    stage, arena, argument = learning
    width = len(row)
    for index in range(len(rows) // width):
        copy_row(row, rows, index * width, width)
        if stage(arena, argument):
            end_period(state)


def copy_whole(into: "Words", values: "Readings", limits: "tuple[int, int]") -> bool:
    """False if there are not as many values as words, or one is out of range."""
    low, high = limits
    count = len(into)
    if len(values) != count:
        return False
    for index in range(count):
        value = values[index]
        if not low <= value <= high:
            return False
        into[index] = value
    return True


def copy_real(into: "Words", values: "Sequence[float]", columns: "RealColumns") -> bool:
    """`copy_whole` for values in units. A fraction in a column with no unit stops it too."""
    units, origins, low, high = columns
    count = len(into)
    if len(values) != count:
        return False
    nearest = round
    for index in range(count):
        value = values[index]
        unit = units[index]
        if unit:
            if origins:
                value -= origins[index]
            reading = nearest(value / unit)
        else:
            reading = nearest(value)
            if reading != value:
                return False
        if reading < low or reading > high:
            return False
        into[index] = reading
    return True
