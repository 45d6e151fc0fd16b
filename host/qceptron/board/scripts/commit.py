# Runs on a board, followed by a call of `commit` or `discard`.
import os

import micropython


def exists(path: str) -> bool:
    try:
        return bool(os.stat(path))
    except OSError:
        return False


def discard(path: str) -> None:
    print("<<")  # still at work
    if not exists(path):
        return
    if os.stat(path)[0] & 0x4000:
        for name in os.listdir(path):
            discard(path + "/" + name)
        os.rmdir(path)
    else:
        os.remove(path)


def move(source: str, target: str, last: str) -> None:
    if not os.stat(source)[0] & 0x4000:
        discard(target)
        os.rename(source, target)
        return
    if not exists(target):
        os.mkdir(target)
    for name in sorted(os.listdir(source), key=lambda name: last.startswith(source + "/" + name)):
        move(source + "/" + name, target + "/" + name, last)
    os.rmdir(source)


def commit(lib: str, staging: str, stale: "list[str]", last: str) -> None:
    set_interrupt = getattr(micropython, "kbd_intr", lambda _: None)
    set_interrupt(-1)  # half of this would leave neither install working
    try:
        for name in stale:
            discard(lib + "/" + name)
            folder = lib + "/" + name.rpartition("/")[0]
            if name.count("/") > 1 and exists(folder) and not os.listdir(folder):
                os.rmdir(folder)  # an empty one takes 8 KB
        if exists(lib + "/" + staging):
            move(lib + "/" + staging, lib, "%s/%s/%s" % (lib, staging, last))
    finally:
        set_interrupt(3)
