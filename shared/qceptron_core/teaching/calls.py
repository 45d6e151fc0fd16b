"""`teach` and `novelty`: checks their arguments, and hands them to the integer code."""

from qceptron_core.answers.names import class_index
from qceptron_core.hints import Any, Readings
from qceptron_core.model import Model
from qceptron_core.teaching import first_use, lesson
from qceptron_core.teaching.novelty import novelty_of
from qceptron_core.teaching.state import Lesson, lesson_of


def teach(model: Model, x: Readings, y: Any) -> bool:
    return lesson.teach(prepared(model, x, y))


def prepared(model: Model, x: Readings, y: Any) -> Lesson:
    """With the sample and its class in its row."""
    y = class_index(model, y)
    model.take(x)
    model.network.wanted[0] = y
    if model.profile and model.memory:
        return lesson_of(model)
    first_use.ready_for_teaching(model)
    return prepared(model, x, y)  # that has used the row


def novelty(model: Model, x: Readings) -> int:
    if not model.profile:
        first_use.ready_for_novelty(model)
    model.take(x)
    return novelty_of(lesson_of(model), model.sample)
