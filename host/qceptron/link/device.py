"""The agent's commands as methods."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from qceptron.errors import DeviceError, InputError
from qceptron.link.channel import NoAnswerError, Reply, Request, SessionLostError, symbols_of
from qceptron.link.connection import DEFAULT_TIMEOUT, Connection, Identity, Notify, open_connection
from qceptron.link.processes import C_DEVICE
from qceptron_core import __version__
from qceptron_device import protocol, storage

if TYPE_CHECKING:
    from qceptron.array_types import Words
    from qceptron.link.packing import RowPacker

Result = TypeVar("Result")

_UNSAVED = (
    "The latest checkpoint on {} failed ({}), so its stored model lacks what it learned after the "
    "one before. Free some flash or RAM there."
)
_MOST_FRUITLESS_RECOVERIES = 8
# Building a model or writing flash takes far longer than a step.
_SLOW_COMMAND_FACTOR = 4
# A check of the wrapping calls builds six models, which takes minutes under an emulator.
_CHECK_FACTOR = 30


class NoMemoryError(DeviceError):
    """The device had too little RAM for a request."""


class RefusedError(DeviceError):
    """The agent would not do what was asked."""


class Device:
    """Methods raise SessionLostError if the agent goes; call them through `persist`."""

    # Whether its model's shape and scaling are built in.
    is_fixed = False

    def __init__(self, connection: Connection, identity: Identity | None = None) -> None:
        self.connection = connection
        self.identity = identity or connection.attach()
        self.recoveries = 0
        self._rows_done = 0

    @property
    def name(self) -> str:
        return self.connection.name

    @property
    def resent(self) -> int:
        return self.connection.channel.resent

    def abandon_stream(self) -> None:
        """Its frames are still in flight."""
        self.connection.attach()

    def persist(self, job: Callable[[], Result]) -> Result:
        """Run a job, and run it again on a fresh agent for as long as that gets somewhere."""
        connection, fruitless, rows_done = self.connection, 0, self._rows_done
        crashes: list[str] = []
        while True:
            try:
                result = job()
            except SessionLostError as error:
                cause, is_silent = str(error), isinstance(error, NoAnswerError)
            except OSError as error:
                connection.lose_port(error)
                cause, is_silent = "the port failed", False
            else:
                connection.report_tracebacks()
                return result
            if self._rows_done > rows_done:
                fruitless, rows_done, crashes = 0, self._rows_done, []
            crashes += connection.report_tracebacks()[-1:]
            fruitless += 1
            if len(crashes) > 1:
                raise DeviceError(f"the agent on {connection.name} keeps failing:\n{crashes[-1]}")
            if fruitless > (2 if is_silent else _MOST_FRUITLESS_RECOVERIES):
                raise DeviceError(
                    f"gave up on {connection.name} after {fruitless} tries ({cause}): check its "
                    "cable and power, or raise --timeout if it is only slow"
                )
            self.recoveries += 1
            connection.attach()

    def set_model(self, data: bytes, kernel: str | None = None) -> str:
        """Load a model into RAM, leaving the stored one alone. Returns the kernel's name."""
        self._upload(data, drop_model=True)
        return self._ask(protocol.SET_MODEL, (kernel or "").encode()).text()

    def set_stored_model(self, kernel: str | None = None) -> tuple[bytes, str]:
        """Load the model that is stored on the board. Returns it, and the kernel's name."""
        data = self.stored_model()
        return data, self._ask(protocol.SET_MODEL, (kernel or "").encode()).text()

    def set_columns(self, packer: "RowPacker") -> None:
        self._upload(packer.columns, drop_model=False)
        self._ask(protocol.SET_COLUMNS)

    def stream(self, kind: int, packer: "RowPacker", rows: "Words") -> Iterator[tuple[int, int]]:
        """For each row, the device's answer folded into a number, and its checksum."""
        for reply in self._exchange(packer.requests(kind, rows), self.connection.timeout / 2):
            numbers = reply.numbers()
            self._rows_done += len(numbers) // 2
            yield from zip(numbers[::2], numbers[1::2], strict=True)

    def model_bytes(self) -> bytes:
        return self._download(protocol.GET_MODEL)

    def words(self) -> bytes:
        return self._download(protocol.GET_WORDS)

    def features(self) -> bytes:
        return self._download(protocol.GET_FEATURES)

    def stored_model(self) -> bytes:
        paths = self.connection.console.learner_paths
        if paths and storage.PATH not in paths:
            raise DeviceError(
                f"the program on {self.connection.name} learns into {paths[0]}, not {storage.PATH}."
                f" That file is saved now: fetch it with `mpremote cp :{paths[0]} .`"
            )
        data = self._download(protocol.GET_STORED)
        if not data:
            raise DeviceError(
                f"{self.connection.name} has no stored model: put one there with "
                "`qceptron flash --model FILE`"
            )
        return data

    def save_failure(self) -> str | None:
        """A sentence, if the board's latest checkpoint failed."""
        if self.identity.version != __version__:
            return None
        size = self._ask(protocol.GET_STORED, symbols_of(1)).numbers()[0]
        cause = self._read_blob(size).decode(errors="replace")
        return _UNSAVED.format(self.name, ascii(cause)[1:-1]) if cause else None

    def store(self, data: bytes) -> str | None:
        """Store a model. Returns the name of the copy kept of the one before it."""
        self._upload(data, drop_model=True)
        return self._ask(protocol.STORE).text() or None

    def measure(self, job: int, repeats: int) -> int:
        """One of `bench.JOBS`, on the model that is loaded."""
        return self._ask(protocol.BENCH, symbols_of(job, repeats)).numbers()[0]

    def self_tests(self) -> dict[str, bool]:
        """Whether each native module loads there and gives its known answer."""
        verdicts = self._download(protocol.SELF_TESTS).decode().split()
        return {verdict[1:]: verdict[0] == "+" for verdict in verdicts}

    def check_wrapper(self, call: int, kernel: str | None) -> tuple[int, str]:
        """The step at which one of `wrapper_checks.CALLS` fails and how, or 0 if it passes."""
        request = protocol.CHECK_WRAPPER, symbols_of(call) + (kernel or "").encode()
        [reply] = self._exchange([request], self.connection.timeout * _CHECK_FACTOR)
        return reply.numbers()[0], reply.text(4)

    def _upload(self, data: bytes, drop_model: bool) -> None:
        self._ask(protocol.BEGIN, symbols_of(len(data), drop_model))
        list(self._exchange(writes_of(data)))

    def _download(self, kind: int) -> bytes:
        return self._read_blob(self._ask(kind).numbers()[0])

    def raised(self, size: int) -> str:
        """The exception that a row's reply has reported, with this size."""
        return self._read_blob(size).decode(errors="replace")

    def _read_blob(self, size: int) -> bytes:
        starts = range(0, size, protocol.BYTES_PER_FRAME)
        replies = self._exchange((protocol.READ, symbols_of(start)) for start in starts)
        return b"".join(n.to_bytes(3, "little") for reply in replies for n in reply.numbers())[
            :size
        ]

    def _ask(self, kind: int, symbols: bytes = b"") -> Reply:
        patience = self.connection.timeout * _SLOW_COMMAND_FACTOR
        [reply] = self._exchange([(kind, symbols)], patience)
        return reply

    def _exchange(self, requests: Iterable[Request], patience: float = 0) -> Iterator[Reply]:
        name = self.connection.name
        for reply in self.connection.channel.exchange(
            requests, patience or self.connection.timeout
        ):
            if reply.kind == protocol.NO_MEMORY:
                raise NoMemoryError(
                    f"the model is too big for the free RAM of {name}: use fewer inputs, "
                    "classes or hidden neurons; a stored model's --rehearsal rows count too"
                )
            if reply.kind != protocol.DONE:
                raise RefusedError(f"{name} refused: {reply.text() or 'it has no such call'}")
            yield reply


def writes_of(data: bytes) -> Iterator[Request]:
    """The requests that fill a blob, three bytes to a number."""
    for start in range(0, len(data), protocol.BYTES_PER_FRAME):
        part = data[start : start + protocol.BYTES_PER_FRAME]
        numbers = (int.from_bytes(part[at : at + 3], "little") for at in range(0, len(part), 3))
        yield protocol.WRITE, symbols_of(*numbers)


@contextmanager
def connect(
    name: str,
    timeout: float = DEFAULT_TIMEOUT,
    notify: Notify | None = None,
    any_release: bool = False,
    takes_firmware: bool = False,
) -> Iterator[Device]:
    """`name` is sim, micropython, auto, a port or a pyserial URL.

    Every release can be asked for its stored model, which is all that `any_release` is for.
    """
    with open_connection(name, timeout, notify or (lambda _: None)) as connection:
        connection.any_release = any_release
        identity = connection.attach()
        if identity.runtime != C_DEVICE:
            yield Device(connection, identity)
            return
        from qceptron.link.firmware import Firmware  # slow to import

        firmware = Firmware(connection, identity)
        try:
            if not takes_firmware:
                raise InputError(f"{name} runs C, which goes with compare, predict and pull")
            yield firmware
        finally:
            firmware.finish()
