"""A board's raw REPL, as far as stopping a program and starting ours needs it."""

import math
import re
import time
from collections.abc import Callable, Iterable

import serial

from qceptron.translate.bundle import traced

_INTERRUPT = b"\x03"
_ENTER_RAW, _LEAVE_RAW, _END = b"\x01", b"\x02", b"\x04"
_ASK = b"\x06"
_PROMPT = b">>> "
_RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n>"
# Small pieces with pauses fit the smallest console, which drops what it cannot hold.
_PIECE_BYTES = 32
_PIECE_PAUSE = 0.01
_ASKING_SECONDS = 0.25
_KEPT_BYTES = 1 << 16
# CircuitPython writes its status into the terminal's title.
STATUS_BAR = re.compile(rb"\x1b\]0;[^\x1b]*\x1b\\")


class ReplSilentError(Exception):
    """The REPL did not say what it should have in time."""

    def __init__(self, heard: bytes = b"") -> None:
        super().__init__(heard)
        self.heard = heard


class ScriptError(Exception):
    """Code raised on the board. The message is its traceback."""


def guarded(code: str, name: str = "_q") -> str:
    """Code that fails, rather than runs as something else, if the line changes a byte of it.

    It has globals of its own, as the stopped program may have used any name, even `sum`. It is left
    in the global `name`.
    """
    data = code.encode()
    return (
        f"_b,{name}=__import__('builtins'),{data!r}\n"
        f"assert _b.sum({name})=={sum(data)}\n_b.exec({name},{{}})"
    )


def passed_the_guard(traceback: str) -> bool:
    """Whether `guarded` code itself raised. Otherwise the line damaged it, and it never ran."""
    return "<string>" in traceback


def _has_ended(said: bytes) -> bool:
    """The code's output and its traceback each end with 0x04, and then comes the prompt."""
    return said.endswith(b">") and said.count(_END) > 1


def _printed(said: bytes) -> str:
    printed, complaint, _ = said.decode(errors="replace").rsplit("\x04", 2)
    # A timer or a thread may print at any point.
    if re.search(r"Traceback|\w+Error", complaint):
        raise ScriptError(traced(complaint.strip()))
    return printed.replace("\r\n", "\n")


class RawRepl:
    def __init__(self, port: serial.SerialBase, start_seconds: float = math.inf) -> None:
        """A board accepts code within `start_seconds`, however long that code then runs."""
        self._port, self._start_seconds = port, start_seconds
        # What the board said as `enter` stopped its program.
        self.last_words = b""

    def interrupt(self) -> None:
        self._port.write(_INTERRUPT)

    def enter(self, timeout: float, heard: bytes | None = None) -> bool:
        """Send one Ctrl-C and get the raw prompt. True if the board was idle.

        If the caller has sent the Ctrl-C, `heard` is what the board has said since.
        """
        if heard is None:
            self.interrupt()
        deadline, said = time.monotonic() + timeout, heard or b""
        while _RAW_PROMPT not in said:
            if time.monotonic() > deadline:
                raise ReplSilentError(said)
            # Asked again and again, since a program that is still ending may swallow it.
            # Ctrl-A works only on an empty line, and most boards keep their input across Ctrl-C.
            self._port.write(b"\r" + _ENTER_RAW)
            try:
                said += self._read_until(lambda text: text.endswith(_RAW_PROMPT), _ASKING_SECONDS)
            except ReplSilentError as silence:
                said = said[-_KEPT_BYTES:] + silence.heard
        before = self.last_words = STATUS_BAR.sub(b"", said.partition(_RAW_PROMPT)[0])
        # The prompt echoes the `#` that starts each of our frames.
        return _PROMPT in before and not before.strip(b"#\r\n> ")

    def soft_reset(self, timeout: float) -> None:
        """Clear the heap. From the raw REPL this does not run main.py."""
        self._port.write(_END)
        # A slow script may have left a prompt on its way, which is not yet the one that we want.
        # The words that announce the reset are in the firmware's language.
        self._read_until(lambda text: text.endswith(b"OK\r\n"), timeout)
        self._await(lambda text: _RAW_PROMPT in text, timeout)

    def leave(self, run_main: bool, timeout: float) -> None:
        """Waits until the board has acted, as closing a port can drop what is still unsent."""
        self._port.write(_LEAVE_RAW)
        self._read_until(lambda text: text.endswith(_PROMPT), timeout)
        if run_main:
            self._port.write(_END)
            self._read_until(lambda text: b"\n" in text, timeout)

    def start(self, code: str, timeout: float) -> None:
        """Run code without waiting for it to end."""
        data = code.encode() + _END
        for start in range(0, len(data), _PIECE_BYTES):
            self._port.write(data[start : start + _PIECE_BYTES])
            time.sleep(_PIECE_PAUSE)
        self._read_until(lambda text: text.endswith(b"OK"), timeout)

    def run(self, code: str, timeout: float) -> str:
        """Run code to its end, and return what it printed."""
        self.start(code, min(timeout, self._start_seconds))
        return _printed(self._await(_has_ended, timeout))

    def feed(self, lines: Iterable[bytes], timeout: float) -> None:
        """Send the running code a line each time that it asks with 0x06, then wait for its end."""
        for line in lines:
            said = self._read_until(lambda text: _ASK in text or _has_ended(text), timeout)
            if _ASK not in said:
                _printed(said)
                raise ReplSilentError(said)
            self._write(line + b"\n")
        _printed(self._await(_has_ended, timeout))

    def _write(self, data: bytes) -> None:
        # A Pico stalls on a whole number of USB packets from Windows.
        self._port.write(b" " * (len(data) % 64 == 0) + data)

    def _await(self, done: Callable[[bytes], bool], timeout: float) -> bytes:
        """Wait out a long job, but not an answer that the line has damaged.

        A busy board ignores Ctrl-A until it is done, while an idle one prompts at once. A job
        earns `timeout` more each time that it prints `<<`.
        """
        deadline, pause, said = time.monotonic() + timeout, _ASKING_SECONDS * 4, b""
        while True:
            try:
                said += self._read_until(
                    lambda more, said=said: done(said + more) or more.endswith(_RAW_PROMPT),  # type: ignore[misc]
                    min(pause, timeout / 4),
                )
            except ReplSilentError as silence:
                said = said[-_KEPT_BYTES:] + silence.heard
                if b"<<" in silence.heard:
                    deadline = time.monotonic() + timeout
                if time.monotonic() > deadline:
                    raise
                self._port.write(_ENTER_RAW)
                pause *= 2
                continue
            if not done(said):
                raise ReplSilentError(said)
            return said

    def _read_until(self, done: Callable[[bytes], bool], timeout: float) -> bytes:
        deadline = time.monotonic() + timeout
        said = b""
        while not done(said):
            if time.monotonic() > deadline:
                raise ReplSilentError(said)
            said = said[-_KEPT_BYTES:] + self._port.read(1)
        return said
