"""Says what is wrong with a list that a model has refused. Loaded only then."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Readings


def refusal(values: "Readings", count: int, limits: "tuple[int, int]") -> ValueError:
    if len(values) != count:
        return ValueError("the model takes %d numbers here, not %d" % (count, len(values)))
    low, high = limits
    value = next(value for value in values if not low <= value <= high)
    return ValueError("%s is outside %d..%d" % (value, low, high))
