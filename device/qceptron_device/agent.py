"""The board's end of the link. It acts on each frame once, in order, however often it comes."""

import sys

from qceptron_core import __version__
from qceptron_core.files.frames import PAYLOAD_SYMBOLS, Frame, Receiver
from qceptron_core.files.symbols import OVERHEAD
from qceptron_core.hints import Callable
from qceptron_device import firmware, protocol
from qceptron_device.commands import Commands


class Agent:
    """`write(buffer, count)` sends bytes. `at_repl` tells the host that a REPL lies beneath."""

    def __init__(self, write: "Callable[[bytearray, int], object]", at_repl: bool = False) -> None:
        self.commands = Commands()
        self.finished = False
        self._write, self._at_repl = write, at_repl
        self._request = Receiver()
        self._replies = [Frame() for _ in range(protocol.KEPT_REPLIES)]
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
            if request.ready and request.kind < protocol.GREETING:
                reply = self._reply_to(request)
                self._write(reply.seal(), reply.size + OVERHEAD)

    def _reply_to(self, request: Frame) -> Frame:
        sequence = request.sequence
        reply = self._replies[sequence % protocol.KEPT_REPLIES]
        if sequence == self._expected and request.kind != protocol.HELLO:
            self._expected = (sequence + 1) & 127
            reply.kind, reply.sequence, reply.size = protocol.DONE, sequence, 0
            self.finished = request.kind == protocol.QUIT
            try:
                if not self.finished:
                    self.commands.run(request, reply)
            except MemoryError:
                self.commands = Commands()
                reply.kind, reply.size = protocol.NO_MEMORY, 0
            except (ValueError, OSError, AssertionError, RuntimeError) as error:
                reply.kind, reply.size = protocol.REFUSED, 0
                if firmware.is_out_of_stack(error):
                    reply.add_symbols(b"raise CIRCUITPY_PYSTACK_SIZE in settings.toml")
                else:
                    reply.add_symbols(str(error).encode()[:PAYLOAD_SYMBOLS])
            return reply

        notice = self._notice
        notice.sequence, notice.size = sequence, 0
        if request.kind == protocol.HELLO and request.size >= 4:
            self._greet(request.number(0))
        elif self._expected is None:
            notice.kind = protocol.NO_SESSION
        elif reply.kind and reply.sequence == sequence:
            return reply
        else:
            notice.kind = protocol.EARLY
        return notice

    def _greet(self, nonce: int) -> None:
        self._expected = 0
        for reply in self._replies:
            reply.kind = 0
        runtime = sys.implementation
        release = "%d.%d.%d" % tuple(runtime.version[:3])
        self._notice.kind = protocol.GREETING
        self._notice.add_number(nonce)
        self._notice.add_number(protocol.PROTOCOL << 1 | self._at_repl)
        about = " ".join((__version__, runtime.name, release, sys.platform.replace(" ", "-")))
        self._notice.add_symbols(about.encode()[: PAYLOAD_SYMBOLS - 8])


def main(at_repl: bool = False) -> None:
    """Serve on the board's console. Ctrl-C ends it, as it would any program."""
    source, sink = firmware.console()
    Agent(sink.write, at_repl).serve(source.readinto)
