"""Boots MicroPython firmware under QEMU and runs code on it.

With `-icount shift=0`, a microsecond of the firmware's `ticks_us()` is 1,000 instructions.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import serial

from qceptron.link.repl import RawRepl, ReplSilentError, ScriptError
from qceptron.translate.bundle import Target, write_bundle

QEMU = "qemu-system-arm"
MICROBIT_FIRMWARE = Path("/usr/share/firmware-microbit-micropython/firmware.hex")
MICROBIT_SPARE_RAM = 0x20004000
INSTRUCTIONS_PER_TICK = 1000
PATIENCE = 120

_CONSOLE_BYTES = 63
_START_PASTE, _END_PASTE, _PROMPT = b"\x05", b"\x04", b">>> "
_FINISHED = "\0"  # printed after the code, so only if that raised nothing

# The Cortex-M3 port has no filesystem. Files are kept in the machine's PSRAM, off the heap.
_PSRAM = 0x21000000
_RAM_FILESYSTEM = """
import gc, io, sys, vfs
from uctypes import bytearray_at as at
class Files:
    data = {}
    def mount(self, readonly, mkfs): pass
    def stat(self, path):
        if path in self.data: return (0x8000,) + (0,) * 9
        folder = path + '/'  # made once: garbage here would split up the heap under test
        for name in self.data:
            if name.startswith(folder): return (0x4000,) + (0,) * 9
        raise OSError(2)
    def open(self, path, mode): return io.BytesIO(self.data[path])
vfs.mount(Files(), '/ram')
sys.path.append('/ram')
"""


class PasteRepl:
    """Runs code in paste mode, whose echo tells when the board is ready for more.

    The micro:bit drops what its console cannot hold, and its raw REPL acknowledges nothing. QEMU's
    UART has no baud rate, so pauses do not help: after a stall it delivers all that has queued up.
    As at any prompt, the value of a bare expression is printed.
    """

    def __init__(self, port: serial.Serial) -> None:
        self._port = port

    def run(self, code: str, timeout: float) -> str:
        """Run code to its end, and return what it printed."""
        self._port.timeout = timeout
        _exchange(self._port, _START_PASTE, b"=== ")
        data = f"{code}\nprint({_FINISHED!r})".encode()
        for start in range(0, len(data), _CONSOLE_BYTES):
            piece = data[start : start + _CONSOLE_BYTES]
            _exchange(self._port, piece, piece)
        _exchange(self._port, _END_PASTE, b"\r\n")
        said = _exchange(self._port, b"", _PROMPT).decode().replace("\r\n", "\n")
        printed, finished, _ = said.partition(_FINISHED)
        if not finished:
            raise ScriptError(printed.strip())
        return printed


def _exchange(port: serial.Serial, data: bytes, ending: bytes) -> bytes:
    """Send data, and return what the board says before `ending`."""
    port.write(data)
    said = port.read_until(ending)
    if not said.endswith(ending):
        raise ReplSilentError(said)
    return said.removesuffix(ending)


@contextmanager
def _boot(*machine: str) -> Iterator[serial.Serial]:
    """The console, at its first prompt."""
    options = ["-display", "none", "-monitor", "none", "-serial", "stdio", "-icount", "shift=0"]
    # A pty that QEMU made would drop the prompt, if that came before we had opened it.
    line, terminal = os.openpty()
    with (
        serial.Serial(os.ttyname(terminal), timeout=PATIENCE) as port,
        subprocess.Popen([QEMU, *machine, *options], stdin=line, stdout=line) as qemu,
    ):
        os.close(terminal)
        os.close(line)  # so that reading fails at once if QEMU ends
        try:
            _exchange(port, b"", _PROMPT)
            yield port
        finally:
            qemu.kill()


@contextmanager
def microbit(image: bytes) -> Iterator[PasteRepl]:
    """A micro:bit with more RAM than its firmware knows of, which holds the image."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "image").write_bytes(image or b"\0")
        loaders = (MICROBIT_FIRMWARE, f"{folder}/image,addr={MICROBIT_SPARE_RAM},force-raw=on")
        devices = [word for file in loaders for word in ("-device", f"loader,file={file}")]
        with _boot("-M", "microbit", "-global", "nrf51-soc.sram-size=262144", *devices) as port:
            yield PasteRepl(port)


@contextmanager
def cortex_m3(
    firmware: Path, modules: list[Path], data: dict[str, bytes] | None = None, kernel: str = "thumb"
) -> Iterator[RawRepl]:
    """An mps2-an385 on which qceptron and the modules can be imported, and `data` lies in files.

    With the viper kernel, it has only the native code that an ESP32 gets.
    """
    with tempfile.TemporaryDirectory() as folder:
        names = write_bundle(Path(folder), Target(True, "armv7m", True, kernel == "thumb"))
        files = {name: Path(folder, name).read_bytes() for name in names}
        files |= {module.name: module.read_bytes() for module in modules} | (data or {})
        Path(folder, "image").write_bytes(b"".join(files.values()))
        loader = f"loader,file={folder}/image,addr={_PSRAM},force-raw=on"
        machine = "-M", "mps2-an385", "-semihosting", "-kernel", str(firmware), "-device", loader
        with _boot(*machine) as port:
            # This firmware reads its UART only when it wants a byte, so the raw REPL loses none.
            repl, address = RawRepl(port), _PSRAM
            repl.enter(PATIENCE)
            repl.run(_RAM_FILESYSTEM, PATIENCE)
            for name, content in files.items():
                place = f"Files.data['/{name}'] = at({address}, {len(content)})"
                repl.run(f"gc.collect()\n{place}", PATIENCE)
                address += len(content)
            yield repl
