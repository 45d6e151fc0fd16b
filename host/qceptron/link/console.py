"""Taking a board's console from whatever runs there, and giving it back."""

import re
import time
from contextlib import suppress

import serial

from qceptron.errors import DeviceError
from qceptron.link.repl import RawRepl, ReplSilentError, ScriptError

# A learner that was interrupted saves a whole step before anything can reset the board.
_SAVE_AND_IDENTIFY = """import sys
if 'qceptron_device.learner' in sys.modules: sys.modules['qceptron_device.learner'].checkpoint_all()
print('platform', sys.platform)"""
_HAS_MAIN = "import os, sys; print(sys.platform, 'main.py' in os.listdir())"
# A soft reset ends the unix port's process, so there our modules are dropped by hand.
_FORGET_MODULES = "[sys.modules.pop(n) for n in list(sys.modules) if n.startswith('qceptron')]"
_DESKTOPS = ("linux", "darwin", "win32")
_INTERRUPT_SECONDS = 2.5
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):\n(?:[ \t].*\n)*\w.*")


class Console:
    """Remembers, over any number of visits, whether main.py has to be started again."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._stopped_a_program = False
        self._held = False

    def take(self, port: serial.SerialBase) -> RawRepl:
        """Stop what runs, and leave a raw REPL with a clean heap. May raise ReplSilentError."""
        repl = RawRepl(port)
        try:
            was_idle = repl.enter(min(_INTERRUPT_SECONDS, self._patience))
        except ReplSilentError:
            self._stopped_a_program |= not self._held  # it may yet have been stopped
            raise
        self._stopped_a_program |= not (was_idle or self._held)
        self._held = True
        try:
            said = repl.run(_SAVE_AND_IDENTIFY, 3 * self._patience)
        except ScriptError as error:
            if "checkpoint" not in str(error) or "KeyboardInterrupt" in str(error):
                raise ReplSilentError from error  # the line damaged our code
            self._stopped_a_program = False  # starting it again would reset the board
            raise DeviceError(
                f"the board could not save what it has learned, so it was not reset:\n{error}"
            ) from error
        if "platform" not in said:
            raise ReplSilentError
        if said.split()[-1] in _DESKTOPS:
            with suppress(ScriptError):
                repl.run(_FORGET_MODULES, self._patience)
        else:
            repl.soft_reset(self._patience)
        return repl

    def take_patiently(self, port: serial.SerialBase, name: str) -> RawRepl:
        deadline = time.monotonic() + self._patience
        while time.monotonic() < deadline:
            try:
                return self.take(port)
            except ReplSilentError:
                continue
        raise DeviceError(silence_message(name))

    def inherit(self) -> None:
        """An earlier run left its agent going, and may have stopped main.py."""
        if not self._held:
            self._held = self._stopped_a_program = True

    def give_back(self, port: serial.SerialBase) -> None:
        """Leave the friendly REPL, running main.py again if we stopped a program."""
        if not self._held:
            return
        repl = RawRepl(port)
        try:
            repl.enter(min(_INTERRUPT_SECONDS, self._patience))
            said = repl.run(_HAS_MAIN, self._patience)
        except (ReplSilentError, ScriptError):
            return
        # On a board the program may be frozen in. On a desktop, no main.py means no need to exit.
        has_main = "True" in said or not any(name in said for name in _DESKTOPS)
        repl.leave(run_main=self._stopped_a_program and has_main)


def silence_message(name: str) -> str:
    return (
        f"{name} does not answer: check that it is a MicroPython board, that the cable carries "
        "data, and that its main.py lets Ctrl-C through; or press its reset button"
    )


def tracebacks_in(noise: bytes) -> list[str]:
    """The board's tracebacks, but for those of Ctrl-C, which is no fault of the board's."""
    text = noise.decode(errors="replace").replace("\r", "").replace("\x04", "\n")
    return [found for found in _TRACEBACK.findall(text) if "KeyboardInterrupt" not in found]
