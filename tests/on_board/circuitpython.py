"""Gives a unix port, MicroPython's or CircuitPython's, the modules of a CircuitPython board.

support/circuitpython_board.py plays the supervisor. Both follow the source of CircuitPython 10.2.1.
"""

import builtins
import io
import os
import sys
import time

_exits = []


class _Module:
    def __init__(self, **names):
        for name, value in names.items():
            setattr(self, name, value)


class _SwappedMagic:
    """A filesystem from which MicroPython imports only the .mpy files that CircuitPython would."""

    def __init__(self, files):
        self._files = files

    def __getattr__(self, name):
        return getattr(self._files, name)

    def open(self, path, mode):
        with self._files.open(path, mode) as file:
            data = file.read()
        if path.endswith(".mpy"):
            data = {b"C": b"M", b"M": b"C"}[data[:1]] + data[1:]
        return io.BytesIO(data)


def _mount_drive(read_only):
    drive = os.VfsPosix(os.getcwd())
    os.umount("/")
    if sys.implementation.name == "circuitpython":
        os.mount(drive, "/", readonly=read_only)
    else:
        os.mount(_SwappedMagic(drive), "/", readonly=read_only)
        builtins.open = lambda path, mode="r": drive.open(path, mode)
    os.chdir("/")
    sys.path.clear()
    sys.path.extend(["", "/", "/lib"])


def _unregister(function):
    _exits[:] = [entry for entry in _exits if entry[0] is not function]


def boot(uid, has_usb):
    """A board without USB has no drive, so its Python may write."""
    modules, read_only = sys.modules, [has_usb]
    modules["storage"] = _Module(remount=lambda _, readonly=False: read_only.append(readonly))
    if "boot.py" in os.listdir():
        with open("boot.py") as file:
            exec(file.read(), {})
    _mount_drive(read_only[-1])

    read, write = sys.stdin.buffer.readinto, sys.stdout.buffer.write
    if has_usb:
        modules["usb_cdc"] = _Module(console=_Module(readinto=read, write=write, connected=True))
    modules["sys"] = _Module(
        implementation=_Module(name="circuitpython", version=(10, 2, 1, ""), _mpy=0x306),
        platform="MicroChip SAMD51",
        stdin=_Module(readinto=sys.stdin.readinto, readline=sys.stdin.readline),
        stdout=_Module(write=sys.stdout.write),
        modules=modules,
        path=sys.path,
    )
    names = "chdir getcwd listdir mkdir remove rmdir stat statvfs"
    modules["os"] = _Module(
        # With a root of its own, CircuitPython's VfsPosix gets the rename of a full path wrong.
        rename=lambda old, new: os.rename(old.lstrip("/"), new.lstrip("/")),
        **{name: getattr(os, name) for name in names.split()},
    )
    modules["time"] = _Module(sleep=time.sleep, monotonic_ns=time.time_ns)
    modules["supervisor"] = _Module(ticks_ms=lambda: time.ticks_ms() & 0x1FFFFFFF)
    modules["microcontroller"] = _Module(cpu=_Module(uid=bytearray.fromhex(uid)))
    modules["atexit"] = _Module(
        register=lambda function, *arguments: _exits.append((function, arguments)),
        unregister=_unregister,
    )
    for name in ("hashlib", "machine", "micropython"):
        modules[name] = _Module()


def program():
    with open("code.py") as file:
        return compile(file.read(), "code.py", "exec")


def show(error):
    if hasattr(sys, "print_exception"):
        sys.print_exception(error)
    else:
        __import__("traceback").print_exception(error)


def end():
    for function, arguments in reversed(_exits):
        try:
            function(*arguments)
        except Exception as error:
            show(error)
