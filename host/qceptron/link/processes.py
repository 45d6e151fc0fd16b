"""Starts the two simulators, each a process that is reached through pyserial."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import serial

from qceptron.errors import DeviceError
from qceptron.link.ports import open_port
from qceptron.translate.bundle import Target, write_bundle

SIMULATORS = ("sim", "micropython")
C_DEVICE = "c"


@dataclass(frozen=True)
class Simulator:
    port: serial.SerialBase
    _log: Path

    def last_words(self) -> str:
        return self._log.read_text(errors="replace").strip()


@contextmanager
def start_simulator(name: str) -> Iterator[Simulator]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        log = folder / "stderr.txt"

        def spawn(command: list[str], **streams: Any) -> subprocess.Popen[bytes]:
            with log.open("wb") as stderr:
                # Its own session, so that the terminal's Ctrl-C reaches only us.
                process = subprocess.Popen(
                    command, stderr=stderr, start_new_session=True, **streams
                )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        if name == "sim":
            command = [sys.executable, "-P", "-m", "qceptron.link.simulator", str(folder)]
            write_bundle(folder, Target())
            output = spawn(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout
            url = output.readline().decode().strip() if output else ""
            if not url:
                raise DeviceError(f"the simulator did not start: {log.read_text(errors='replace')}")
            port = stack.enter_context(open_port(url))
        else:
            command = [micropython_program(), "-X", "heapsize=16M", "-c", _START_AGENT]
            write_bundle(folder, target_of(command[0]))
            with socket.create_server(("127.0.0.1", 0)) as server:
                port = stack.enter_context(
                    open_port(f"socket://127.0.0.1:{server.getsockname()[1]}")
                )
                with server.accept()[0] as console:
                    console.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    environment = os.environ | {"MICROPYPATH": str(folder)}
                    try:
                        spawn(command, stdin=console, stdout=console, cwd=folder, env=environment)
                    except OSError as error:
                        raise DeviceError(f"cannot run {command[0]}: {error}") from error
        yield Simulator(port, log)


@cache
def target_of(program: str) -> Target:
    """As source, for the architecture that this build of MicroPython has native code for."""
    command = [program, "-c", "import sys; print(getattr(sys.implementation, '_mpy', 0))"]
    try:
        word = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).stdout
        return Target(architecture=Target.from_mpy_word(int(word)).architecture)
    except (OSError, ValueError):
        return Target()  # starting the agent will show what is wrong


_START_AGENT = "from qceptron_device import agent; agent.main()"


def micropython_program() -> str:
    named = os.environ.get("QCEPTRON_MICROPYTHON")
    found = shutil.which(named or "micropython")
    if not found:
        where = "there is no micropython on PATH"
        if named:
            where = f"QCEPTRON_MICROPYTHON names {named}, which is not a program"
        raise DeviceError(
            f"{where}. In a clone, `python3 tools/run.py example` fetches it into .venv; activate "
            "that. Otherwise install MicroPython's unix port, 1.21 or later "
            "(`conda install -c conda-forge micropython`), or use --device sim"
        )
    return str(Path(found).absolute())
