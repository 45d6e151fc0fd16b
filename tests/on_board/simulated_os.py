"""Installed beside the simulated `machine` as `os`: the unix port's own has no `uname`."""

from uos import *  # noqa: F403


class uname:
    def __init__(self):
        with open("board.txt") as file:
            self.machine = file.read()
