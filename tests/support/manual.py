"""Reads the commands and code samples out of the manual."""

import re

from support.commands import ROOT

GUIDES = ROOT / "docs/guides"
BOARD_PAGES = [
    GUIDES / f"{name}.md"
    for name in ("board", "gestures", "vibration", "gas-sensor", "teaching", "alarm")
]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"]
PAGES += sorted((ROOT / "docs").rglob("*.md"))


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def command_blocks(name):
    return [block.splitlines() for block in blocks(GUIDES / name, "sh")]
