import gc
import os
import shutil

# The matrices are small, and threads that wait for each other spin on the other workers' cores.
# numpy reads this as it loads, so it comes before the imports.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

import runtimes
from qceptron.learning import stepping
from qceptron.link import repl
from support.commands import run_command
from support.interpreters import install, needs
from support.lines import Line, UnixBoard

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "paced: scripts go to the stand-in as slowly as to a board")
    config.addinivalue_line("markers", "waits: spends ten seconds or more on time-outs and pauses")
    config.addinivalue_line("markers", "long: computes for ten seconds or more")


def pytest_collection_modifyitems(config, items):
    """Starts the slow tests first, so that none is left running alone at the end.

    Each worker begins with an equal slice of the list. The first takes the tests that wait, which
    leaves the cores to the others, and the second takes those that compute.
    """
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    long = [item for item in items if item.get_closest_marker("long")]
    rest = [item for item in items if item not in long]
    rest.sort(key=lambda item: not item.get_closest_marker("waits"))
    second = len(items) // workers
    items[:] = rest[:second] + long + rest[second:]


def pytest_collection_finish():
    # The libraries and the tests stay to the end, so no garbage collection need go through them.
    gc.collect()
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs every runtime, so there a skip for want of one is a failure."""
    report = yield
    required = os.environ.get("QCEPTRON_REQUIRE_RUNTIMES")
    if required and report.skipped and "Skipped: needs " in str(report.longrepr):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def _nothing_compiled_yet(monkeypatch):
    """A step that an earlier test compiled would pass over the faults that this one plants."""
    monkeypatch.setattr(stepping, "_compiled_rules", set())


@pytest.fixture
def micropython(monkeypatch):
    """The unix port, which `--device micropython` then finds."""
    program = runtimes.unix_port()
    needs(program.exists(), "MicroPython's unix port: run tools/runtimes.py")
    monkeypatch.setenv("QCEPTRON_MICROPYTHON", str(program))
    return program


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a qceptron command line in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: run_command(capsys, *arguments)


@pytest.fixture
def roomy_console(request, monkeypatch):
    """The stand-in's terminal drops nothing, so scripts need hardly pause between their pieces."""
    if not request.node.get_closest_marker("paced"):
        monkeypatch.setattr(repl, "_PIECE_PAUSE", 0.0005)


@pytest.fixture
def bare_board(micropython, roomy_console, tmp_path):
    """A line to the unix port, with nothing installed on it."""
    needs(shutil.which("setsid"), "setsid, to give MicroPython a terminal")
    flash = tmp_path / "flash"
    flash.mkdir()
    with Line(UnixBoard(micropython, flash)) as line:
        yield line


@pytest.fixture
def board(bare_board):
    """The same, with qceptron on it."""
    install(bare_board.board.flash)
    return bare_board


@pytest.fixture
def chips():
    tools = "gcc", "avr-gcc", "simavr", "arm-none-eabi-gcc", "qemu-system-arm"
    needs(all(map(shutil.which, tools)), "the cross compilers and simulators: see .ci/run")


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    needs(program, "chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
