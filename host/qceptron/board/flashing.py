"""`flash`: installs the core and the agent on a board, and checks that they work there.

The new files are written beside the old install, checked and tested there, and only then moved into
place. Every attempt starts from what the board holds, so one that is cut short is simply resumed.
"""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from qceptron.board import transfer
from qceptron.board.drive import ThroughDrive, find_drive
from qceptron.board.transfer import STAGING, Survey, ThroughRepl, is_digest_of
from qceptron.errors import DeviceError, InputError
from qceptron.link.connection import DEFAULT_TIMEOUT, Connection, Notify, open_connection
from qceptron.link.processes import SIMULATORS
from qceptron.link.repl import ReplSilentError, ScriptError, passed_the_guard
from qceptron.model.files import load_model
from qceptron.output_files import PathLike
from qceptron.translate.bundle import Target, can_compile, files_for
from qceptron_core import Perceptron
from qceptron_device import selfcheck

_RUNTIMES = {"micropython": "MicroPython", "circuitpython": "CircuitPython"}
_OLDEST = {"MicroPython": (1, 20), "CircuitPython": (9, 0)}
# Removed first and moved last, so that half an install cannot pass for a whole one.
_KEYSTONE = "qceptron_device/agent"
_MOST_FRUITLESS_ATTEMPTS = 6
# For the self-test, as docs/performance.md has it.
_NEEDED_KB = 58
# For the folders: littlefs gives each two blocks, and there are six with those that are staged.
_SPARE_BLOCKS = 14


@dataclass(frozen=True)
class Installation:
    """What `flash` returns.

    Attributes:
        port, platform: the board.
        runtime, micropython: "MicroPython" or "CircuitPython", and its release.
        folder, compiled: where the files are, and whether they are .mpy files.
        written, removed: how many files changed.
        kernel, free_bytes: the kernel that passed the self-test, and the RAM that was then free.
        model_stored: whether a model was stored.
        previous_model: the name on the board of the copy of its old model, or None.
    """

    port: str
    platform: str
    runtime: str
    micropython: str
    folder: str
    compiled: bool
    written: int
    removed: int
    kernel: str
    free_bytes: int
    model_stored: bool
    previous_model: str | None


def flash(
    device: str = "auto",
    *,
    model: Perceptron | PathLike | None = None,
    source: bool = False,
    drive: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    notify: Notify | None = None,
) -> Installation:
    """Install qceptron on a board, and test it there. A failure leaves the old install in place.

    Args:
        device: "auto", a serial port or a pyserial URL.
        model: a Perceptron or a model file to store too. The board keeps a copy of its old one.
        source: install .py files in place of compiled ones.
        drive: where a CircuitPython board's drive is mounted, if it is not found.
        timeout, notify: as for `compare`.

    Returns:
        An Installation.

    Raises:
        InputError: the model cannot be read, or the device is a simulator.
        DeviceError: the board does not answer, has too little room, or fails the self-test.
    """
    if device in SIMULATORS:
        raise InputError(f"--device {device} needs no install: name a board's port")
    model_bytes = None if model is None else load_model(model).to_bytes()
    with open_connection(device, timeout, notify or (lambda _: None)) as board:
        job = _Install(board, source or not can_compile(), model_bytes, drive)
        survey, kernel, free_bytes = job.persist()
        previous = None if model_bytes is None else job.writer.store(model_bytes)
    return Installation(
        port=board.name,
        platform=survey.platform,
        runtime=_runtime_of(survey),
        micropython=".".join(map(str, survey.release)),
        folder=survey.lib,
        compiled=any(name.endswith(".mpy") for name in job.files),
        written=len(job.written),
        removed=len(job.removed),
        kernel=kernel,
        free_bytes=free_bytes,
        model_stored=model_bytes is not None,
        previous_model=previous,
    )


def _runtime_of(survey: Survey) -> str:
    return _RUNTIMES.get(survey.runtime, survey.runtime)


class _Install:
    writer: ThroughRepl | ThroughDrive

    def __init__(
        self, board: Connection, as_source: bool, model: bytes | None, drive: PathLike | None
    ) -> None:
        self._board, self._as_source, self._model = board, as_source, model
        self._drive = None if drive is None else Path(drive)
        self.files: dict[str, bytes] = {}
        self.written: set[str] = set()
        self.removed: set[str] = set()
        self._has_checked_room = False
        self._fewest_missing, self._fruitless, self._trouble = math.inf, 0, ""

    def persist(self) -> tuple[Survey, str, int]:
        """The last survey, the kernel, and the free RAM."""
        board = self._board
        while self._fruitless < _MOST_FRUITLESS_ATTEMPTS:
            self._fruitless += 1
            try:
                if result := self._attempt(transfer.survey(board)):
                    return result
            except ScriptError as error:
                last_line = str(error).splitlines()[-1]
                if last_line.startswith("ImportError") and passed_the_guard(str(error)):
                    raise DeviceError(
                        f"the firmware of {board.name} is cut down too far for qceptron "
                        f"({last_line}). On so small a board, use the C from `qceptron export`"
                    ) from error
                self._trouble = f"it raised {last_line}"
            except ReplSilentError:
                self._trouble = "it stopped answering, or was reset"
            except OSError as error:
                board.lose_port(error)
                self._trouble = "its port failed"
        raise DeviceError(
            f"could not install on {board.name}: {self._trouble}. Check its cable and its power, "
            "and run `qceptron flash` again"
        )

    def _attempt(self, survey: Survey) -> tuple[Survey, str, int] | None:
        """Take the next step. The result, if there is none left."""
        board = self._board
        self.files = self.files or self._bundle_for(survey)
        wanted, writer = self.files, self._writer_for(survey)
        self.writer = writer
        changed = {n for n in wanted if not is_digest_of(wanted[n], survey.installed.get(n))}
        stale = {name for name in survey.installed if name.endswith((".py", ".mpy"))} - {*wanted}
        if survey.staged.keys() - wanted.keys() or (survey.staged and not changed | stale):
            writer.discard_staged()
            return None
        missing = [n for n in wanted if not is_digest_of(wanted[n], survey.staged.get(n))]
        if not self._has_checked_room:
            self._check_room(survey, missing if changed | stale else [])
            self._has_checked_room = True
        if not changed | stale:
            return survey, *self._self_test(survey.lib)
        if len(missing) < self._fewest_missing:
            if math.isinf(self._fewest_missing):
                board.notify(f"Writing {len(changed)} files to {survey.lib} on {board.name}.")
            self._fewest_missing, self._fruitless = len(missing), 0
        if missing:
            self._trouble = f"{missing[0]} keeps arriving damaged"
            sent = {name: self.files[name] if name in changed else None for name in missing}
            try:
                writer.stage(sent)
            except ScriptError as error:
                if not re.search(r"ENOSPC|(OSError:|Errno) 28", str(error)):
                    raise
                self._refuse_for_room(survey, "ran out of room")
            return None
        try:
            self._self_test(f"{survey.lib}/{STAGING}")
        except DeviceError:
            with suppress(ScriptError, ReplSilentError, OSError):
                writer.discard_staged()
            raise
        # A main.py that found no install, or half of one, has died.
        board.console.run_main_after = True
        self.written, self.removed = self.written | changed, self.removed | stale
        keystone = next(name for name in wanted if name.startswith(_KEYSTONE))
        first = sorted(stale | {keystone}, key=lambda name: not name.startswith(_KEYSTONE))
        writer.commit(first, sorted(wanted, key=lambda name: name == keystone))
        return None

    def _writer_for(self, survey: Survey) -> ThroughRepl | ThroughDrive:
        board = self._board
        if survey.uid:
            return ThroughDrive(board, find_drive(board.name, survey, self._drive), survey.lib)
        return ThroughRepl(board, survey.lib)

    def _bundle_for(self, survey: Survey) -> dict[str, bytes]:
        name, runtime = self._board.name, _runtime_of(survey)
        if survey.release < _OLDEST.get(runtime, ()):
            release, oldest = (".".join(map(str, r)) for r in (survey.release, _OLDEST[runtime]))
            raise DeviceError(f"{name} has {runtime} {release}: install {oldest} or later")
        if not survey.lib:
            raise DeviceError(
                f"{name} has no `lib` folder on its path that can be written to: see whether "
                "boot.py mounts its filesystem read-only, or changes sys.path"
            )
        architecture = survey.target.architecture
        target = Target(architecture=architecture) if self._as_source else survey.target
        return files_for(target)

    def _check_room(self, survey: Survey, names: list[str]) -> None:
        # A model is stored twice, and the one that it replaces is kept.
        sizes = [len(self.files[name]) for name in names] + [len(self._model or b"")] * 3
        room = self.writer.room(survey)
        if not room or not any(sizes):
            return
        block, free = room
        spare = _SPARE_BLOCKS if names and not survey.staged else 0
        needed = block * (sum(math.ceil(size / block) for size in sizes) + spare)
        if needed > free:
            self._refuse_for_room(survey, f"has {free // 1024} KB free, and needs {needed // 1024}")

    def _refuse_for_room(self, survey: Survey, fault: str) -> NoReturn:
        self.writer.discard_staged()
        means = "from its drive" if survey.uid else "with `mpremote rm`"
        raise DeviceError(
            f"{self._board.name} {fault}, so nothing was installed. Delete files {means}, "
            "or freeze the two packages into its firmware"
        )

    def _self_test(self, folder: str) -> tuple[str, int]:
        name = self._board.name
        code = f"import sys\nsys.path.insert(0,{folder!r})\n" * folder.endswith(STAGING)
        code += "print('<<')\nimport qceptron_device.agent as a\na.self_test()"
        try:
            facts = list(transfer.told(transfer.run(self._board, code)))
        except ScriptError as error:
            if "qceptron" not in str(error) or "KeyboardInterrupt" in str(error):
                raise  # the line's doing
            if "MemoryError" in str(error):
                raise DeviceError(
                    f"{name} has too little RAM: qceptron needs about {_NEEDED_KB} KB of free heap"
                ) from error
            said = "\n".join(str(error).splitlines())
            raise DeviceError(f"the self-test failed on {name}:\n{said}") from error
        match facts:
            case [[str(kernel), int(checksum), int(free_bytes), str(path)]]:
                # Some ports do not say where a module came from.
                if path and not path.startswith(folder):
                    raise DeviceError(f"{name} imports another qceptron, {path}: remove that copy")
                if checksum != selfcheck.run()[1]:
                    raise DeviceError(f"the self-test on {name} is wrong with the {kernel} kernel")
                return kernel, free_bytes
        raise ReplSilentError
