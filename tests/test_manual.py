"""The pages that need no board. tests/board/test_walkthroughs.py runs the others."""

import re
import shutil

import pytest

from support.commands import ROOT
from support.manual import BOARD_PAGES, PAGES, blocks

by_name = {"ids": lambda page: page.name}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in BOARD_PAGES], **by_name
)
def test_commands_and_samples_run(cli, micropython, page):
    shutil.copytree(ROOT / "examples", "examples")
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("qceptron "):
            done = cli(line.removeprefix("qceptron "))
            assert done.status == 0, (line, done.err)
    for sample in blocks(page, "python"):
        exec(sample, {})


def test_the_readme_shows_real_output(cli):
    assert (
        cli("compare", ROOT / "examples/room.csv").out.splitlines()[1:]
        == [block.splitlines()[1:] for block in blocks(PAGES[0], "text") if "PASS" in block].pop()
    )


@pytest.mark.parametrize(
    ("page", "folder"), [("gestures.md", "gestures"), ("gas-sensor.md", "gas")]
)
def test_listings_are_the_example_files(page, folder):
    files = {
        path.name: path.read_text()
        for path in (
            *ROOT.glob(f"examples/{folder}/*.py"),
            *ROOT.glob(f"device/examples/{folder}/*.py"),
        )
    }
    listings = dict(
        block.removeprefix("# ").split("\n", 1) for block in blocks(ROOT / "docs" / page, "python")
    )
    assert listings.items() <= files.items() and len(listings["main.py"].splitlines()) < 30


@pytest.mark.parametrize("page", PAGES, **by_name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (
                path,
                anchor,
            )
