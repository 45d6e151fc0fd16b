"""Taking a board's console from whatever runs there, and giving it back."""

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import serial

from qceptron.errors import DeviceError
from qceptron.link import watchdog
from qceptron.link.repl import RawRepl, ReplSilentError, ScriptError, guarded, passed_the_guard
from qceptron.translate.bundle import traced

# A learner that was interrupted saves a whole step before anything can reset the board.
_SAVE = """import sys,__main__ as g
m=sys.modules.get('qceptron_device.learner')
p=m.checkpoint_all() if m else ()
_=sys.platform,any(n[0]!='_' for n in dir(g)),p"""
_FIND_MAIN = "import os,sys;_=sys.platform,'main.py' in os.listdir()"
# A soft reset ends the unix port's process, so there our modules are dropped by hand.
_FORGET_MODULES = """import sys
[sys.modules.pop(n) for n in list(sys.modules) if n.startswith('qceptron')]
sys.path[:]=[p for p in sys.path if 'qceptron_new' not in p]"""
_DESKTOPS = ("linux", "darwin", "win32")
_INTERRUPT_SECONDS = 2.5
_SAVE_FACTOR = 8
_GIVE_BACK_TRIES = 5
_SENDINGS = 8
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):\n(?:[ \t].*\n)*\w.*")
_LEARNER_PATH = re.compile(r"qceptron: the model's file is (.+)")
_FAILED_SAVE = re.compile(r"\bcheckpoint\n(?:[ \t].*\n)*(\w+Error.*)")


class Console:
    """Remembers, over any number of visits, whether main.py has to be started again."""

    def __init__(self, patience: float, notify: Callable[[str], None]) -> None:
        self.patience, self._notify = patience, notify
        self.run_main_after = False
        # How often the raw REPL has answered, and where the board's Learners keep their models.
        self.visits = 0
        self.learner_paths: tuple[str, ...] = ()
        self._held, self._last_complaint = False, ""
        # Whether a watchdog is being fed, and whether only a reset suggested that there is one.
        self._feeds = self._guessed = self._has_worked = False

    def take(self, port: serial.SerialBase, heard: bytes | None = None) -> RawRepl:
        """Stop what runs, and leave a raw REPL with a clean heap. May raise ReplSilentError."""
        repl = RawRepl(port, self.patience / 4)
        try:
            was_idle = repl.enter(min(_INTERRUPT_SECONDS, self.patience / 2), heard)
        except ReplSilentError as silence:
            self.run_main_after |= not self._held  # a program may yet have been stopped
            self._hear_out(silence.heard)
            raise
        self._hear_out(repl.last_words)
        self.run_main_after |= not (was_idle or self._held)
        self._held, self.visits = True, self.visits + 1
        try:
            platform, has_run, paths = _ask(repl, _SAVE, _SAVE_FACTOR * self.patience)
        except ScriptError as error:
            if "checkpoint" not in str(error) or "KeyboardInterrupt" in str(error):
                raise ReplSilentError from error  # the line interrupted our code
            self.run_main_after = False  # starting it again would reset the board
            raise DeviceError(
                f"the board could not save what it has learned ({str(error).splitlines()[-1]}), so "
                "it was not reset. Keep it powered, free some flash with `mpremote resume rm`, "
                "and run this again"
            ) from error
        self.learner_paths += paths
        # A program that has ended may still work through callbacks, which the soft reset stops.
        self.run_main_after |= bool(paths) or has_run
        if has_run and not self._feeds:
            self._look_for_watchdog(repl)
        self._feed(repl)
        if platform in _DESKTOPS:
            with suppress(ScriptError):
                _ask(repl, _FORGET_MODULES, self.patience)
        else:
            repl.soft_reset(self.patience)
            self._feed(repl)
        self._has_worked = True
        return repl

    def _hear_out(self, last_words: bytes) -> None:
        """CircuitPython has dropped a program's Learners by now. They saved as it ended."""
        text = last_words.decode(errors="replace").replace("\r", "")
        paths = _LEARNER_PATH.findall(text)
        self.learner_paths += tuple(paths)
        if paths and (failure := _FAILED_SAVE.search(text)):
            self._notify(
                f"The board's program could not save ({failure[1]}), so what it learned after its "
                "last checkpoint is lost. CIRCUITPY needs room, and a boot.py that runs "
                '`import storage; storage.remount("/", readonly=False)`.'
            )

    def _look_for_watchdog(self, repl: RawRepl) -> None:
        """One that only a function's local variable holds shows once it has reset the board."""
        try:
            is_held, has_bitten = _ask(repl, watchdog.FIND, self.patience)
        except ScriptError as error:
            raise ReplSilentError from error
        # A Pico reports any reset by software as the watchdog's, so it must be one of this run.
        self._guessed = has_bitten and self._has_worked and not is_held
        self._feeds = is_held or self._guessed

    def _feed(self, repl: RawRepl) -> None:
        try:
            if self._feeds:
                _ask(repl, watchdog.FEED, self.patience)
        except ScriptError as error:
            if str(error) == self._last_complaint:
                raise DeviceError(
                    f"the board has a watchdog that cannot be fed ({str(error).splitlines()[-1]}): "
                    "take it out of main.py while you use qceptron"
                ) from error
            self._last_complaint = str(error)
            raise ReplSilentError from error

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
                if self._guessed:  # only this stops a watchdog that the program never had
                    repl.start(watchdog.HARD_RESET, self.patience)
                    return True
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
    """Run code that may set `_` to a tuple. That is printed twice, so that damage to it shows.

    Damaged code is sent again at once. A visit takes several scripts, and on a noisy line they
    would seldom all cross whole in a row.
    """
    # A script that is sent twice may answer twice, and the next must not take that for its own.
    tag = len(code)
    script = guarded(f"_=()\n{code}\nprint('<{tag}%r>'%(_,)*2)", "_a")
    for _ in range(_SENDINGS):
        try:
            if found := re.search(rf"<{tag}(\(.*\))><{tag}\1>", repl.run(script, timeout)):
                return tuple(ast.literal_eval(found[1]))
        except ScriptError as error:
            if passed_the_guard(str(error)):
                raise
    raise ReplSilentError


def tracebacks_in(noise: bytes) -> list[str]:
    """The board's tracebacks, but for those of Ctrl-C, which is no fault of the board's."""
    text = noise.decode(errors="replace").replace("\r", "").replace("\x04", "\n")
    return [traced(found) for found in _TRACEBACK.findall(text) if "KeyboardInterrupt" not in found]
