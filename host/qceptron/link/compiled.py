"""The device `c`: a model's exported header, built by this computer's compiler."""

import os
import platform
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from qceptron.array_types import Words
from qceptron.errors import DeviceError, InputError, refused_as
from qceptron.exporting.header import agent_text, header_text
from qceptron.link.connection import DEFAULT_TIMEOUT, Identity, Notify
from qceptron.link.device import connect
from qceptron.link.packing import RowPacker
from qceptron.link.processes import C_DEVICE
from qceptron.link.stepper import Result, Stepper
from qceptron_core import Perceptron, __version__
from qceptron_device import protocol
from qceptron_device.commands import fold

_NAME = "model"
# A large model takes far longer to compile than to answer.
_BUILD_FACTOR = 30
_COMPILERS = ("cc", "gcc", "clang")
# A row of raw readings has two words, and then up to 32 or a single reading.
_MOST_PUSHED = 2 + 32
# The replies to this many rows fit any pipe, so neither side can block the other.
_ROWS_AT_ONCE, _PIPE_WORDS = 128, 256


@contextmanager
def reach(
    name: str, timeout: float = DEFAULT_TIMEOUT, notify: Notify | None = None
) -> Iterator[Stepper]:
    """`name` is c, or any that `connect` takes."""
    with ExitStack() as stack:
        if name == C_DEVICE:
            yield CompiledModel(stack, timeout)
        else:
            yield stack.enter_context(connect(name, timeout, notify))


class CompiledModel:
    """Each model that it is given is exported and built anew, and first runs its self-test."""

    name, recoveries, resent, _is_late = C_DEVICE, 0, 0, False

    def __init__(self, stack: ExitStack, timeout: float) -> None:
        self._compiler, self._timeout = _find_compiler(), timeout
        # The parts of the header that are wrong, and how.
        self.faults: dict[str, str] = {}
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self._running = stack.enter_context(ExitStack())
        self.identity = Identity(__version__, "c", Path(self._compiler[0]).name, platform.machine())

    def set_model(self, data: bytes, kernel: str | None = None) -> str:
        self._running.close()
        model = self._model = Perceptron.from_bytes(data)
        self._unchanging_hash = model.checksum() ^ fold(model.span("checked"))
        agent, program = self._folder / "agent.c", self._folder / "agent.exe"
        # From the file itself, and not as the header was given them.
        units = np.frombuffer(model.units, "<f8").tolist() or [1, 0] * len(model.span("clips"))
        more = {"protocol": protocol, "most_pushed": _MOST_PUSHED, "stored_units": units}
        agent.write_text(agent_text(model, _NAME, **more))
        (self._folder / f"{_NAME}_under_test.h").write_text(header_text(model, _NAME))
        flags = _words_of("CFLAGS", "-O2")
        command = [*self._compiler, "-std=c99", *flags, str(agent), "-o", str(program)]
        patience = _BUILD_FACTOR * max(self._timeout, DEFAULT_TIMEOUT / 4)
        try:
            built = subprocess.run(
                command, capture_output=True, text=True, errors="replace", timeout=patience
            )
        except subprocess.TimeoutExpired:
            raise DeviceError(f"{command[0]} took over {patience:g} s: raise --timeout") from None
        if built.returncode:
            raise DeviceError(
                f"{self._compiler[0]} could not build the header:\n{built.stderr[-2000:]}"
            )
        try:
            self._process = subprocess.Popen(
                [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except OSError as error:
            raise DeviceError(
                f"what {self._compiler[0]} builds does not run here ({error.strerror}): "
                "on another chip, call the header's self-test"
            ) from error
        self._running.enter_context(suppress(OSError))  # closing the pipe of a program that died
        self._running.enter_context(self._process)
        self._running.callback(self._process.kill)
        self._check_header(model)
        return C_DEVICE

    def _check_header(self, model: Perceptron) -> None:
        failed, wrong_units, *names = self._ask(protocol.SELF_TESTS)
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

    def stream(self, kind: int, packer: RowPacker, rows: Words) -> Iterator[tuple[int, int]]:
        count = max(1, min(_ROWS_AT_ONCE, _PIPE_WORDS // (1 + len(self._model.targets))))
        for start in range(0, len(rows), count):
            for *answers, checksum in self._exchange(kind, rows[start : start + count].tolist()):
                if kind == protocol.PUSH:
                    yield answers[0], checksum
                else:
                    answer = answers if len(answers) > 1 else answers[0]
                    yield fold(answer), checksum ^ self._unchanging_hash

    def words(self) -> bytes:
        """Only those that the checksum covers, as C keeps no others."""
        return array("i", self._ask(protocol.GET_WORDS)).tobytes()

    def model_bytes(self) -> bytes:
        state = self._model.state
        state[:] = array("i", self._ask(protocol.GET_WORDS)[: len(state)])
        return self._model.to_bytes()

    def features(self) -> bytes:
        return array("i", self._ask(protocol.GET_FEATURES)).tobytes()

    def persist(self, job: Callable[[], Result]) -> Result:
        return job()

    def abandon_stream(self) -> None:
        """Every reply has been read already."""

    def set_columns(self, packer: RowPacker) -> None:
        """Rows travel as text, so they need no packing."""

    def set_stored_model(self) -> tuple[bytes, str]:
        raise InputError("--device c stores no model: name a model file")

    def raised(self, size: int) -> str:
        raise DeviceError("the header gave a checksum of more than 24 bits")

    def _stop(self) -> None:
        """With whatever it has started, which would keep the pipe open."""
        self._is_late = True
        with suppress(ProcessLookupError):
            if os.name == "posix":
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()

    def _ask(self, kind: int) -> list[int]:
        return self._exchange(kind, [[]])[0]

    def _exchange(self, kind: int, rows: Sequence[Sequence[int]]) -> list[list[int]]:
        assert self._process.stdin and self._process.stdout
        text = "".join(f"{kind} {len(row)} {' '.join(map(str, row))}\n" for row in rows)
        watchdog = threading.Timer(self._timeout, self._stop)
        watchdog.start()
        try:
            self._process.stdin.write(text.encode())
            self._process.stdin.flush()
            lines = [self._process.stdout.readline() for _ in rows]
        except OSError:
            lines = [b""]
        finally:
            watchdog.cancel()
        if not lines[-1].endswith(b"\n"):
            if self._is_late:
                raise DeviceError(
                    f"the header's program gave no answer in {self._timeout:g} s: raise --timeout "
                    "if it is only slow"
                )
            raise DeviceError(f"the header's program stopped, with status {self._process.wait()}")
        return [list(map(int, line.split())) for line in lines]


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
