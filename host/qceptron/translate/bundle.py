"""The built copy of the board's code: the files that `flash` sends and the simulators run."""

import hashlib
import importlib.util
import json
import re
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import platformdirs

from qceptron.errors import DeviceError
from qceptron.translate.merging import Merger, Module
from qceptron.translate.natives import native_modules
from qceptron.translate.plan import PARTS
from qceptron.translate.statements import sources

# In the order that sys.implementation._mpy numbers them.
ARCHITECTURES = (
    None, "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp",
    "xtensa", "xtensawin", "rv32imc", "rv64imc",
)  # fmt: skip
_BYTECODE_VERSION = 6
_NATIVE_SUB_VERSION = 3
# That release compiles viper wrongly on Xtensa, and crashes. mpy-cross's output is sound.
_XTENSA_GUARD = "import sys\nassert sys.implementation.version[:2] != (1, 25)\n"


@dataclass(frozen=True)
class Target:
    """What a board can load. The default tells nothing, and so gets source with no native code."""

    bytecode: bool = False
    architecture: str | None = None
    native_matches: bool = False
    # Without it, an Arm board gets all of its native code in viper, as other boards do.
    takes_thumb: bool = True
    # The first byte of a .mpy file.
    magic: bytes = b"M"

    @classmethod
    def from_mpy_word(cls, word: int, runtime: str = "micropython") -> "Target":
        bytecode = word & 255 == _BYTECODE_VERSION
        if runtime == "circuitpython":
            # Its bytecode is MicroPython's. Its objects are not, and our native code reads those.
            return cls(bytecode, magic=b"C")
        number = word >> 10 & 15
        architecture = ARCHITECTURES[number] if number < len(ARCHITECTURES) else None
        matches = bytecode and word >> 8 & 3 == _NATIVE_SUB_VERSION and architecture is not None
        return cls(bytecode, architecture, matches)


def can_compile() -> bool:
    """mpy-cross has no build for some hosts, such as Windows on Arm."""
    return importlib.util.find_spec("mpy_cross") is not None


def files_for(target: Target) -> dict[str, bytes]:
    """By their paths under a board's lib folder."""
    files, architecture = dict[str, bytes](), target.architecture
    for name, module in built(None).items():
        files |= _file(name, module.text, target.bytecode, None)
    for name, module in built(_family_of(target)).items() if architecture else ():
        is_guarded = not target.native_matches and str(architecture).startswith("xtensa")
        text = _XTENSA_GUARD * is_guarded + module.text
        files |= _file(name, text, target.native_matches, architecture)
    return {
        name: target.magic + data[1:] if name.endswith(".mpy") else data
        for name, data in files.items()
    }


def _family_of(target: Target) -> str:
    """An architecture whose native modules have the same text."""
    architecture, can_thumb = str(target.architecture), importlib.util.find_spec("llvmlite")
    if architecture.startswith(("armv6m", "armv7")) and target.takes_thumb and can_thumb:
        return architecture[:6].replace("armv7e", "armv7m")
    return "x64" if "64" in architecture else "x86"


def _file(name: str, text: str, compiles: bool, architecture: str | None) -> dict[str, bytes]:
    path = name.replace(".", "/") if "." in name else f"{name}/__init__"
    if compiles:
        return {f"{path}.mpy": compiled(text, name, architecture)}
    return {f"{path}.py": re.sub(r"(?m)^(    )+", lambda found: found[0][::4], text).encode()}


def write_bundle(folder: Path, target: Target) -> list[str]:
    """Write the files for this target into a folder, and return their paths within it."""
    files = files_for(target)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return list(files)


@cache
def built(architecture: str | None) -> dict[str, Module]:
    """An architecture's native modules, or for None those that every board gets.

    A build takes a second or two, so it is kept on disk.
    """
    digest = hashlib.sha256(str(architecture).encode())
    for path in (*sources().values(), *sorted(Path(__file__).parent.glob("*.py"))):
        digest.update(path.read_bytes())
    kept = platformdirs.user_cache_path("qceptron") / f"{digest.hexdigest()[:32]}.json"
    with suppress(OSError, ValueError):
        return {name: Module(**entry) for name, entry in json.loads(kept.read_bytes()).items()}
    modules = _build(architecture)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps({name: asdict(module) for name, module in modules.items()}))
    return modules


def _build(architecture: str | None) -> dict[str, Module]:
    merger = Merger()
    if architecture:
        return {n: Module(text, []) for n, text in native_modules(architecture, merger).items()}
    return {part.name: merger.module(part) for part in PARTS}


def traced(traceback: str) -> str:
    """A board's traceback, with the source's file and line after each of the built copy's."""

    def with_origin(found: re.Match[str]) -> str:
        module = built(None).get(found[1].replace("/", ".").removesuffix(".__init__"))
        line, function = int(found[2]), found[3]
        if not module or line > len(module.origins) or not module.origins[line - 1]:
            return found[0]
        # The board may have another release, or the source itself, whose lines are not these.
        begun = re.findall(r"def (\w+)", "\n".join(module.text.splitlines()[:line]))
        is_ours = function in begun[-2:] or function.startswith("<")
        return f"{found[0]} ({module.origins[line - 1]})" if is_ours else found[0]

    frame = r'File ".*?(qceptron_\w+(?:[./]\w+)??)(?:\.py)?", line (\d+), in (\S+)'
    return re.sub(frame, with_origin, traceback)


@cache
def compiled(text: str, module: str, architecture: str | None) -> bytes:
    import mpy_cross

    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "module.py"), Path(folder, "module.mpy")
        source.write_text(text, "utf-8")
        # Tracebacks give the module's name, which a board holds anyway. A file name would cost RAM.
        arguments = ["-s", module, "-o", str(output), str(source)]
        arguments += [f"-march={architecture}"] * bool(architecture)
        compiler = mpy_cross.run(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        complaint = compiler.communicate()[0]
        if compiler.returncode:
            raise DeviceError(f"mpy-cross failed: {complaint.decode(errors='replace')}")
        return output.read_bytes()
