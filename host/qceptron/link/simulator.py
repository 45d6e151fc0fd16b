"""A virtual board: the real agent and the real core under CPython, behind a socket or a pty."""

import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_CTRL_C = b"\x03"


class VirtualBoard:
    """Like a board whose main.py runs the agent: Ctrl-C ends it, and it starts afresh."""

    def __init__(self, send: Callable[[bytes], object] = len) -> None:
        self.send = send
        self._restart()

    def receive(self, data: bytes) -> None:
        if _CTRL_C in data:
            data = data.rpartition(_CTRL_C)[2]
            self._restart()
        self.agent.receive(data, len(data))

    def _restart(self) -> None:
        from qceptron_device.agent import Agent  # not before `use_flash`

        self.agent = Agent(lambda buffer, count: self.send(bytes(buffer[:count])))


def use_flash(folder: str) -> None:
    """From now on this process keeps its files there, and runs the built copy that it holds."""
    os.chdir(folder)
    sys.path.insert(0, folder)
    Path("qceptron_device/__init__.py").touch()  # or CPython would prefer the installed package
    for name in [name for name in sys.modules if name.startswith("qceptron_")]:
        del sys.modules[name]


def serve_tcp(announce: Callable[[str], None], once: bool = False) -> None:
    """Serve one client at a time on loopback. With `once`, stop when the first has gone."""
    board = VirtualBoard()
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60 if once else 0.5)  # Windows notices Ctrl-C only between waits
        announce(f"socket://127.0.0.1:{server.getsockname()[1]}")
        while True:
            with suppress(OSError), server.accept()[0] as client:
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                board.send = client.sendall
                while data := client.recv(4096):
                    board.receive(data)
            if once:
                return


def serve_pty(announce: Callable[[str], None]) -> None:
    import select
    import tty

    # Our own hold on the port keeps it alive between clients.
    line, port = os.openpty()
    tty.setraw(port)
    os.set_blocking(line, False)

    def send(data: bytes) -> None:
        with suppress(BlockingIOError):  # with no reader, output is dropped as on USB
            os.write(line, data)

    board = VirtualBoard(send)
    announce(os.ttyname(port))
    while select.select([line], [], []):
        board.receive(os.read(line, 4096))


if __name__ == "__main__":
    use_flash(sys.argv[1])
    serve_tcp(lambda url: print(url, flush=True), once=True)
