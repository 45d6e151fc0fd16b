"""Writes the lab: one page on which a pupil moves points, and the core's own step learns them."""

import json
import math
from collections.abc import Sequence
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import jinja2

from qceptron.demonstration.lab_chips import Chip, chips_for
from qceptron.demonstration.lab_lessons import LabLesson
from qceptron.model.view import rate_in, words_of
from qceptron.output_files import REPORT, PathLike, printable, replacing
from qceptron.translate.javascript import javascript_of, record_of
from qceptron.translate.reader import Reader
from qceptron_core import __version__, step
from qceptron_core.rules import perceptron

# The plane has at most this many cells across the points, and a margin of cells on each side.
_CELLS, _MARGIN = 10, 3
# What every model in the lab has in common, so that the page needs no code for anything else.
_EVERY_NETWORK = SimpleNamespace(
    find_errors=perceptron.find_errors,
    independent=1,
    **dict.fromkeys(("regresses", "bends", "restarts", "masked", "averages"), 0),
)


def write_lab(lessons: Sequence[LabLesson], path: PathLike) -> None:
    reader = Reader({"Network": _EVERY_NETWORK})
    core = javascript_of({root.__name__: reader.read(root) for root in (step.learn, step.predict)})
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("qceptron.demonstration"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    text = templates.get_template("lab.html").render(
        core=core, lessons=[_lesson(lesson) for lesson in lessons], version=__version__
    )
    with replacing(path, REPORT) as file:
        file.write(text)


def _lesson(lesson: LabLesson) -> dict[str, Any]:
    exercise = lesson.exercise
    cell, low, high = _plane([x for row in exercise.rows for x in row[:2]])
    chips = chips_for(lesson, max(-low, high) * cell)
    bias = exercise.start[2] if exercise.bias else -exercise.threshold
    facts = {
        "title": printable(lesson.title),
        "about": lesson.about,
        "task": lesson.task,
        "features": [*map(printable, lesson.features)],
        "classes": [*map(printable, lesson.classes)],
        "plane": {"cell": float(cell), "low": low, "high": high},
        "points": [
            {"x": [float(x) for x in row[:2]], "target": target}
            for row, target in zip(exercise.rows, exercise.targets, strict=True)
        ],
        "start": [float(weight) for weight in (bias, *exercise.start[:2])],
        "rate": float(exercise.rate),
        "learnsBias": exercise.bias,
        "zeroIsMistake": exercise.zero_is_mistake,
    }
    return {"facts": facts, "chips": [_chip(chip) for chip in chips]}


def _plane(values: list[Fraction]) -> tuple[Fraction, int, int]:
    """A cell's size, and the edges in cells. Both axes are alike, and show the origin."""
    least, most = min([Fraction(0), *values]), max([Fraction(0), *values])
    span = Fraction(most - least or 1)
    power = Fraction(10) ** math.floor(math.log10(span / _CELLS))
    cell = next(power * size for size in (1, 2, 5, 10) if power * size * _CELLS >= span)
    low = math.floor(least / cell)
    return cell, low - _MARGIN, max(math.ceil(most / cell), low + _CELLS) + _MARGIN


def _chip(chip: Chip) -> str:
    """As JavaScript, which holds none of the user's text."""
    model, settings = chip.model, chip.model.settings
    facts = {
        "bits": settings["weight_bits"],
        "inputOne": 2.0 ** settings["input_frac"],
        "weightOne": 2.0 ** settings["weight_frac"],
        "rate": float(rate_in(model, words_of(model))),
        "options": chip.options,
        "words": list(model.words),
    }
    network = record_of(model.network, model.words)
    return f"{{ ...{json.dumps(facts)}, network: (words) => ({network}) }}"
