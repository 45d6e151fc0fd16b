from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Page

import qceptron
from qceptron.report import charts
from qceptron.report.parts import Chart


@pytest.fixture
def visit(browser: Any) -> Iterator[Callable[[Path], Page]]:
    """Opens a report on a phone's screen. Any error, dialog or other request fails the test."""
    page, trouble = browser.new_page(viewport={"width": 360, "height": 740}), []
    opened = set()
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happening: trouble.append(happening))
    page.on("request", lambda request: request.url in opened or trouble.append(request))

    def open_report(path: Path) -> Page:
        opened.add(path.as_uri())
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        return page  # type: ignore[no-any-return]

    yield open_report
    page.close()
    assert not trouble


@pytest.fixture
def show(visit, tmp_path):
    """Writes a result's report, and opens it."""

    def write_and_open(result):
        qceptron.write_report(result, report := tmp_path / "report.html")
        return visit(report)

    return write_and_open


@pytest.fixture
def undrawn(monkeypatch):
    """Skips the slow rendering of charts, and keeps the axes of each by its title."""
    kept = {}

    def keep(axes, title, caption, legend=(), is_wide=False):
        kept[title] = axes
        image = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"
        return Chart(title, caption, image, "", legend)

    monkeypatch.setattr(charts, "chart", keep)
    return kept
