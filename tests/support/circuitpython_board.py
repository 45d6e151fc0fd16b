"""The stand-in board, with the habits of CircuitPython's supervisor."""

import os
import tomllib
from pathlib import Path

from support.interpreters import ON_BOARD
from support.lines import UnixBoard

UID = "E6614103E7452D2F"
_RAW_PROMPT = b"raw REPL; CTRL-B to exit"
_RUN_CODE = """
try:
 exec(board.program(), {'__name__': '__main__'})
except BaseException as error:
 board.show(error)
board.end()"""


def _status(text):
    return f"\x1b]0;\N{SNAKE}{text} | 10.2.1\x1b\\".encode()


class CircuitPythonBoard(UnixBoard):
    """`program` is either unix port, and the folder `flash` is the CIRCUITPY drive.

    code.py and each visit to the REPL get a process of their own, as a board drops its heap between
    them.
    """

    def __init__(self, program, flash, has_usb=True):
        self._prelude = (
            f"import sys\nsys.path.append({str(ON_BOARD)!r})\nimport circuitpython as board\n"
            f"board.boot({UID!r}, {has_usb})\ndel sys"
        )
        self._state, self._unsaid, self._keys = "off", None, b""
        Path(flash, "lib").mkdir(parents=True, exist_ok=True)
        Path(flash, "boot_out.txt").write_bytes(
            f"Adafruit CircuitPython 10.2.1\r\nBoard ID:stand_in\r\nUID:{UID}\r\n".encode()
        )
        super().__init__(program, flash)

    def reset(self):
        self._state = "off"
        super().reset()

    def _boot(self):
        """Whenever no process runs."""
        if self._state == "code":
            self._state = "done"
            self._say(_status("Done") + b"\r\nCode done running.\r\n\r\n")
            self._say(b"Press any key to enter the REPL. Use CTRL-D to reload.\r\n")
        elif self._state == "repl" and self.printed.endswith(b"OK\r\n"):
            self._say(b"weicher reboot\r\n")  # as the German firmware has it
            self._start_repl()
            self._unsaid = b""
        elif self._state != "done":
            self._state = "code"
            self._say(b"soft reboot\r\n\x1b[2K\x1b[0Gcode.py output:\r\n" + _status("code.py"))
            self._start("-c", self._prelude + _RUN_CODE)

    def _start(self, *arguments):
        """A build for these tests takes the size of its stack from the environment."""
        file = self.flash / "settings.toml"
        settings = tomllib.loads(file.read_text()) if file.exists() else {}
        super()._start(*arguments, **{name: str(value) for name, value in settings.items()})

    def _start_repl(self):
        self._state = "starting"
        self._start("-i", "-c", self._prelude + "\ndel board")

    def _say(self, data):
        """After a soft reset at the raw REPL, a board is back there with no banner."""
        if self._state == "starting" and data.endswith(b">>> "):
            self._state = "repl"
            os.write(self._line, b"\x01" * (self._unsaid is not None) + self._keys)
            self._keys = b""
        if self._unsaid is not None:
            self._unsaid += data
            if _RAW_PROMPT not in self._unsaid:
                return
            data, self._unsaid = self._unsaid[self._unsaid.index(_RAW_PROMPT) :], None
        super()._say(data)

    def receive(self, data):
        if self._state == "done":
            key, self._keys = data[:1], data[1:]
            if key == b"\x04":
                self._state, self._keys = "off", b""
            else:
                self._say(_status("REPL"))
                self._start_repl()
        elif self._state == "starting":
            self._keys += data
        else:
            super().receive(data)
