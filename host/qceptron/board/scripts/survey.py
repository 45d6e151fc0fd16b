# Runs on a board before and after an install. It may rely on nothing of qceptron's.
import binascii
import hashlib
import json
import os
import sys


def hashes(lib: str, folder: str) -> "dict[str, str]":
    found: dict[str, str] = {}
    try:
        names = os.listdir(lib + "/" + folder)
    except OSError:
        return found
    found[folder] = "folder"
    for name in names:
        path = folder + "/" + name
        if os.stat(lib + "/" + path)[0] & 0x4000:
            found.update(hashes(lib, path))
        else:
            with open(lib + "/" + path, "rb") as file:
                digest = hashlib.sha256()
                while chunk := file.read(512):
                    digest.update(chunk)
            found[path] = binascii.hexlify(digest.digest()).decode()
    return found


lib = ([path for path in sys.path if path.endswith("lib")] + ["/lib"])[0]
files = hashes(lib, "qceptron_core")
files.update(hashes(lib, "qceptron_device"))
python = sys.implementation
print(json.dumps([python.version[:3], getattr(python, "_mpy", 0), sys.platform, lib, files]))
