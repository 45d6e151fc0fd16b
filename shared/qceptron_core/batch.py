"""Learning from a buffer of rows, with the checks made once."""

from array import array

from qceptron_core.runtime import const, fastest

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Copies, CopyRow
    from qceptron_core.perceptron import Perceptron

_copies: "Copies" = fastest("copies_viper", "copies_portable")[1]
_copy_row: "CopyRow" = fastest("state_thumb", "state_viper", "state_portable")[1].copy_row


def learn_rows(model: "Perceptron", rows: "array[int]") -> None:
    width, end = len(model._row), len(rows)
    if not end:
        return
    # MicroPython's arrays do not tell their type, so ask the first item for its size and kind.
    whole = isinstance(rows, array) and isinstance(rows[0], int)
    if not whole or len(bytes(memoryview(rows)[:1])) != 4 or end % width:
        raise ValueError(
            "rows are an array('i') of %d numbers each: readings, then targets" % width
        )
    if model.classes:
        count = len(model.classes) // len(model.targets)
        for column in range(len(model.features), width):
            for index in range(column, end, width):
                if not 0 <= rows[index] < count:
                    raise ValueError("row %d has no class %d" % (index // width, rows[index]))
    _copies.learn_each(model._row, rows, _copy_row, model._learning, model._arena)
