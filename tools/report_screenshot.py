"""Photographs a report in chromium: report_screenshot.py PAGE.html OUT.png [WIDTH [HEIGHT]].

docs/images/report.png is 1100 by 1430, cut to 256 colours, of the page from:
qceptron compare examples/room.csv --drop temperature --drop humidity --report PAGE.html
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright


def photograph(report: Path, image: Path, width: int = 1100, height: int | None = None) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": height or 600})
        page.goto(report.resolve().as_uri())
        page.screenshot(path=image, full_page=height is None)


if __name__ == "__main__":
    photograph(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
