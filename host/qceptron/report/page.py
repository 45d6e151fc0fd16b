"""Writes the page."""

import os
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import jinja2

from qceptron.analysis.checking import Check
from qceptron.analysis.sweeping import Sweep
from qceptron.comparison.result import Comparison
from qceptron.errors import InputError
from qceptron.output_files import PathLike, check_outputs, printable, replacing
from qceptron.report.analysis_pages import check_page, sweep_page
from qceptron.report.comparison_page import comparison_page
from qceptron_core import __version__

_PAGES: dict[type, Any] = {Comparison: comparison_page, Check: check_page, Sweep: sweep_page}


def write_report(result: Comparison | Check | Sweep, path: PathLike) -> None:
    """Write what `compare`, `check` or `sweep` returned as one self-contained HTML file."""
    if type(result) not in _PAGES:
        raise InputError("a report is made from the result of compare, check or sweep")
    page = _PAGES[type(result)](result)
    check_outputs([path], [page.source])
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("qceptron.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # A page is passed around, so it names files but not their folders.
    name = PurePath(page.source).name
    if isinstance(test := result.request.get("test"), str | os.PathLike):
        notes = [note.replace(os.fspath(test), PurePath(test).name) for note in page.notes]
        page = replace(page, notes=notes)
    text = templates.get_template("page.html").render(page=page, name=name, version=__version__)
    with replacing(path, binary=True) as file:
        file.write(printable(text).encode(errors="backslashreplace"))
