# Runs on a board, followed by a call of `survey`. It may rely on nothing of qceptron's.
import binascii
import errno
import json
import os
import sys

try:
    from hashlib import sha256
except ImportError:
    sha256 = None  # type: ignore[assignment,misc]


def tell(*fact: object) -> None:
    # One write with marks around it, as a timer or a thread may be printing too.
    print("<<%s>>" % json.dumps(fact))


def is_folder(path: str) -> bool:
    try:
        return bool(os.stat(path)[0] & 0x4000)
    except OSError:
        return False


def nearest(lib: str) -> str:
    return lib if is_folder(lib) else lib[:-4] or "/"


def is_writable(lib: str) -> bool:
    probe = nearest(lib).rstrip("/") + "/qceptron.tmp"
    try:
        open(probe, "wb").close()
        os.remove(probe)
    except (OSError, ValueError) as error:
        return bool(error.args[0] == getattr(errno, "ENOSPC", 28))
    return True


def digest(path: str) -> str:
    state, crc = sha256 and sha256(), 0  # type: ignore[truthy-function]
    with open(path, "rb") as file:
        while chunk := file.read(512):
            if state:
                state.update(chunk)
            else:
                crc = binascii.crc32(chunk, crc)
    return str(binascii.hexlify(state.digest()[:8]).decode()) if state else "%08x" % crc


def chip_id() -> str:
    try:
        return str(binascii.hexlify(__import__("microcontroller").cpu.uid).decode().upper())
    except (ImportError, AttributeError):
        return ""


def tell_files(lib: str, path: str) -> int:
    # Returns the sum of what it has told, by which the host knows that none was lost.
    if is_folder(lib + "/" + path):
        # On a drive, macOS keeps a hidden "._NAME" beside each file.
        names = [name for name in os.listdir(lib + "/" + path) if not name.startswith("._")]
        return sum([tell_files(lib, path + "/" + name) for name in names])
    start = digest(lib + "/" + path)
    tell("file", path, start)
    return sum((path + start).encode())


def survey(folders: "list[str]") -> None:
    libs = [path for path in sys.path if path.endswith("/lib")] or ["/lib"]
    lib = (list(filter(is_writable, libs)) or [""])[0]  # many builds take no default in `next`
    # Where Python may not write, the computer may, through the drive that has this id.
    uid = "" if lib else chip_id()
    lib = libs[0] if uid else lib
    room = os.statvfs(nearest(lib))[:5] if lib and hasattr(os, "statvfs") else None
    total = sum([tell_files(lib, name) for name in folders if lib and is_folder(lib + "/" + name)])
    python = sys.implementation
    firmware = python.name, python.version[:3], getattr(python, "_mpy", 0), sys.platform
    tell("board", firmware, lib, uid, room, total)
