"""The errors for a caller's wrong numbers. A board loads their text only when it needs one."""

from qceptron_core.hints import Any, Readings


def of_numbers(length: int, values: Readings, low: int, high: int) -> Exception:
    if len(values) != length:
        return ValueError("the model takes %d numbers here, not %d" % (length, len(values)))
    for value in values:
        if not low <= value <= high:
            return ValueError("%s is outside %d..%d" % (value, low, high))
    return TypeError("readings are whole: learn_real and predict_real take other numbers")


def of_sample(length: int) -> Exception:
    return ValueError("a sample is an array('i') or a list of %d readings" % length)


def of_target(y: Any, is_class: bool) -> Exception:
    try:
        y |= 0
    except TypeError:
        return TypeError("the target %r is not whole: learn_real takes names and fractions" % (y,))
    fault = "the model has no class %s" if is_class else "the target %s is not within 2^29"
    return ValueError(fault % y)


def of_rows(width: int) -> Exception:
    return ValueError("rows are an array('i') of %d numbers each: readings, then targets" % width)


def of_novelty(classes: "tuple[str, ...]") -> Exception:
    if classes:
        return ValueError("the model has no profile of its data: use teach, or `qceptron train`")
    return ValueError("novelty and confidence go with classes, not with regression")
