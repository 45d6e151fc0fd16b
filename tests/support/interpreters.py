"""Runs the modules of tests/on_board on each interpreter."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import runtimes
from qceptron.link.bundle import Target, write_bundle

ON_BOARD = Path(__file__).resolve().parents[1] / "on_board"
VECTORS = ON_BOARD.parent / "core/vectors.jsonl"
UNIX = tuple(f"unix-{release}" for release in runtimes.UNIX_RELEASES)
MICROPYTHONS = (*UNIX, "wasm")


def needs(condition, what):
    if not condition:
        pytest.skip(f"needs {what}")


@functools.cache
def _library(compiled):
    folder = tempfile.TemporaryDirectory()
    write_bundle(Path(folder.name), Target(bytecode=compiled))
    for file in (*ON_BOARD.glob("*.py"), VECTORS):
        shutil.copy(file, folder.name)
    return folder


def install(flash):
    """Put compiled packages on a stand-in board, as `flash` would but for the native code."""
    for package in ("qceptron_core", "qceptron_device"):
        shutil.copytree(Path(_library(True).name, package), flash / "lib" / package)


def run_on(interpreter, *scripts, from_source=False):
    """What the scripts print.

    MicroPython runs the product from .mpy, or it would compile the modules that the core unloads
    again for every model. `from_source` has the unix port do just that.
    """
    library = _library(interpreter == "wasm" or (interpreter in UNIX and not from_source)).name
    if interpreter == "wasm":
        needs(
            shutil.which("node") and runtimes.WASM_MODULE.exists(), "Node and the WebAssembly port"
        )
        command = [
            "node",
            Path(__file__).with_name("wasm.mjs"),
            runtimes.WASM_MODULE,
            library,
            *scripts,
        ]
    elif interpreter == "cpython":
        command = [sys.executable, "-c", "\n".join(scripts)]
    else:
        program = runtimes.unix_port(interpreter.removeprefix("unix-"))
        needs(program.exists(), "MicroPython's unix port: run tools/runtimes.py")
        # The core collects garbage before each import, and a larger heap takes longer over it.
        command = [program, "-X", "heapsize=2M", "-c", "\n".join(scripts)]
    environment = os.environ | {"MICROPYPATH": library, "PYTHONPATH": library}
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            command, cwd=scratch, env=environment, capture_output=True, text=True, timeout=240
        )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout
