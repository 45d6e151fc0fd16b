"""The pages that need no board. tests/host/board/test_walkthroughs.py runs the others."""

import os
import re
import shutil
import sys
import venv

import pytest

import run
import runtimes
import write_reference
from support.commands import ROOM, ROOT
from support.manual import BOARD_PAGES, GUIDES, PAGES, blocks

by_name = {"ids": lambda page: str(page.relative_to(ROOT))}


@pytest.mark.parametrize("page", [page for page in PAGES if page not in BOARD_PAGES], **by_name)
def test_commands_and_samples_run(cli, micropython, page):
    shutil.copytree(ROOT / "examples", "examples")
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("qceptron "):
            done = cli(line.removeprefix("qceptron "))
            assert done.status == 0, (line, done.err)
    for sample in blocks(page, "python"):
        if not sample.startswith("# main.py"):
            exec(sample, {})


@pytest.mark.parametrize("name", write_reference.PAGES)
def test_the_reference_is_what_the_code_says(name):
    written = (write_reference.FOLDER / name).read_text("utf-8")
    assert written == write_reference.PAGES[name](), "run tools/write_reference.py"


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "CHANGELOG.md"], **by_name)
def test_every_option_that_a_page_names_exists(page):
    known = {*re.findall(r"--[a-z-]+", write_reference.options_page()), "--help", "--version"}
    of_other_programs = {
        "--no-deps",
        "--firmware",
        "--emlearn",
        "--wand",
        "--image",
        "--pty",
        "--littlefs",
    }
    named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", page.read_text("utf-8")))
    assert named - known <= of_other_programs | {"--dump-fs"}


def test_the_guides_are_short_and_every_page_is_in_the_readme():
    assert sum(len(page.read_text("utf-8").split()) for page in GUIDES.iterdir()) < 8000
    front = (ROOT / "README.md").read_text("utf-8") + (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    assert all(f"({page.relative_to(ROOT)}" in front for page in PAGES[1:])


@pytest.fixture
def example(tmp_path, monkeypatch):
    """The README's first command, in an empty environment in place of .venv."""
    venv.create(tmp_path / "environment", symlinks=True)
    monkeypatch.setattr(run, "PYTHON", tmp_path / "environment/bin/python")
    monkeypatch.setattr(run, "install", lambda requirement: None)
    return run.example


def test_the_readme_shows_real_output(example, micropython, monkeypatch, capfd):
    monkeypatch.delenv("QCEPTRON_MICROPYTHON")  # the command must provide it
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    example([])
    [shown] = [block for block in blocks(PAGES[0], "text") if "PASS" in block]
    assert capfd.readouterr().out == shown


def test_the_example_runs_on_sim_if_the_fetch_fails(example, tmp_path, monkeypatch, capfd):
    commands = []
    monkeypatch.setattr(run, "python", lambda *arguments: commands.append(arguments))
    monkeypatch.setattr(runtimes, "HOME", tmp_path / "runtimes")
    monkeypatch.delenv("PYTHONPATH", raising=False)  # so there is no pip to fetch with
    example([])
    _, notice = capfd.readouterr().err.splitlines()
    assert notice.startswith("Running on sim") and "pip could not" in notice
    assert [command[-2:] for command in commands] == [("--device", "sim")]


def test_a_missing_micropython_says_how_to_get_it(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("QCEPTRON_MICROPYTHON", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    done = cli("compare", ROOM, "--device micropython")
    assert done.status == 3 and "tools/run.py example" in done.err and "conda install" in done.err


@pytest.mark.parametrize(
    ("page", "folder"),
    [("gestures.md", "gestures"), ("vibration.md", "gestures"), ("gas-sensor.md", "gas")],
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
        block.removeprefix("# ").split("\n", 1) for block in blocks(GUIDES / page, "python")
    )
    assert (
        listings.items() <= files.items()
        and max(text.count("\n") for text in listings.values()) < 30
    )


@pytest.mark.parametrize("page", PAGES, **by_name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in anchors, (path, anchor)
