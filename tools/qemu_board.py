"""Boots MicroPython firmware under QEMU and runs code on it.

With `-icount shift=0`, a microsecond of the firmware's `ticks_us()` is 1,000 instructions.
"""

import ast
import base64
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import serial

from qceptron.board.bundle import Target, compile_module, sources, write_bundle
from qceptron.link.repl import RawRepl, ReplSilentError

QEMU = "qemu-system-arm"
MICROBIT_FIRMWARE = Path("/usr/share/firmware-microbit-micropython/firmware.hex")
INSTRUCTIONS_PER_TICK = 1000
PATIENCE = 120

# The Cortex-M3 port has no filesystem. Files are kept in the machine's PSRAM, off the heap.
_PSRAM = 0x21000000
_RAM_FILESYSTEM = """
import gc, io, sys, uctypes, vfs
from binascii import a2b_base64
class Files:
    data = {}
    def mount(self, readonly, mkfs): pass
    def stat(self, path):
        if path in self.data: return (0x8000,) + (0,) * 9
        if any(name.startswith(path + '/') for name in self.data): return (0x4000,) + (0,) * 9
        raise OSError(2)
    def open(self, path, mode): return io.BytesIO(self.data[path])
    def add(self, path, address, text):
        data = a2b_base64(text)
        self.data[path] = uctypes.bytearray_at(address, len(data))
        self.data[path][:] = data
vfs.mount(Files(), '/ram')
sys.path.append('/ram')
"""


@contextmanager
def _boot(*machine: str) -> Iterator[RawRepl]:
    options = ["-display", "none", "-monitor", "none", "-serial", "pty", "-icount", "shift=0"]
    with subprocess.Popen([QEMU, *machine, *options], stdout=subprocess.PIPE, text=True) as qemu:
        try:
            assert qemu.stdout
            name = re.findall(r"/dev/\S+", qemu.stdout.readline())[0]
            with serial.Serial(name, timeout=0.05) as port:
                repl = RawRepl(port)
                for attempts_left in reversed(range(10)):
                    try:
                        repl.enter(2)
                        break
                    except ReplSilentError:
                        if not attempts_left:
                            raise
                yield repl
        finally:
            qemu.kill()


@contextmanager
def microbit() -> Iterator[RawRepl]:
    """A micro:bit with the Thumb kernel's four functions defined."""
    with _boot("-M", "microbit", "-device", f"loader,file={MICROBIT_FIRMWARE}") as repl:
        repl.run("import gc, micropython\nfrom array import array", PATIENCE)
        for definition in _thumb_functions("thumb") + _thumb_functions("state_thumb"):
            repl.run("gc.collect()", PATIENCE)
            repl.run(definition, PATIENCE)
        yield repl


def _thumb_functions(module: str) -> list[str]:
    """Each function as its machine code: the micro:bit has too little RAM to assemble them.

    It cannot load a .mpy either, so the instructions are cut from mpy-cross's output, between
    the prologue and the epilogue that the board's own assembler adds again.
    """
    source = sources()[f"qceptron_core/_kernels/{module}.py"]
    with tempfile.TemporaryDirectory() as folder:
        compile_module(source, Path(folder, "thumb.mpy"), "armv6m")
        compiled = Path(folder, "thumb.mpy").read_bytes()
    bodies = re.findall(rb"\xf2\xb5((?:..)*?)\xf2\xbd", compiled, re.DOTALL)
    functions = [n for n in ast.parse(source.read_text()).body if isinstance(n, ast.FunctionDef)]
    definitions = []
    for function, body in zip(functions, bodies, strict=True):
        words = [int.from_bytes(body[at : at + 2], "little") for at in range(0, len(body), 2)]
        definitions.append(
            f"@micropython.asm_thumb\ndef {function.name}({ast.unparse(function.args)}):\n"
            f" data(2,{','.join(map(str, words))})\n"
        )
    return definitions


@contextmanager
def cortex_m3(firmware: Path, modules: list[Path]) -> Iterator[RawRepl]:
    """An mps2-an385 on which qceptron and the given .mpy files can be imported."""
    with _boot("-M", "mps2-an385", "-semihosting", "-kernel", str(firmware)) as repl:
        repl.run(_RAM_FILESYSTEM, PATIENCE)
        word = int(repl.run("print(sys.implementation._mpy)", PATIENCE))
        with tempfile.TemporaryDirectory() as folder:
            names = write_bundle(Path(folder), Target.from_mpy_word(word))
            files = {name: Path(folder, name).read_bytes() for name in names}
        files |= {module.name: module.read_bytes() for module in modules}
        address = _PSRAM
        for name, data in files.items():
            repl.run("gc.collect()", PATIENCE)
            repl.run(f"Files().add('/{name}', {address}, {base64.b64encode(data)!r})", PATIENCE)
            address += len(data)
        yield repl
