"""The board's end of the link. It acts on each frame once, in order, however often it comes."""

import sys

from qceptron_core import __version__
from qceptron_core.files.frames import OVERHEAD, PAYLOAD_SYMBOLS, Frame, Receiver
from qceptron_core.runtime import const
from qceptron_device.commands import Commands

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

_PROTOCOL = const(2)
_KEPT_REPLIES = const(4)
_HELLO = const(1)
_QUIT = const(15)
_GREETING = const(64)
_DONE = const(65)
_EARLY = const(66)
_NO_SESSION = const(67)
_REFUSED = const(68)
_NO_MEMORY = const(69)


class Agent:
    """`write(buffer, count)` sends bytes. `at_repl` tells the host that a REPL lies beneath."""

    def __init__(self, write: "Callable[[bytearray, int], object]", at_repl: bool = False) -> None:
        self.commands = Commands()
        self.finished = False
        self._write, self._at_repl = write, at_repl
        self._request = Receiver()
        self._replies = [Frame() for _ in range(_KEPT_REPLIES)]
        self._notice = Frame()
        self._expected: int | None = None

    def serve(self, read_into: "Callable[[bytearray, int], int | None]") -> None:
        """Answer frames until the host quits or the input ends."""
        data = bytearray(PAYLOAD_SYMBOLS + OVERHEAD)
        while not self.finished:
            count = read_into(data, self._request.needed())
            if not count:
                return
            self.receive(data, count)

    def receive(self, data: "bytes | bytearray", count: int) -> None:
        request, position = self._request, 0
        while position < count:
            position = request.feed(data, position, count)
            if request.ready and request.kind < _GREETING:
                reply = self._reply_to(request)
                self._write(reply.seal(), reply.size + OVERHEAD)

    def _reply_to(self, request: Frame) -> Frame:
        sequence = request.sequence
        reply = self._replies[sequence % _KEPT_REPLIES]
        if sequence == self._expected and request.kind != _HELLO:
            self._expected = (sequence + 1) & 127
            reply.kind, reply.sequence, reply.size = _DONE, sequence, 0
            self.finished = request.kind == _QUIT
            try:
                if not self.finished:
                    self.commands.run(request, reply)
            except MemoryError:
                self.commands = Commands()
                reply.kind, reply.size = _NO_MEMORY, 0
            except (ValueError, OSError, AssertionError) as error:
                reply.kind, reply.size = _REFUSED, 0
                reply.add_symbols(str(error).encode()[:PAYLOAD_SYMBOLS])
            return reply

        notice = self._notice
        notice.sequence, notice.size = sequence, 0
        if request.kind == _HELLO and request.size >= 4:
            self._greet(request.number(0))
        elif self._expected is None:
            notice.kind = _NO_SESSION
        elif reply.kind and reply.sequence == sequence:
            return reply
        else:
            notice.kind = _EARLY
        return notice

    def _greet(self, nonce: int) -> None:
        self._expected = 0
        for reply in self._replies:
            reply.kind = 0
        runtime = sys.implementation
        release = "%d.%d.%d" % tuple(runtime.version[:3])
        self._notice.kind = _GREETING
        self._notice.add_number(nonce)
        self._notice.add_number(_PROTOCOL << 1 | self._at_repl)
        about = " ".join((__version__, runtime.name, release, sys.platform))
        self._notice.add_symbols(about.encode()[: PAYLOAD_SYMBOLS - 8])


def main(at_repl: bool = False) -> None:
    """Serve on MicroPython's console. Ctrl-C ends it, as it would any program."""
    Agent(sys.stdout.buffer.write, at_repl).serve(sys.stdin.buffer.readinto)  # type: ignore[arg-type,attr-defined,unused-ignore]
