"""Several numbers at once: lists of readings, and the targets and answers of several outputs.

Copies check every number, since a board's arrays wrap without a word.
"""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Readings, Stage, Words

_READING_LIMIT = const(536870912)
_OUTPUT = const(31)


def copy_sample(x: "Readings", sample: "Words") -> None:
    if not isinstance(x, (list, tuple)) or len(x) != len(sample):
        raise ValueError("a sample is an array('i') or a list of %d readings" % len(sample))
    _copy(x, sample, -_READING_LIMIT, _READING_LIMIT)


def copy_targets(y: "Readings", targets: "Words", low: int, high: int) -> None:
    if isinstance(y, int) or len(y) != len(targets):
        raise ValueError("this model takes a buffer of %d targets" % len(targets))
    _copy(y, targets, low, high)


def answer_each(arena: "Words", job: "tuple[Stage, Words, Words]") -> "Words":
    answer, head, answers = job
    for index in range(len(answers)):
        head[_OUTPUT] = index
        answers[index] = answer(arena, head)
    return answers


def _copy(values: "Readings", into: "Words", low: int, high: int) -> None:
    for index in range(len(into)):
        value = values[index]
        if not low <= value <= high:
            raise ValueError("%s is outside %d..%d" % (value, low, high))
        into[index] = value
