"""Ways in which real boards differ from the unix port. A stand-in board calls some as it boots."""

import _thread
import builtins
import os
import sys
import time

import vfs


class _Blocks:
    def __init__(self, size):
        self.data = bytearray(size)

    def readblocks(self, block, buffer, offset=0):
        buffer[:] = self.data[512 * block + offset : 512 * block + offset + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        self.data[512 * block + offset : 512 * block + offset + len(buffer)] = buffer

    def ioctl(self, operation, _):
        return {4: len(self.data) // 512, 5: 512}.get(operation, 0)


def small_filesystem():
    """As on an STM32F411: a FAT volume of 64 KB."""
    blocks = _Blocks(64 * 1024)
    vfs.VfsFat.mkfs(blocks)
    vfs.mount(vfs.VfsFat(blocks), "/small")
    sys.path[:] = ["", "/small/lib"]


class _BlocksInAFile:
    def __init__(self, file):
        self.file = file

    def readblocks(self, block, buffer, offset=0):
        self.file.seek(4096 * block + offset)
        self.file.readinto(buffer)

    def writeblocks(self, block, buffer, offset=0):
        self.file.seek(4096 * block + offset)
        self.file.write(buffer)

    def ioctl(self, operation, _):
        return {4: 212, 5: 4096}.get(operation, 0)


def _copy(source, target):
    for name, kind, *_ in os.ilistdir(source):
        if kind == 0x4000:
            os.mkdir(target + "/" + name)
            _copy(source + "/" + name, target + "/" + name)
        else:
            with open(source + "/" + name, "rb") as old, open(target + "/" + name, "wb") as new:
                new.write(old.read())


def pico_w_flash():
    """Its 848 KB of littlefs, which at first get the files of the stand-in's own folder."""
    is_new = "flash.img" not in os.listdir("..")
    blocks = _BlocksInAFile(open("../flash.img", "w+b" if is_new else "r+b"))  # noqa: SIM115
    if is_new:
        blocks.file.write(bytes(212 * 4096))
        vfs.VfsLfs2.mkfs(blocks, progsize=256)
    vfs.mount(vfs.VfsLfs2(blocks, progsize=256), "/pico")
    if is_new:
        _copy(os.getcwd(), "/pico")
    os.chdir("/pico")
    sys.path[:] = ["", "/pico/lib"]


def read_only_lib():
    """As with a ROMFS, which comes first on the path."""
    vfs.mount(vfs.VfsPosix(os.getcwd() + "/../rom"), "/rom", readonly=True)
    sys.path.insert(1, "/rom/lib")


def _around_imports(change):
    plain = builtins.__import__
    builtins.__import__ = lambda name, *more: change(plain, name, *more)


def no_room_for_native_code():
    def refuse(plain, name, *more):
        if name.endswith(("kernels", "extras", "lessons", "windows")):
            raise MemoryError("memory allocation failed, allocating 1600 bytes for native code")
        return plain(name, *more)

    _around_imports(refuse)


def no_file_names():
    def forget(plain, name, *more):
        module = plain(name, *more)
        for each in list(sys.modules.values()):
            if hasattr(each, "__file__"):
                del each.__file__
        return module

    _around_imports(forget)


def watchdog():
    """Gives `machine` a WDT, which the stand-in enforces through a file, and a Timer."""

    class WDT:
        def __init__(self, timeout=5000):
            self.timeout = timeout
            self.feed()

        def feed(self):
            with open("../fed.new", "w") as file:
                file.write(str(time.time() + self.timeout / 1000))
            os.rename("../fed.new", "../fed")

    class Timer:
        latest = None

        def __init__(self, number):
            Timer.latest = self  # a soft reset would have stopped the others

        def init(self, period, callback):
            def run():
                while time.sleep_ms(period) or Timer.latest is self:
                    callback(self)

            _thread.start_new_thread(run, ())

    class Machine:
        WDT_RESET = 3

        def reset_cause(self):
            return 3 if "bitten" in os.listdir("..") else 1

        def reset(self):
            with open("../fed", "w") as file:
                file.write("0")

    machine = sys.modules["machine"] = Machine()
    machine.WDT, machine.Timer = WDT, Timer
