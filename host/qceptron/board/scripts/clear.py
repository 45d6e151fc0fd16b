# Runs on a board, followed by a call of `clear`.
import os


def clear(stale: "list[str]", folders: "list[str]") -> None:
    for path in stale:
        os.remove(path)
    for path in folders:
        try:
            os.stat(path)
        except OSError:
            os.mkdir(path)
