"""Reads the commands and code samples out of the manual."""

import re

from support.commands import ROOT

BOARD_PAGES = ("boards.md", "gestures.md", "gas-sensor.md", "teaching.md", "novelty.md")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def command_blocks(name):
    return [block.splitlines() for block in blocks(ROOT / "docs" / name, "sh")]
