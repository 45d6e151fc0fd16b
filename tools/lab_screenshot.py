"""Photographs the lab in chromium, as docs/images/lab.png has it: lab_screenshot.py OUT.png."""

import io
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import qceptron

_STEPS = 30


def photograph(image: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        qceptron.demo(report=(lab := Path(folder, "lab.html")))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 780}, reduced_motion="reduce")
        page.goto(lab.as_uri())
        page.get_by_role("button", name="Fewer bits").click()
        page.get_by_label("6", exact=True).check()
        page.click("#step", click_count=_STEPS)
        page.evaluate("scrollTo(0, 0)")
        whole = page.screenshot(full_page=True)
        Image.open(io.BytesIO(whole)).convert("RGB").quantize(256).save(image)


if __name__ == "__main__":
    photograph(Path(sys.argv[1]))
