"""A loopback socket with a board behind it, and a cable that can be as bad as a test likes."""

import os
import random
import re
import select
import socket
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from qceptron.link.simulator import VirtualBoard

CONSOLE_BYTES = 127
_QUIRKS = Path(__file__).resolve().parents[1] / "on_board/quirks.py"


class Cable:
    """A perfect one."""

    def to_board(self, data):
        return data

    def to_host(self, data):
        return data


class NoisyCable(Cable):
    """Flips, drops and repeats bytes, stalls, adds log lines and stray Ctrl-Cs, and overflows."""

    def __init__(self, seed, one_in=500, interrupt_one_in=None):
        self._random, self._one_in, self._interrupt_one_in = (
            random.Random(seed),
            one_in,
            interrupt_one_in,
        )
        self._held, self._stalled_until = b"", 0.0
        self.faults = Counter()

    def to_board(self, data):
        data = self._damage(data, "to board")
        if data and self._chance(self._interrupt_one_in, len(data)):
            at = self._random.randrange(len(data))
            data = data[:at] + b"\x03" + data[at:]
            self.faults["interrupt"] += 1
        if data and self._chance(100_000, len(data)):
            self._stalled_until = time.monotonic() + 0.25
            self.faults["stall"] += 1
        # While the board is stalled its console fills, and drops what does not fit.
        self._held += data
        if len(self._held) > CONSOLE_BYTES:
            self._held = self._held[:CONSOLE_BYTES]
            self.faults["overflow"] += 1
        if time.monotonic() < self._stalled_until:
            return b""
        data, self._held = self._held, b""
        return data

    def to_host(self, data):
        if data.startswith(b"#") and self._chance(300, 1):
            data = "I (4410) wifi: #3 at 21 \u00b0C\r\n".encode() + data
            self.faults["log"] += 1
        return self._damage(data, "to host")

    def _chance(self, one_in, tries):
        return bool(one_in) and self._random.random() < tries / one_in

    def _damage(self, data, way):
        result = bytearray()
        for byte in data:
            if not self._chance(self._one_in, 1):
                result.append(byte)
                continue
            fault = self._random.choice(["flip", "drop", "repeat"])
            self.faults[f"{fault} {way}"] += 1
            flipped = byte ^ 1 << self._random.randrange(8)
            result += bytes({"flip": [flipped], "drop": [], "repeat": [byte, byte]}[fault])
        return bytes(result)


class HostedBoard(VirtualBoard):
    """The agent under CPython, in the test's own process."""

    def poll(self):
        pass

    on_open = poll

    def waits_on(self):
        return []

    def stop(self):
        pass


class UnixBoard:
    """MicroPython's unix port as a board: a REPL on a terminal, a folder for flash, and a main.py.

    The terminal turns 0x03 into a real KeyboardInterrupt while a program runs. When the process
    ends, as it does on a soft reset, the board boots again.

    `quirks` may hold "keeps_input", "resets_on_open", and the functions of on_board/quirks.py.
    """

    def __init__(self, program, flash, quirks=()):
        import termios
        import tty

        self._program, self.flash = program, Path(flash)
        self._quirks, self.bites, self._deaf_until = quirks, 0, 0.0
        self.send, self.boots, self.printed = len, 0, b""
        self._line, self._terminal = os.openpty()
        tty.setraw(self._terminal)
        self._mode = termios.tcgetattr(self._terminal)
        self._mode[3] |= termios.ISIG | termios.NOFLSH * ("keeps_input" in quirks)
        self._mode[6][termios.VQUIT] = self._mode[6][termios.VSUSP] = b"\0"
        self._boot()

    def _boot(self):
        # A real board shows main.py's traceback and then offers its REPL.
        main = (
            "import sys\ntry:\n execfile('main.py')\n"
            "except BaseException as e:\n sys.print_exception(e)"
            if (self.flash / "main.py").exists()
            else "pass"
        )
        if calls := [name for name in self._quirks if f"def {name}(" in _QUIRKS.read_text()]:
            load = f"import sys\nsys.path.append({str(_QUIRKS.parent)!r})\n"
            load += "import quirks\nsys.path.pop()\n"
            main = load + "".join(f"quirks.{name}()\n" for name in calls) + main
        self._start("-i", "-c", main)

    def _start(self, *arguments, **settings):
        import termios

        termios.tcsetattr(self._terminal, termios.TCSAFLUSH, self._mode)
        self.boots, self._up_by = self.boots + 1, time.monotonic() + 0.5
        self._process = subprocess.Popen(
            ["setsid", "--ctty", self._program, *arguments],
            stdin=self._terminal,
            stdout=self._terminal,
            stderr=self._terminal,
            cwd=self.flash,
            env={"MICROPYPATH": f":.frozen:{self.flash / 'lib'}", "PATH": os.defpath} | settings,
        )

    def reset(self):
        self._process.kill()

    def on_open(self):
        if "resets_on_open" in self._quirks:
            self.reset()
            self._deaf_until = time.monotonic() + 0.2

    def receive(self, data):
        if time.monotonic() > self._deaf_until:
            self._let_it_boot()
            os.write(self._line, data)

    def _let_it_boot(self):
        """The unix port raises Ctrl-C from a signal handler. Inside its compiler, that hangs it."""
        status = Path(f"/proc/{self._process.pid}/status")
        with suppress(OSError):
            while time.monotonic() < self._up_by and re.search(
                r"State:\s+[RD]", status.read_text()
            ):
                time.sleep(0.002)
        self._up_by = 0

    def _enforce_watchdog(self):
        fed = self.flash.parent / "fed"
        with suppress(OSError, ValueError):
            if time.time() > float(fed.read_text()):
                self.reset()
                self._process.wait()
                fed.unlink()
                fed.with_name("bitten").touch()
                self.bites += 1

    def waits_on(self):
        return [self._line]

    def poll(self):
        if "watchdog" in self._quirks:
            self._enforce_watchdog()
        if select.select([self._line], [], [], 0)[0]:
            self._say(os.read(self._line, 4096))
        elif self._process.poll() is not None:
            self._boot()

    def _say(self, data):
        self.printed = self.printed[-20000:] + data
        self.send(data)

    def wait_for(self, text, seconds=30):
        """Wait until the board prints this from now on."""
        self.printed = b""
        self.wait_until(lambda: text in self.printed, seconds)

    def wait_until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.printed[-500:]
            time.sleep(0.02)

    def stop(self):
        self._process.kill()
        self._process.wait()
        os.close(self._line)
        os.close(self._terminal)


class Line:
    """Use it in a `with` block, and give `url` to qceptron."""

    def __init__(self, board, cable=None):
        self.board, self.cable = board, cable or Cable()
        self._server = socket.create_server(("127.0.0.1", 0))
        self.url = f"socket://127.0.0.1:{self._server.getsockname()[1]}"
        self._client, self._running = None, True
        self._thread = threading.Thread(target=self._serve)
        board.send = self._send

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.unplug()
        self._thread.join()
        self.board.stop()

    def unplug(self):
        self._running = False

    def _send(self, data):
        if self._client:
            with suppress(OSError):
                self._client.sendall(self.cable.to_host(data))

    def _serve(self):
        with self._server:
            while self._running:
                source = self._client or self._server
                ready = select.select([source, *self.board.waits_on()], [], [], 0.02)[0]
                data = b""
                if self._server in ready:
                    self._client = self._server.accept()[0]
                    self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self.board.on_open()
                elif source in ready:
                    with suppress(OSError):
                        data = source.recv(4096)
                        # mpremote holds small writes back until the last one is acknowledged.
                        source.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
                    if not data:
                        self._client = source.close()
                if data := self.cable.to_board(data):
                    self.board.receive(data)
                self.board.poll()
        if self._client:
            self._client.close()
