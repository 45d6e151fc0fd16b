"""Runs the modules of tests/on_board on each interpreter."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import qemu_board
import runtimes
from qceptron.link.processes import target_of
from qceptron.translate.bundle import Target, write_bundle
from qceptron.translate.statements import sources

ON_BOARD = Path(__file__).resolve().parents[1] / "on_board"
VECTORS = ON_BOARD.parent / "core/vectors.jsonl"
UNIX = tuple(f"unix-{release}" for release in runtimes.UNIX_RELEASES)
MICROPYTHONS = (*UNIX, "wasm")


def needs(condition, what):
    if not condition:
        pytest.skip(f"needs {what}")


def circuitpython():
    """Its unix port, which no registry has."""
    program = os.environ.get("QCEPTRON_CIRCUITPYTHON")
    if not program:
        pytest.skip("set QCEPTRON_CIRCUITPYTHON to CircuitPython's unix port")
    return program


def unix_target(bytecode=False):
    """Native modules are source, which any release of the unix port can compile."""
    return Target(bytecode, target_of(str(runtimes.unix_port())).architecture)


@functools.cache
def _library(target):
    """The built copy for a target, or for None the source as it is committed."""
    folder = tempfile.TemporaryDirectory()
    if target:
        write_bundle(Path(folder.name), target)
    for name, path in () if target else sources().items():
        Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, Path(folder.name, name))
    for file in (*ON_BOARD.glob("*.py"), VECTORS):
        shutil.copy(file, folder.name)
    return folder


def install(flash):
    """Put compiled packages on a stand-in board, as `flash` would but for the native code."""
    for package in ("qceptron_core", "qceptron_device"):
        shutil.copytree(Path(_library(unix_target(True)).name, package), flash / "lib" / package)


def run_on(interpreter, *scripts, built=True, library=None):
    """What the scripts print. MicroPython runs the built copy, unless told to run the source.

    A `library` is a folder to import from, in place of either.
    """
    target = unix_target(True) if interpreter in UNIX else Target(bytecode=True)
    if interpreter == "circuitpython":
        circuitpython()
        target = Target(bytecode=True, magic=b"C")
    library = str(library or _library(target if built and interpreter != "cpython" else None).name)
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
    elif interpreter == "circuitpython":
        command = [circuitpython(), "-c", "\n".join(scripts)]
    else:
        program = runtimes.unix_port(interpreter.removeprefix("unix-"))
        needs(program.exists(), "MicroPython's unix port: run tools/runtimes.py")
        # The core collects garbage before each import, and a larger heap takes longer over it.
        command = [program, "-X", "heapsize=2M", "-c", "exec(__import__('sys').stdin.read())"]
    environment = os.environ | {"MICROPYPATH": library, "PYTHONPATH": library}
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            command,
            input="\n".join(scripts),
            cwd=scratch,
            env=environment,
            capture_output=True,
            text=True,
            timeout=240,
        )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def run_on_cortex_m3(*scripts, files=None):
    """What the scripts print, with the built copy. No registry has this firmware."""
    firmware = os.environ.get("QCEPTRON_M3_ELF")
    if not firmware:
        pytest.skip("set QCEPTRON_M3_ELF to MicroPython's firmware for mps2-an385")
    with qemu_board.cortex_m3(Path(firmware), list(ON_BOARD.glob("*.py")), files) as repl:
        return "".join(repl.run(script, 10 * qemu_board.PATIENCE) for script in scripts)
