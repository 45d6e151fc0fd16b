"""Gets an agent running on a device, and gets it back after a reset or a stray Ctrl-C."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import serial

from qceptron.errors import DeviceError, InputError
from qceptron.link import discovery
from qceptron.link.channel import Channel, Reply, SessionLostError
from qceptron.link.console import Console, tracebacks_in
from qceptron.link.ports import close_port, open_port
from qceptron.link.processes import C_DEVICE, SIMULATORS, Simulator, start_simulator
from qceptron.link.repl import RawRepl, ReplSilentError, guarded, passed_the_guard
from qceptron.translate.bundle import traced
from qceptron_core import __version__
from qceptron_device import protocol

DEFAULT_TIMEOUT = 8.0
Notify = Callable[[str], None]

_START_AGENT = "import qceptron_device.agent as a; a.main(True)"
# Importing the agent is slow on a slow board, but by then it has shown that it is there.
_START_FACTOR = 3
_MOST_VISITS = 20
_FIRST_GREETING_SECONDS = 0.35


@dataclass(frozen=True)
class Identity:
    """What a device runs.

    Attributes:
        version: its release of qceptron.
        runtime, release: such as "micropython" and "1.28.0".
        platform: such as "rp2".
    """

    version: str
    runtime: str
    release: str
    platform: str


class Connection:
    def __init__(
        self, name: str, simulator: Simulator | None, timeout: float, notify: Notify
    ) -> None:
        self.name, self.timeout, self.notify = name, timeout, notify
        self.simulator, self.any_release = simulator, False
        self.console = Console(timeout, notify)
        self.channel = Channel(simulator.port if simulator else open_port(name))
        self._serial_number = None if simulator else discovery.serial_number_of(name)
        self._at_repl = self._port_lost = self._greeted = False
        self._is_untouched = True

    def attach(self) -> Identity:
        """Greet an agent, starting one if need be."""
        crashes: list[str] = []
        for _ in self._attempts():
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
        raise self._silence()

    def take_console(self) -> RawRepl:
        """Stop whatever runs, an earlier run's agent included, and get a raw REPL."""
        for _ in self._attempts():
            try:
                if self._port_lost and not self._reopen():
                    continue
                greeting, heard = self._look_for_agent() if self._is_untouched else (None, None)
                if greeting:
                    self._note_agent(greeting)
                    self._stop_agent()
                return self.console.take(self.channel.port, heard)
            except ReplSilentError:
                continue
            except OSError as error:
                self.lose_port(error)
        if self._greeted and not self._at_repl:
            raise DeviceError(f"{self.name} runs an agent with no REPL, as C and `qceptron sim` do")
        raise self._silence()

    def _attempts(self) -> Iterator[None]:
        """Until the timeout. A REPL that answers is only on a noisy line, and earns more time."""
        deadline, visits = time.monotonic() + self.timeout, self.console.visits
        last_visit = visits + _MOST_VISITS
        while time.monotonic() < deadline and visits < last_visit:
            yield
            if self.console.visits > visits:
                deadline = max(deadline, time.monotonic() + self.timeout / 2)
                visits = self.console.visits

    def _silence(self) -> DeviceError:
        if self._port_lost:
            return DeviceError(f"lost {self.name}: its cable was pulled, or the board lost power")
        if self._greeted:
            return DeviceError(f"{self.name} stopped answering: check its cable and its power")
        return DeviceError(
            f"{self.name} does not answer: check that it is a MicroPython or CircuitPython board, "
            "that the cable carries data, and that its main.py lets Ctrl-C through and has no "
            "watchdog of under 2 s. If its boot.py is slow, raise --timeout. Its reset button may "
            "help, but loses what it has learned since its last checkpoint. Firmware in C must "
            "call its header's agent often, at 115200 baud"
        )

    def lose_port(self, error: OSError) -> None:
        if self.simulator:
            said = self.simulator.last_words() or self.channel.noise.decode(errors="replace")
            raise DeviceError(
                f"--device {self.name} stopped: {traced(said.strip()) or error}"
            ) from error
        # A write that times out means a board that is not reading, not a port that has gone.
        self._port_lost = not isinstance(error, serial.SerialTimeoutException)

    def report_tracebacks(self) -> list[str]:
        found = tracebacks_in(self.channel.noise)
        for traceback in found:
            self.notify(f"{self.name} printed:\n{traceback}")
        self.channel.noise = self.channel.noise[-8:]  # enough to show a prompt
        return found

    def detach(self) -> None:
        """Leave the board usable. Best effort, since the cable may be gone."""
        if self.simulator:
            return
        given_back = self._greeted and not self._at_repl and not self.console.visits
        with suppress(OSError):
            if not self._port_lost and not given_back:
                self._stop_agent()
                given_back = self.console.give_back(self.channel.port)
        if self.console.run_main_after and not given_back:
            self.notify(f"Could not start main.py on {self.name} again: reset the board.")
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
        greeting, heard = self._look_for_agent()
        if greeting:
            return greeting
        channel.noise = b""
        self.console.take(channel.port, heard).start(guarded(_START_AGENT), self.timeout / 4)
        greeting = channel.greet(_START_FACTOR * self.timeout, prod=b"\x01")
        crashes += [*filter(passed_the_guard, tracebacks_in(channel.noise))][-1:]
        return greeting

    def _look_for_agent(self) -> tuple[Reply | None, bytes | None]:
        """Its greeting; or else, if Ctrl-C has been sent, what the board has said since."""
        channel, is_first, self._is_untouched = self.channel, self._is_untouched, False
        if is_first:
            # Before any frame, which a program that reads its input would choke on.
            RawRepl(channel.port).interrupt()
        greeting = None if channel.at_prompt() else channel.greet(_FIRST_GREETING_SECONDS)
        return greeting, channel.noise if is_first and not greeting else None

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

    def _note_agent(self, greeting: Reply) -> None:
        self._at_repl, self._greeted = bool(greeting.numbers()[1] & 1), True
        if self._at_repl:
            self.console.inherit()

    def _identify(self, greeting: Reply) -> Identity:
        self._note_agent(greeting)
        identity = Identity(*[*greeting.text(8).split(), "?", "?", "?", "?"][:4])
        release = greeting.numbers()[1] >> 1, identity.version
        if release != (protocol.PROTOCOL, __version__) and not self.any_release:
            cure = f"run `qceptron flash --device {self.name}`"
            if identity.runtime == C_DEVICE:
                cure = "pull its model, export that, and build the firmware again"
            raise DeviceError(
                f"{self.name} has qceptron {identity.version}, but this is {__version__}: {cure}"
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


def check_timeout(timeout: float) -> None:
    if not 0 < timeout < 1e6:
        raise InputError("--timeout is a number of seconds above 0")


@contextmanager
def open_connection(name: str, timeout: float, notify: Notify) -> Iterator[Connection]:
    check_timeout(timeout)
    if name == C_DEVICE:
        raise InputError("--device c goes with compare, train and predict")
    with ExitStack() as stack:
        simulator = stack.enter_context(start_simulator(name)) if name in SIMULATORS else None
        name = discovery.only_board() if name == "auto" else name
        connection = Connection(name, simulator, timeout, notify)
        stack.callback(connection.detach)
        yield connection
