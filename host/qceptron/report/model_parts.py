"""What a model's owner wants to see, for each kind of model. The most pressing comes first."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from string import digits
from typing import Self

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset
from qceptron.learning.curve_choice import sample_of
from qceptron.learning.float_twin import FloatTwin
from qceptron.learning.plan import Plan
from qceptron.model.framing import framing_of
from qceptron.model.ranking import ranking_of
from qceptron.model.scores import Score
from qceptron.model.windowing import Stream
from qceptron.report import values
from qceptron.report.alarms import alarm_parts
from qceptron.report.parts import Bars, Cell, HeatMap, Part
from qceptron.report.signals import delay_and_size, signal_parts
from qceptron_core import UNSURE, Perceptron

# The characters that fit across the top of a confusion matrix.
_ROOM_FOR_NAMES = 30
_BARS = 12
_KINDS = {"comb": "fine shape", "path": "path", "turn": "how they turn"}


@dataclass(frozen=True)
class Answered:
    """A model, and what it made of some samples."""

    model: Perceptron
    data: Dataset
    answers: Floats
    score: Score | None
    # The raw readings behind `data`, and those to take examples of each class from.
    stream: Stream | None
    examples: Stream | None
    in_floats: Floats | None = None
    trained_on: Dataset | None = None

    @classmethod
    def of(cls, plan: Plan, answers: Floats, score: Score, in_floats: Floats | None = None) -> Self:
        streams = plan.signals.streams if plan.signals else [None]
        others = in_floats, plan.test and plan.train
        return cls(plan.model, plan.scored, answers, score, streams[-1], streams[0], *others)


def model_parts(found: Answered, has_alarm: bool = False) -> Iterator[Part]:
    model, data, answers = found.model, found.data, found.answers
    is_alarm, is_scored = len(model.classes) == 1, data.labelled.any()
    if len(data) and (is_alarm or has_alarm):
        yield from alarm_parts(model, data)
    if found.stream and found.examples and model.classes and not is_alarm:
        known = found.examples.samples
        labels = answers if known.targets is None else known.targets
        yield from signal_parts(model, found.examples, labels[:, 0], found.stream, found.score)
    if len(data) and not model.classes:
        yield from [values.course(data, answers)] if model.window else ()
        yield from () if model.window else values.curves(model, data, found.trained_on)
        yield from values.residuals(data, answers, found.in_floats) if is_scored else ()
    if model.classes and not is_alarm:
        yield from _confusion(data, answers) if is_scored else _tally(data, answers)
    yield from _ranking(model)
    if model.window:
        yield from [_features(model, data)] if len(data) > 1 and not is_alarm else ()
        yield delay_and_size(model)


def _ranking(model: Perceptron) -> Iterator[Bars]:
    losses = ranking_of(model)
    if len(losses) > 1:
        most, kind = max(*losses.values(), 1e-9), "axis" if model.window else "input"
        rows = [
            (name, f"{100 * loss:.1f}" if model.classes else f"{loss:.4f}", max(0, loss) / most)
            for name, loss in [*losses.items()][:_BARS]
        ]
        lost = "Points of accuracy" if model.classes else "R2"
        caption = f"{lost} that training found to be lost without each {kind}."
        caption += " It counts all the targets together." * (len(model.targets) > 1)
        caption += " Below 0, it did better without." * any(row[1][0] == "-" for row in rows)
        caption += f" These are {len(rows)} of {len(losses):,}." * (len(rows) < len(losses))
        yield Bars("What matters most", f"{caption} Others may stand in for one that is low.", rows)


def _features(model: Perceptron, data: Dataset) -> Bars:
    twin = FloatTwin(model)
    terms, weights = twin.terms(sample_of(data, 500)), twin.first[:, 1:]
    if model.classes and not (model.network.independent or model.settings["hidden"]):
        weights = weights - weights.mean(axis=0)  # what all classes share decides nothing
    groups = defaultdict[str, list[int]](list)
    for name, own in zip(
        model.features, np.split(np.arange(terms.shape[1]), len(model.features)), strict=True
    ):
        groups[_in_words(model, name)] += own.tolist()
    sways = {
        name: (terms[:, at] @ weights[:, at].T).std(axis=0).mean() for name, at in groups.items()
    }
    order = sorted(sways, key=lambda name: -sways[name])[:_BARS]
    rows = [(name, "", sways[name] / (sways[order[0]] or 1)) for name in order]
    caption = "The longer the bar, the more that feature sways the answers to these samples."
    return Bars("The features that it leans on", caption, rows)


def _in_words(model: Perceptron, feature: str) -> str:
    """A feature's name, or that of its kind where one alone would say nothing."""
    framing = framing_of(model)
    assert framing
    axes = framing.axes_of(feature)
    kind = feature[len("_".join(axes)) + 1 :]
    if (band := re.fullmatch(r"(?:slice\d_)?band(\d+)", kind)) and model.sample_rate:
        width = model.sample_rate / 2 / (framing.bands or 1)
        kind = f"{(int(band[1]) - 1) * width:.4g} to {int(band[1]) * width:.4g} Hz"
    return f"{' and '.join(axes)}: {_KINDS.get(kind.rstrip(digits), kind)}"


def _tally(data: Dataset, answers: Floats) -> Iterator[Bars]:
    for target, classes, own in zip(
        data.schema.targets, data.schema.classes, answers.T, strict=True
    ):
        counts = np.bincount(own.astype(int) % (len(classes) + 1), minlength=len(classes)).tolist()
        pairs = zip((*classes, "(unsure)"), counts, strict=False)
        rows = [(name, f"{count:,}", count / max(1, *counts)) for name, count in pairs]
        yield Bars(f"Answers for {target}", "The data has no labels to score them by.", rows)


def _confusion(data: Dataset, given: Floats) -> list[HeatMap]:
    assert data.targets is not None
    maps = []
    for at, classes in enumerate(data.schema.classes):
        # UNSURE is -1, so it lands in the spare last column.
        counts = np.zeros((len(classes), len(classes) + 1), dtype=np.int64)
        answers = given[:, at].astype(int)
        possible = (answers >= -1) & (answers < len(classes))  # a broken core may answer anything
        possible &= data.labelled
        np.add.at(counts, (data.targets[possible, at].astype(int), answers[possible]), 1)
        heads, labels = classes, classes
        caption = "True classes down, answers across."
        if len(" ".join(classes)) > _ROOM_FOR_NAMES and max(map(len, classes)) > 2:
            heads = tuple(str(number + 1) for number in range(len(classes)))
            labels = tuple(map(": ".join, zip(heads, classes, strict=True)))
            caption += " A column has the number of its class's row."
        columns = [*heads, *["(unsure)"] * bool((answers == UNSURE).any())]
        rows = [
            (name, [Cell(f"{count:,}", count / max(1, row.sum())) for count in row[: len(columns)]])
            for name, row in zip(labels, counts, strict=True)
        ]
        maps.append(
            HeatMap(f"Confusion matrix of {data.schema.targets[at]}", caption, columns, rows)
        )
    return maps
