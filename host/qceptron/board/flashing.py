"""`flash`: installs the core and the agent on a board, and checks that they work there."""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PurePosixPath

from qceptron.errors import DeviceError, InputError
from qceptron.link.bundle import Target, write_bundle
from qceptron.link.connection import DEFAULT_TIMEOUT, Connection, Notify, open_connection
from qceptron.link.device import Device
from qceptron.link.ports import close_port, open_port
from qceptron.link.processes import SIMULATORS
from qceptron.link.repl import ReplSilentError, ScriptError
from qceptron.model.files import load_model
from qceptron.output_files import PathLike
from qceptron_core import Perceptron
from qceptron_device import selfcheck

_OLDEST = (1, 20, 0)
# Removed first and written last, so that half an install cannot pass for a whole one.
_KEYSTONE = "qceptron_device/agent"
# Hashing and copying take seconds on a board, but minutes under an emulator.
_LONG_JOB_FACTOR = 40
_AGAIN = "run `qceptron flash` again"


@dataclass(frozen=True)
class Installation:
    port: str
    platform: str
    micropython: str
    folder: str
    compiled: bool
    written: int
    removed: int
    kernel: str
    free_bytes: int
    model_stored: bool
    # The name on the board of the copy kept of the model that was replaced.
    previous_model: str | None


@dataclass(frozen=True)
class _Survey:
    release: tuple[int, ...]
    target: Target
    platform: str
    lib: str
    # A SHA-256 for each file in our two packages, and "folder" for each folder.
    files: dict[str, str]


def flash(
    device: str = "auto",
    *,
    model: Perceptron | PathLike | None = None,
    source: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    notify: Notify | None = None,
) -> Installation:
    """Only files that differ are written, so running it again mends an interrupted install."""
    if device in SIMULATORS:
        raise InputError(f"--device {device} needs no install: name a board's port")
    model_bytes = None if model is None else load_model(model).to_bytes()
    notify = notify or (lambda _: None)
    with open_connection(device, timeout, notify) as board, tempfile.TemporaryDirectory() as folder:
        survey = _survey(board)
        release = ".".join(map(str, survey.release))
        if survey.release < _OLDEST:
            raise DeviceError(f"{board.name} has MicroPython {release}: install 1.20 or later")
        target = Target(architecture=survey.target.architecture) if source else survey.target
        wanted = {
            name: hashlib.sha256(Path(folder, name).read_bytes()).hexdigest()
            for name in write_bundle(Path(folder), target)
        }
        stale = [
            name for name in survey.files if name.endswith((".py", ".mpy")) and name not in wanted
        ]
        changed = [name for name in wanted if survey.files.get(name) != wanted[name]]
        if stale or changed:
            keystone = next(name for name in wanted if name.startswith(_KEYSTONE))
            changed = [name for name in changed if name != keystone] + [keystone]
            notify(f"Writing {len(changed)} files to {survey.lib} on {board.name}.")
            # An earlier, interrupted install will have left main.py dead for want of its files.
            board.console.run_main_after = True
            _clear(board, survey, [keystone] * (keystone in survey.files) + stale, changed)
            _copy(board, Path(folder), survey.lib, changed)
            _verify(board, wanted)
        kernel, free_bytes = _self_test(board, survey.lib)
        previous = None
        if model_bytes is not None:
            agent = Device(board)
            previous = agent.persist(lambda: agent.store(model_bytes))
    return Installation(
        port=board.name,
        platform=survey.platform,
        micropython=release,
        folder=survey.lib,
        compiled=target.bytecode,
        written=len(changed),
        removed=len(stale),
        kernel=kernel,
        free_bytes=free_bytes,
        model_stored=model_bytes is not None,
        previous_model=previous,
    )


def _script(name: str) -> str:
    return resources.files("qceptron").joinpath("board", "scripts", f"{name}.py").read_text("utf-8")


def _run(board: Connection, code: str) -> str:
    try:
        return board.take_console().run(code, _LONG_JOB_FACTOR * board.timeout)
    except ScriptError as error:
        raise DeviceError(f"the install failed on {board.name}:\n{error}") from error
    except (ReplSilentError, OSError) as error:
        raise DeviceError(f"lost {board.name}: {_AGAIN} to finish") from error


def _survey(board: Connection) -> _Survey:
    try:
        release, mpy_word, platform, lib, files = json.loads(_run(board, _script("survey")))
    except ValueError as error:
        raise DeviceError(f"{board.name} gave a garbled answer: {_AGAIN}") from error
    return _Survey(tuple(release), Target.from_mpy_word(mpy_word), platform, lib, files)


def _clear(board: Connection, survey: _Survey, stale: list[str], changed: list[str]) -> None:
    lib = PurePosixPath(survey.lib)
    folders = {parent for name in changed for parent in (lib / name).parents if parent.name}
    call = f"clear({[str(lib / name) for name in stale]!r}, {sorted(map(str, folders))!r})"
    _run(board, f"{_script('clear')}\n{call}")


def _copy(board: Connection, folder: Path, lib: str, names: list[str]) -> None:
    by_folder = defaultdict(list)
    for name in names[:-1]:
        by_folder[PurePosixPath(name).parent].append(name)
    batches = [*by_folder.items(), (PurePosixPath(names[-1]).parent, names[-1:])]
    command = [sys.executable, "-P", "-m", "mpremote", "connect", f"port:{board.name}", "resume"]
    for parent, files in batches:
        sources = [str(folder / name) for name in files]
        command += ["fs", "cp", "--force", *sources, f":{lib}/{parent}/", "+"]
    close_port(board.channel.port)
    try:
        seconds = _LONG_JOB_FACTOR * board.timeout
        subprocess.run(command[:-1], input=b"", capture_output=True, timeout=seconds, check=True)
        return
    except subprocess.CalledProcessError as error:
        said = (error.stderr or error.stdout).decode(errors="replace").strip()
        failure = said.splitlines()[-1] if said else error.returncode
    except KeyboardInterrupt:
        board.notify(f"The install is not whole: {_AGAIN} to finish it.")
        raise
    except subprocess.TimeoutExpired:
        failure = "it stopped answering"
    finally:
        with suppress(DeviceError):
            board.channel.port = open_port(board.name)
    raise DeviceError(f"copying to {board.name} failed ({failure}): {_AGAIN}")


def _verify(board: Connection, wanted: dict[str, str]) -> None:
    found = _survey(board).files
    if damaged := [name for name in wanted if found.get(name) != wanted[name]]:
        raise DeviceError(f"{damaged[0]} arrived damaged on {board.name}: {_AGAIN}")


def _self_test(board: Connection, lib: str) -> tuple[str, int]:
    said = _run(board, "import qceptron_device.selfcheck as s; s.main()")
    kernel, checksum, free_bytes, path = said.strip().splitlines()[-1].split(maxsplit=3)
    if not path.startswith(lib):
        raise DeviceError(f"{board.name} imports another qceptron, {path}: remove that copy")
    if int(checksum) != selfcheck.run()[1]:
        raise DeviceError(
            f"the self-test on {board.name} gave a wrong result with the {kernel} kernel"
        )
    return kernel, int(free_bytes)
