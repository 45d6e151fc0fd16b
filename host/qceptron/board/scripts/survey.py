# Runs on a board, followed by a call of `survey`. It may rely on nothing of qceptron's.
import binascii
import errno
import hashlib
import json
import os
import sys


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


def tell_files(lib: str, path: str) -> int:
    # Returns the sum of what it has told, by which the host knows that none was lost.
    if is_folder(lib + "/" + path):
        return sum([tell_files(lib, path + "/" + name) for name in os.listdir(lib + "/" + path)])
    with open(lib + "/" + path, "rb") as file:
        digest = hashlib.sha256()
        while chunk := file.read(512):
            digest.update(chunk)
    start = binascii.hexlify(digest.digest()[:8])
    tell("file", path, start.decode())
    return sum(path.encode() + start)


def survey(folders: "list[str]") -> None:
    libs = [path for path in sys.path if path.endswith("/lib")] or ["/lib"]
    lib = next(filter(is_writable, libs), "")
    room = os.statvfs(nearest(lib))[:5] if lib and hasattr(os, "statvfs") else None
    total = sum([tell_files(lib, name) for name in folders if lib and is_folder(lib + "/" + name)])
    python = sys.implementation
    tell("board", python.version[:3], getattr(python, "_mpy", 0), sys.platform, lib, room, total)
