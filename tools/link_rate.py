"""Measures `compare` over a simulated 115200-baud line, against bare 16-bit samples and labels."""

import heapq
import select
import socket
import threading
import time

import numpy as np

import qceptron
from qceptron.link.simulator import VirtualBoard

_BYTE_SECONDS = 10 / 115200
_INPUTS, _ROWS = 16, 1500
_BARE_BYTES = 2 * _INPUTS + 2


def serve(server: socket.socket, latency: float) -> None:
    """Each direction carries a byte at a time. Replies then wait for the adapter's next tick."""
    client = server.accept()[0]
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    arrivals: list[tuple[float, bool, bytes]] = []
    free_at = {True: 0.0, False: 0.0}

    def carry(data: bytes, to_board: bool) -> None:
        due = free_at[to_board] = (
            max(free_at[to_board], time.monotonic()) + len(data) * _BYTE_SECONDS
        )
        if latency and not to_board:
            due += latency - due % latency + due % latency * 1e-6  # the last term keeps their order
        heapq.heappush(arrivals, (due, to_board, data))

    board = VirtualBoard(lambda data: carry(data, False))
    while True:
        wait = max(0, arrivals[0][0] - time.monotonic()) if arrivals else None
        if select.select([client], [], [], wait)[0]:
            if not (data := client.recv(12)):
                return
            carry(data, True)
        while arrivals and arrivals[0][0] <= time.monotonic():
            _, to_board, data = heapq.heappop(arrivals)
            (board.receive if to_board else client.sendall)(data)


def share_of_bare_rate(latency: float) -> float:
    """Over the whole of `compare`, with its setup and the final read of the model."""
    values = np.random.default_rng(0).integers(0, 4096, (_ROWS, _INPUTS))
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=(server, latency), daemon=True).start()
        url, compare = f"socket://127.0.0.1:{server.getsockname()[1]}", qceptron.compare
        start = time.monotonic()
        result = compare(values, values[:, 0] > 2048, device=url, epochs=3)
        seconds = time.monotonic() - start
    assert result.passed
    return (result.steps + len(result.plan.scored)) * _BARE_BYTES * _BYTE_SECONDS / seconds


if __name__ == "__main__":
    for latency in (0, 0.016):
        print(
            f"{latency * 1000:.0f} ms latency: {share_of_bare_rate(latency):.0%} of the bare rate"
        )
