"""Builds a C program for this computer, an ATmega328P or a Cortex-M0, and runs it there."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).with_name("c")
STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror")
_SANITIZERS = ("-fsanitize=undefined,address", "-fno-sanitize-recover=all")
_ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
_CORE_PARTS = (
    "main.cpp",
    "hooks.c",
    "HardwareSerial.cpp",
    "HardwareSerial0.cpp",
    "Print.cpp",
    "abi.cpp",
)
_SECONDS = 60


@dataclass(frozen=True)
class Target:
    compiler: tuple[str, ...]
    # What runs the program, whose path follows.
    runner: tuple[str, ...] = ()

    def run(self, source: Path, *flags: str) -> list[int]:
        """The numbers that the program says. Its headers are beside it, or in SOURCES."""
        program = source.with_suffix(".elf")
        _run(*self.compiler, *STRICT, *flags, f"-I{SOURCES}", source, "-o", program, "-lm")
        return [int(number) for number in re.findall(r"<(-?\d+)>", _run(*self.runner, program))]


HOST = Target(("gcc", "-std=c99", "-pedantic", *_SANITIZERS))
HOST_CPP = Target(("g++", "-x", "c++", "-std=c++11", "-pedantic", "-O1"))
AVR = Target(
    ("avr-gcc", "-std=c99", "-mmcu=atmega328p", "-Os"),
    ("simavr", "-m", "atmega328p", "-f", "16000000"),
)
CORTEX_M0 = Target(
    (
        *("arm-none-eabi-gcc", "-std=c99", "-mcpu=cortex-m0", "-mthumb", "-Os", "-nostartfiles"),
        "-Wl,--section-start=.vectors=0,-Ttext=0x100,-Tdata=0x20000000,--entry=main",
    ),
    (
        *("qemu-system-arm", "-M", "microbit", "-display", "none", "-monitor", "none"),
        *("-serial", "none", "-semihosting", "-icount", "shift=0", "-kernel"),
    ),
)


def sketch_size(sketch: Path) -> tuple[int, int]:
    """Builds it for an Uno, as the Arduino IDE does. Returns its bytes of flash and static RAM."""
    core, program = _ARDUINO / "cores/arduino", sketch.with_suffix(".elf")
    source = sketch.with_suffix(".cpp")
    source.write_text(f'#include <Arduino.h>\n#include "{sketch.name}"\n')
    folders = core, _ARDUINO / "variants/standard", _ARDUINO / "libraries/EEPROM/src"
    parts = [*core.glob("wiring*.c"), *(core / name for name in _CORE_PARTS)]
    _run(
        *("avr-gcc", "-mmcu=atmega328p", "-Os", "-flto", "-w", "-DF_CPU=16000000L"),
        *("-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics", "-fpermissive"),
        *("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"),
        *("-DDECIMAL_DIG=__DECIMAL_DIG__", "-o", program),
        *(f"-I{folder}" for folder in folders),
        *(part for part in parts if "pulse" not in part.name),
        source,
    )
    return _sizes("avr-gcc", program)


def size_of(compiler: tuple[str, ...], source: Path, folder: Path, *flags: str) -> tuple[int, int]:
    """A program's bytes of flash and of static RAM. Its headers are in the folder."""
    _run(*compiler, *flags, f"-I{folder}", source, "-o", folder / "sized.elf")
    return _sizes(compiler[0], folder / "sized.elf")


def _sizes(compiler: str, program: Path) -> tuple[int, int]:
    code, data, zeros = map(int, _run(compiler.replace("gcc", "size"), program).split()[6:9])
    return code + data, data + zeros


def _run(*command: str | Path) -> str:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_SECONDS
    )
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr[:3000]}")
    return done.stdout + done.stderr
