"""Says what is wrong with a sample or a target that a model has refused. Loaded only then."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.hints import Words
    from qceptron_core.perceptron import Perceptron

_READING_LIMIT = const(536870912)


def refuse(model: "Perceptron", values: "Any", into: "Words") -> None:
    is_label = model.classes and into is model._wanted
    low, high = (0, 1) if is_label else (-_READING_LIMIT, _READING_LIMIT)
    if into is model._sample:
        if not isinstance(values, (list, tuple)):
            raise ValueError("a sample is an array('i') or a list of %d readings" % len(into))
    elif len(into) == 1:
        fault = "the model has no class %s" if model.classes else "the target %s is not within 2^29"
        raise ValueError(fault % values)
    if len(values) != len(into):
        raise ValueError("the model takes %d numbers here, not %d" % (len(into), len(values)))
    for value in values:
        if not low <= value <= high:
            raise ValueError("%s is outside %d..%d" % (value, low, high))
    raise TypeError("readings are whole: learn_real and predict_real take other numbers")
