"""The calls on a lesson, where no shortcut has done them: a first call, or an unusual one."""

from qceptron_core import refusals, runtime
from qceptron_core.answers.names import class_index
from qceptron_core.answers.probability import probability
from qceptron_core.hints import Any, Readings
from qceptron_core.layout import CONFIDENCE
from qceptron_core.model import Model
from qceptron_core.native.hatch import drop_lesson
from qceptron_core.teaching import first_use
from qceptron_core.teaching.first_use import lesson_of
from qceptron_core.teaching.preparing import logit_of
from qceptron_core.teaching.state import Lesson


def teach(model: Model, x: Readings, y: Any) -> bool:
    lesson = prepared(model, x, y)
    return lesson.teach(lesson)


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
    lesson = _profiled(model, x)
    return lesson.novelty_of(lesson, model.sample)


def judge(model: Model, x: Readings, question: int) -> int:
    if question != CONFIDENCE:
        lesson = _profiled(model, x)
    elif not model.classes:
        raise refusals.of_novelty(())
    elif model.profile or model.memory:
        lesson = _profiled(model, model.sample)
    else:
        return probability(model.network, logit_of(model))
    return lesson.judge(lesson, question)


def _profiled(model: Model, x: Readings) -> Lesson:
    if not model.profile:
        first_use.ready_for_novelty(model)
    model.take(x)
    return lesson_of(model)


def make_way(model: Model) -> None:
    """Drop the code of lessons, for want of room. The next lesson loads it again."""
    drop_lesson(model)
    runtime.unload("qceptron_core.lesson")
    runtime.unload("qceptron_core.rehearsal")
    for known in (runtime.functions, runtime.verdicts):
        known.pop("teaching", None)
