"""Taking a board's console from whatever runs there, and giving it back."""

import ast
import re
from contextlib import suppress
from typing import Any

import serial

from qceptron.errors import DeviceError
from qceptron.link.repl import RawRepl, ReplSilentError, ScriptError, guarded

# A learner that was interrupted saves a whole step before anything can reset the board.
_SAVE = """import sys
m=sys.modules.get('qceptron_device.learner')
print(*[(sys.platform,m.checkpoint_all() if m else ())]*2)"""
_FIND_MAIN = "import os,sys;print(*[(sys.platform,'main.py' in os.listdir())]*2)"
# A soft reset ends the unix port's process, so there our modules are dropped by hand.
_FORGET_MODULES = "[sys.modules.pop(n) for n in list(sys.modules) if n.startswith('qceptron')]"
_DESKTOPS = ("linux", "darwin", "win32")
_INTERRUPT_SECONDS = 2.5
_SAVE_FACTOR = 8
_GIVE_BACK_TRIES = 5
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):\n(?:[ \t].*\n)*\w.*")


class Console:
    """Remembers, over any number of visits, whether main.py has to be started again."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self.run_main_after = False
        # How often the raw REPL has answered, and where the board's Learners keep their models.
        self.visits = 0
        self.learner_paths: tuple[str, ...] = ()
        self._held = False

    def take(self, port: serial.SerialBase) -> RawRepl:
        """Stop what runs, and leave a raw REPL with a clean heap. May raise ReplSilentError."""
        repl = RawRepl(port, self.patience / 4)
        try:
            was_idle = repl.enter(min(_INTERRUPT_SECONDS, self.patience))
        except ReplSilentError:
            self.run_main_after |= not self._held  # a program may yet have been stopped
            raise
        self.run_main_after |= not (was_idle or self._held)
        self._held, self.visits = True, self.visits + 1
        try:
            platform, paths = _ask(repl, _SAVE, _SAVE_FACTOR * self.patience)
        except ScriptError as error:
            if "checkpoint" not in str(error) or "KeyboardInterrupt" in str(error):
                raise ReplSilentError from error  # the line damaged our code
            self.run_main_after = False  # starting it again would reset the board
            raise DeviceError(
                f"the board could not save what it has learned ({str(error).splitlines()[-1]}), so "
                "it was not reset. Keep it powered, free some flash with `mpremote resume rm`, "
                "and run this again"
            ) from error
        self.learner_paths += paths
        self.run_main_after |= bool(paths)
        if platform in _DESKTOPS:
            with suppress(ScriptError):
                repl.run(_FORGET_MODULES, self.patience)
        else:
            repl.soft_reset(self.patience)
        return repl

    def inherit(self) -> None:
        """An earlier run left its agent going, and may have stopped main.py."""
        if not self._held:
            self._held = self.run_main_after = True

    def give_back(self, port: serial.SerialBase) -> bool:
        """Leave the friendly REPL, running main.py again if need be. False if that failed."""
        repl = RawRepl(port, self.patience / 4)
        silences = 0
        for _ in range(_GIVE_BACK_TRIES * self._held):
            try:
                silences += 1
                repl.enter(min(_INTERRUPT_SECONDS, self.patience))
                silences = 0
                platform, has_main = _ask(repl, _FIND_MAIN, self.patience)
                # A board's program may be frozen in. A desktop with no main.py need not exit.
                run_main = self.run_main_after and (has_main or platform not in _DESKTOPS)
                repl.leave(run_main, self.patience / 4)
            except (ReplSilentError, ScriptError):
                if silences:
                    break
            else:
                return True
        return not self._held


def _ask(repl: RawRepl, code: str, timeout: float) -> tuple[Any, ...]:
    """Run code that prints a tuple twice, so that damage to its answer shows."""
    found = re.search(r"(\(.*\)) \1$", repl.run(guarded(code), timeout).strip())
    if not found:
        raise ReplSilentError
    return tuple(ast.literal_eval(found[1]))


def tracebacks_in(noise: bytes) -> list[str]:
    """The board's tracebacks, but for those of Ctrl-C, which is no fault of the board's."""
    text = noise.decode(errors="replace").replace("\r", "").replace("\x04", "\n")
    return [found for found in _TRACEBACK.findall(text) if "KeyboardInterrupt" not in found]
