"""The files that go on a board, as source or compiled for it."""

import importlib.util
import subprocess
from dataclasses import dataclass
from pathlib import Path

import qceptron_core
import qceptron_device
from qceptron.errors import DeviceError

PACKAGES = (qceptron_core, qceptron_device)
# In the order that sys.implementation._mpy numbers them.
_ARCHITECTURES = (
    None, "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp",
    "xtensa", "xtensawin", "rv32imc", "rv64imc",
)  # fmt: skip
_BYTECODE_VERSION = 6
_NATIVE_SUB_VERSION = 3


@dataclass(frozen=True)
class Target:
    """What a board can load. The default is a board that tells nothing, and so gets source."""

    bytecode: bool = False
    architecture: str | None = None
    native_matches: bool = False

    @classmethod
    def from_mpy_word(cls, word: int) -> "Target":
        number = word >> 10 & 15
        architecture = _ARCHITECTURES[number] if number < len(_ARCHITECTURES) else None
        bytecode = word & 255 == _BYTECODE_VERSION
        matches = bytecode and word >> 8 & 3 == _NATIVE_SUB_VERSION and architecture is not None
        return cls(bytecode, architecture, matches)


def sources() -> dict[str, Path]:
    """Each source file, by its path under a board's lib folder."""
    found = {}
    for package in PACKAGES:
        root = Path(package.__path__[0])
        for path in sorted(root.rglob("*.py")):
            found[f"{root.name}/{path.relative_to(root).as_posix()}"] = path
    return found


def can_compile() -> bool:
    """mpy-cross has no build for some hosts, such as Windows on Arm."""
    return importlib.util.find_spec("mpy_cross") is not None


def write_bundle(folder: Path, target: Target) -> list[str]:
    """Write the files for this target into a folder, and return their paths within it."""
    names = []
    for name, source in sources().items():
        is_native = source.stem.endswith(("viper", "thumb"))
        if source.stem.endswith("thumb") and not (target.architecture or "armv").startswith("armv"):
            continue
        compiled = target.native_matches if is_native else target.bytecode
        names.append(name.removesuffix(".py") + ".mpy" if compiled else name)
        destination = folder / names[-1]
        destination.parent.mkdir(parents=True, exist_ok=True)
        if compiled:
            package = ".".join(name.split("/")[:-1])
            compile_module(source, package, destination, target.architecture if is_native else None)
        else:
            destination.write_bytes(source.read_bytes())
    return names


def compile_module(source: Path, package: str, destination: Path, architecture: str | None) -> None:
    import mpy_cross

    # Tracebacks give the module's name, which a board holds anyway. A file name would cost RAM.
    module = ".".join((package, source.stem)).removesuffix(".__init__")
    arguments = ["-s", module, "-o", str(destination), str(source)]
    if architecture:
        arguments.insert(0, f"-march={architecture}")
    compiler = mpy_cross.run(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    complaint = compiler.communicate()[0]
    if compiler.returncode:
        raise DeviceError(f"mpy-cross failed: {complaint.decode(errors='replace')}")
