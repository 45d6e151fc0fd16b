"""Gets an agent running on a device, and gets it back after a reset or a stray Ctrl-C."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import serial

from qceptron.board import discovery
from qceptron.errors import DeviceError, InputError
from qceptron.link.channel import Channel, Reply, SessionLostError
from qceptron.link.console import Console, silence_message, tracebacks_in
from qceptron.link.ports import close_port, open_port
from qceptron.link.processes import SIMULATORS, Simulator, start_simulator
from qceptron.link.repl import RawRepl, ReplSilentError
from qceptron_core import __version__
from qceptron_device import protocol

DEFAULT_TIMEOUT = 8.0
Notify = Callable[[str], None]

_START_AGENT = "import qceptron_device.agent as a; a.main(True)"
# Importing the agent is slow on a slow board, but by then it has shown that it is there.
_START_FACTOR = 3
_FIRST_GREETING_SECONDS = 0.35


@dataclass(frozen=True)
class Identity:
    version: str
    runtime: str
    release: str
    platform: str


class Connection:
    def __init__(
        self, name: str, simulator: Simulator | None, timeout: float, notify: Notify
    ) -> None:
        self.name, self.timeout, self._notify = name, timeout, notify
        self.simulator = simulator
        self.console = Console(timeout)
        self.channel = Channel(simulator.port if simulator else open_port(name))
        self._serial_number = None if simulator else discovery.serial_number_of(name)
        self._at_repl = self._port_lost = self._greeted = False

    def attach(self) -> Identity:
        """Greet an agent, starting one if need be."""
        deadline = time.monotonic() + self.timeout
        crashes: list[str] = []
        while time.monotonic() < deadline:
            try:
                greeting = self._greet_or_start(crashes)
            except ReplSilentError:
                continue
            except OSError as error:
                self.lose_port(error)
                continue
            if greeting:
                return self._identify(greeting)
            # Said twice, it is not the line's noise.
            if len(crashes) > 1 and crashes[-1] == crashes[-2]:
                raise DeviceError(_diagnosis(self.name, crashes[-1]))
            if len(crashes) == 1:
                deadline = max(deadline, time.monotonic() + 1)
        if self._port_lost:
            raise DeviceError(f"lost {self.name}: its cable was pulled, or the board lost power")
        if self._greeted:
            raise DeviceError(f"{self.name} stopped answering: check its cable and its power")
        raise DeviceError(silence_message(self.name))

    def take_console(self) -> RawRepl:
        """Stop whatever runs, an earlier run's agent included, and get a raw REPL."""
        return self.console.take_patiently(self.channel.port, self.name)

    def lose_port(self, error: OSError) -> None:
        if self.simulator:
            said = self.simulator.last_words() or self.channel.noise.decode(errors="replace")
            raise DeviceError(f"--device {self.name} stopped: {said.strip() or error}") from error
        # A write that times out means a board that is not reading, not a port that has gone.
        self._port_lost = not isinstance(error, serial.SerialTimeoutException)

    def report_tracebacks(self) -> list[str]:
        found = tracebacks_in(self.channel.noise)
        for traceback in found:
            self._notify(f"{self.name} printed:\n{traceback}")
        self.channel.noise = self.channel.noise[-8:]  # enough to show a prompt
        return found

    def detach(self) -> None:
        """Leave the board usable. Best effort, since the cable may be gone."""
        if self.simulator:
            return
        with suppress(OSError):
            if not self._port_lost and (self._at_repl or not self._greeted):
                self._stop_agent()
                self.console.give_back(self.channel.port)
        close_port(self.channel.port)

    def _stop_agent(self) -> None:
        """Ctrl-C would do, but it prints a traceback, and the unix port may not see it."""
        if self._at_repl and self.channel.greet(1.0):
            with suppress(SessionLostError):
                list(self.channel.exchange([(protocol.QUIT, b"")], 1.0))

    def _greet_or_start(self, crashes: list[str]) -> Reply | None:
        channel = self.channel
        if self._port_lost and not self._reopen():
            return None
        if self.simulator:
            return channel.greet(self.timeout)
        greeting = None if channel.at_prompt() else channel.greet(_FIRST_GREETING_SECONDS)
        if greeting:
            return greeting
        channel.noise = b""
        self.console.take(channel.port).start(_START_AGENT, self.timeout)
        greeting = channel.greet(_START_FACTOR * self.timeout)
        crashes += [] if greeting else tracebacks_in(channel.noise)[-1:]
        return greeting

    def _reopen(self) -> bool:
        """A board with its own USB leaves the bus when it resets, and may come back renamed."""
        close_port(self.channel.port)
        time.sleep(0.2)
        try:
            self.channel.port = open_port(discovery.port_with(self._serial_number) or self.name)
        except DeviceError:
            return False
        self._port_lost = False
        return True

    def _identify(self, greeting: Reply) -> Identity:
        flags = greeting.numbers()[1]
        self._at_repl, self._greeted = bool(flags & 1), True
        if self._at_repl:
            self.console.inherit()
        identity = Identity(*[*greeting.text(8).split(), "?", "?", "?", "?"][:4])
        if flags >> 1 != protocol.PROTOCOL or identity.version != __version__:
            raise DeviceError(
                f"{self.name} has qceptron {identity.version}, but this is {__version__}: "
                f"run `qceptron flash --device {self.name}`"
            )
        return identity


def _diagnosis(name: str, traceback: str) -> str:
    cure = f"run `qceptron flash --device {name}`"
    last_line = traceback.splitlines()[-1]
    if last_line.startswith("ImportError"):
        return f"qceptron is not installed on {name}, or not all of it ({last_line}): {cure}"
    if "incompatible .mpy" in last_line:
        return f"qceptron on {name} was compiled for another MicroPython version: {cure}"
    if last_line.startswith("MemoryError"):
        return f"{name} has too little free RAM for the agent: see whether boot.py takes much"
    return f"the agent did not start on {name}: {cure}\n{traceback}"


def resolve_port(name: str) -> str:
    return discovery.only_board() if name == "auto" else name


@contextmanager
def open_connection(name: str, timeout: float, notify: Notify) -> Iterator[Connection]:
    if not 0 < timeout < 1e6:
        raise InputError("--timeout is a number of seconds above 0")
    with ExitStack() as stack:
        simulator = stack.enter_context(start_simulator(name)) if name in SIMULATORS else None
        connection = Connection(resolve_port(name), simulator, timeout, notify)
        stack.callback(connection.detach)
        yield connection
