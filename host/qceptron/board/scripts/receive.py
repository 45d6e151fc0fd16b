# Runs on a board, followed by a call of `receive`. transfer.py is the other end.
import binascii
import os
import sys


def ask() -> str:
    # One line is asked for at a time, so that the smallest console cannot overflow.
    sys.stdout.write("\x06")
    return str(sys.stdin.readline().strip())


def make_parents(path: str) -> None:
    parts = path.split("/")
    for count in range(2, len(parts)):
        try:
            os.stat("/".join(parts[:count]))
        except OSError:
            os.mkdir("/".join(parts[:count]))


def receive(lib: str, staging: str) -> None:
    # A file is "+NAME", lines of base64 and an empty line; or "=NAME" to copy the installed one.
    while head := ask():
        path = "%s/%s/%s" % (lib, staging, head[1:])
        make_parents(path)
        with open(path, "wb") as file:
            if head[0] == "=":
                with open(lib + "/" + head[1:], "rb") as installed:
                    while chunk := installed.read(512):
                        file.write(chunk)
            else:
                while line := ask():
                    file.write(binascii.a2b_base64(line))
