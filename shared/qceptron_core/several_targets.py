"""What a model with several targets needs beyond one with a single target."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Stage, Words

_OUTPUT = const(31)


class AboveAll:
    """As the lowest target, it turns a buffer away from `learn`'s check of a single number."""

    def __le__(self, other: object) -> bool:
        return False


def answer(arena: "Words", job: "tuple[Stage, Words, Words]") -> "Words":
    answer_one, head, answers = job
    for index in range(len(answers)):
        head[_OUTPUT] = index
        answers[index] = answer_one(arena, head)
    return answers
