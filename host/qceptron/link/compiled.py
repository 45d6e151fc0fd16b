"""The device `c`: a model's exported header, built by this computer's compiler."""

import os
import queue
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from qceptron.errors import DeviceError, InputError, refused_as
from qceptron.exporting import image
from qceptron.exporting.header import header_text, program_text
from qceptron.link.channel import NoAnswerError
from qceptron.link.connection import DEFAULT_TIMEOUT, Connection, Notify, check_timeout
from qceptron.link.device import Device, Result, connect
from qceptron.link.firmware import Firmware
from qceptron.link.ports import READ_SECONDS
from qceptron.link.processes import C_DEVICE, Simulator
from qceptron_core import Perceptron
from qceptron_device import protocol

_NAME = "model"
# A large model takes far longer to compile than to answer.
_BUILD_FACTOR = 30
_COMPILERS = ("cc", "gcc", "clang")


@contextmanager
def reach(
    name: str, timeout: float = DEFAULT_TIMEOUT, notify: Notify | None = None
) -> Iterator[Device]:
    """`name` is c, or any that `connect` takes."""
    with ExitStack() as stack:
        if name == C_DEVICE:
            yield CompiledModel(stack, timeout)
        else:
            yield stack.enter_context(connect(name, timeout, notify, takes_firmware=True))


class _Pipes:
    """A program's standard streams, as a port."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process, self._pieces = process, queue.SimpleQueue[bytes]()
        threading.Thread(target=self._listen, args=[process.stdout], daemon=True).start()

    def _listen(self, output: Any) -> None:
        with suppress(OSError, ValueError):
            while piece := output.read(4096):
                self._pieces.put(piece)
        self._pieces.put(b"")

    def write(self, data: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(data)

    def read(self, _: int) -> bytes:
        with suppress(queue.Empty):
            if piece := self._pieces.get(timeout=READ_SECONDS):
                return piece
            raise BrokenPipeError
        return b""


class CompiledModel(Firmware):
    """Each model that it is given is exported and built anew, and first runs its self-test."""

    is_fixed, recoveries, _rows_done = False, 0, 0

    def __init__(self, stack: ExitStack, timeout: float) -> None:
        check_timeout(timeout)
        self._compiler, self._timeout = _find_compiler(), timeout
        # The parts of the header that are wrong, and how.
        self.faults: dict[str, str] = {}
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self._running = stack.enter_context(ExitStack())

    def set_model(self, data: bytes, kernel: str | None = None) -> str:
        self._running.close()
        model = Perceptron.from_bytes(data)
        program = self._build(model)
        self._check_header(program, model)
        port: Any = _Pipes(self._start([program]))
        line = Connection(C_DEVICE, Simulator(port, Path(os.devnull)), self._timeout, print)
        Firmware.__init__(self, line)
        self._upload(b"", drop_model=True)  # it keeps the header's own numbers
        self._given = image.sections_of(model)
        self._expect(model, self._sections(protocol.GET_MODEL))
        return C_DEVICE

    def set_stored_model(self, kernel: str | None = None) -> tuple[bytes, str]:
        raise InputError("--device c stores no model: name a model file")

    def persist(self, job: Callable[[], Result]) -> Result:
        """A pipe loses nothing, so trying again would not help."""
        try:
            return job()
        except (NoAnswerError, subprocess.TimeoutExpired):
            raise DeviceError(
                f"the header's program gave no answer in {self._timeout:g} s: raise --timeout if "
                "it is only slow"
            ) from None
        except OSError:
            status = self._process.wait()
            raise DeviceError(f"the header's program stopped, with status {status}") from None

    def _build(self, model: Perceptron) -> Path:
        source, program = self._folder / "program.c", self._folder / "program.exe"
        # From the file itself, and not as the header was given them.
        units = np.frombuffer(model.units, "<f8").tolist() or [1, 0] * len(model.span("clips"))
        source.write_text(program_text(model, _NAME, stored_units=units))
        text = header_text(model, _NAME, bool(model.memory and model.profile), True)
        (self._folder / f"{_NAME}_under_test.h").write_text(text)
        flags = _words_of("CFLAGS", "-O2")
        command = [*self._compiler, "-std=c99", *flags, str(source), "-o", str(program)]
        patience = _BUILD_FACTOR * max(self._timeout, DEFAULT_TIMEOUT / 4)
        try:
            built = subprocess.run(
                command, capture_output=True, text=True, errors="replace", timeout=patience
            )
        except subprocess.TimeoutExpired:
            raise DeviceError(f"{command[0]} took over {patience:g} s: raise --timeout") from None
        if built.returncode:
            raise DeviceError(f"{command[0]} could not build the header:\n{built.stderr[-2000:]}")
        return program

    def _start(self, command: list[Any]) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, start_new_session=True)
        except OSError as error:
            raise DeviceError(
                f"what {self._compiler[0]} builds does not run here ({error.strerror}): "
                "for another chip, export with --agent and name its port"
            ) from error
        self._process = self._running.enter_context(process)
        self._running.callback(_stop, process)
        return process

    def _check_header(self, program: Path, model: Perceptron) -> None:
        said = self._start([program, "describe"]).communicate(timeout=self._timeout)[0]
        if self._process.returncode:
            raise BrokenPipeError
        failed, wrong_units, *names = map(int, said.split())
        # Those of the classes come again, from `name_of`.
        wanted = (*model.features, *model.targets, *model.classes)
        wanted += model.classes * (len(model.targets) == 1)
        ends = (name.encode().partition(b"\0")[0] + b"\0" for name in wanted)
        for is_wrong, stage, cause in (
            (failed, "self-test", "it does not return 0"),
            (wrong_units, "units", "the header's units or origins are not the model's"),
            (bytes(names) != b"".join(ends), "names", "the header's names are not the model's"),
        ):
            if is_wrong:
                self.faults[stage] = cause


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With whatever it has started, which would keep the pipe open."""
    with suppress(ProcessLookupError):
        if os.name == "posix" and process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()


def _words_of(variable: str, default: str) -> list[str]:
    with refused_as(DeviceError, f"cannot read {variable}: "):
        return shlex.split(os.environ.get(variable, default), posix=os.name != "nt")


def _find_compiler() -> list[str]:
    named = _words_of("CC", "")
    for command in [named] if named else [[name] for name in _COMPILERS]:
        if shutil.which(command[0]):
            return command
    lack = f"CC names {named[0]}, which is not a program" if named else "there is none on PATH"
    raise DeviceError(f"--device c needs a C compiler, and {lack}. Install gcc or clang, or set CC")
