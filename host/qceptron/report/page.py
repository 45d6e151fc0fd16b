"""Writes the page."""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import jinja2
from markupsafe import Markup

from qceptron.analysis.checking import Check
from qceptron.analysis.sweeping import Sweep
from qceptron.comparison.result import Comparison
from qceptron.data.folders import input_files, paths_in, short_names
from qceptron.errors import InputError
from qceptron.learning.prediction import Prediction
from qceptron.learning.training import Training
from qceptron.output_files import REPORT, PathLike, check_outputs, printable, replacing
from qceptron.report.analysis_pages import check_page, sweep_page
from qceptron.report.comparison_page import comparison_page
from qceptron.report.model_pages import prediction_page, training_page
from qceptron_core import __version__

_PAGES: dict[type, Any] = {
    Training: training_page,
    Prediction: prediction_page,
    Comparison: comparison_page,
    Check: check_page,
    Sweep: sweep_page,
}


def write_report(
    result: Training | Prediction | Comparison | Check | Sweep, path: PathLike
) -> None:
    """Write a result as one HTML file, which needs no network.

    Args:
        result: what `train`, `predict`, `compare`, `check` or `sweep` returned.
        path: the file. An existing one is replaced only if it is a report or empty.

    Raises:
        InputError: the result is of another kind, or the file cannot be written.
    """
    if type(result) not in _PAGES:
        raise InputError(
            "a report is made from the result of train, predict, compare, check or sweep"
        )
    page = _PAGES[type(result)](result)
    data = result.data if isinstance(result, Check | Prediction) else result.plan.train
    test = paths_in(result.request.get("test"))
    check_outputs([(path, REPORT)], [*data.files.paths, *input_files(test)])
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("qceptron.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["kind"] = lambda part: type(part).__name__
    templates.filters["breakable"] = _breakable
    # A page is passed around, so it names files but not their folders.
    name = short_names([page.source])[0]
    if len(test) == 1 and PurePath(test[0]).name:
        notes = [note.replace(test[0], PurePath(test[0]).name) for note in page.notes]
        page = replace(page, notes=notes)
    text = templates.get_template("page.html").render(page=page, name=name, version=__version__)
    with replacing(path, REPORT, binary=True) as file:
        file.write(printable(text).encode(errors="backslashreplace"))


def _breakable(text: object) -> Markup:
    """A long name then breaks after a _ or a /, and not in the middle of a word."""
    return Markup("<wbr>").join(re.split(r"(?<=\w[_/])(?=\w)", str(text)))
