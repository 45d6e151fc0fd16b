"""Sends frames in order and yields their replies, over a line that may damage or drop any byte."""

import secrets
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import serial

from qceptron_core.files.frames import PAYLOAD_SYMBOLS, Frame, Receiver
from qceptron_core.files.symbols import OVERHEAD
from qceptron_device import protocol

# What the smallest console holds.
WINDOW_BYTES = 127
_FIRST_WAIT, _LEAST_WAIT, _LONGEST_WAIT = 0.5, 0.03, 2.0
# Completes the read of an agent that took a damaged size at its word.
_FILLER = b" " * PAYLOAD_SYMBOLS
_FRAME_BYTES = bytes([ord("#"), *range(128, 256)])
_PROMPTS = (b"\n>>>", b"\x04>", b"to exit\r\n>")
_KEPT_NOISE = 4096
_SEVEN_BITS = bytes(range(128)) * 2

Request = tuple[int, bytes]


class SessionLostError(Exception):
    """The agent has gone, or has started again and forgotten its model."""


class NoAnswerError(SessionLostError):
    """The agent fell silent, which trying again seldom mends."""


@dataclass(frozen=True)
class Reply:
    kind: int
    symbols: bytes

    def numbers(self) -> list[int]:
        groups = zip(*[iter(self.symbols)] * 4, strict=False)
        return [a | b << 7 | c << 14 | d << 21 for a, b, c, d in groups]

    def text(self, start: int = 0) -> str:
        return self.symbols[start:].decode()


@dataclass
class _Sent:
    """A frame on its way."""

    number: int
    size: int
    # It follows a known loss, so it is being sent again whatever becomes of it.
    doomed: bool = False


def _land(flight: deque[_Sent], number: int, unanswered: set[int]) -> bool:
    """Take an answered frame out of flight, with all before it. True on a new loss."""
    if all(sent.number != number for sent in flight):
        return False
    lost = False
    while True:
        sent = flight.popleft()
        lost |= sent.number in unanswered and not sent.doomed
        if sent.number == number:
            break
    for sent in flight:
        sent.doomed |= lost
    return lost


def symbols_of(*numbers: int) -> bytes:
    return bytes(number >> shift & 127 for number in numbers for shift in (0, 7, 14, 21))


def encode(kind: int, sequence: int, symbols: bytes = b"") -> bytes:
    """A frame as it goes on the line."""
    frame = Frame()
    frame.kind, frame.sequence = kind, sequence & 127
    frame.add_symbols(symbols)
    return bytes(frame.seal()[: frame.size + OVERHEAD])


class Channel:
    """Go-back-N. The agent answers every frame that reaches it, so a loss shows at the next reply.

    Only a loss at the very end has to wait for a timeout.
    """

    def __init__(self, port: serial.SerialBase) -> None:
        self.port = port
        self.resent, self.most_ahead = 0, protocol.KEPT_REPLIES
        # What came that was not a frame: banners, logs and tracebacks.
        self.noise = b""
        self._receiver = Receiver()
        self._received: deque[tuple[int, Reply]] = deque()
        self._sent = 0
        self._slowest = _FIRST_WAIT / 4
        # The latest frame that a timeout has sent again, once for each time.
        self._overdue: list[int] = []

    def greet(self, seconds: float, prod: bytes = b"") -> Reply | None:
        """Start a session. None if no agent answers in time, or a REPL shows that none will.

        `prod` goes with each repeat: an agent ignores it, and a REPL shows its prompt.
        """
        nonce = symbols_of(secrets.randbits(28))
        hello = encode(protocol.HELLO, 0, nonce)
        deadline, again, pause = time.monotonic() + seconds, 0.0, 0.1
        self.noise = b""
        while time.monotonic() < deadline and not self.at_prompt():
            if time.monotonic() >= again:
                self._write((prod + _FILLER) * bool(again) + hello)
                again, pause = time.monotonic() + pause, min(2 * pause, _LONGEST_WAIT)
            answer = self._receive()
            if answer and answer[1].kind == protocol.GREETING and answer[1].symbols[:4] == nonce:
                self._sent = 0
                return answer[1]
        return None

    def exchange(self, requests: Iterable[Request], patience: float) -> Iterator[Reply]:
        """Yield each request's reply. After `patience` seconds with none, the session is lost."""
        waiting, frames = iter(requests), dict[int, bytes]()
        replies: dict[int, Reply] = {}
        flight: deque[_Sent] = deque()
        oldest = cursor = self._sent
        timeouts, last_progress = 0, time.monotonic()
        last_reply = last_progress
        while True:
            burst = _FILLER * (timeouts > 1 and not flight)
            while cursor < oldest + (1 if timeouts else self.most_ahead):
                if cursor == self._sent:
                    request = next(waiting, None)
                    if request is None:
                        break
                    frames[cursor] = encode(request[0], cursor, request[1])
                    self._sent += 1
                if cursor not in replies:
                    if sum(sent.size for sent in flight) + len(frames[cursor]) > WINDOW_BYTES:
                        break
                    flight.append(_Sent(cursor, len(frames[cursor])))
                    burst += frames[cursor]
                cursor += 1
            if not frames:
                return
            self._write(burst)

            answer, now = self._receive(), time.monotonic()
            if self.at_prompt() or (answer and answer[1].kind == protocol.NO_SESSION):
                raise SessionLostError("the agent stopped")
            lost = False
            # A slow agent greets each HELLO that was sent while it started.
            if answer and answer[1].kind != protocol.GREETING:
                sequence, reply = answer
                number = oldest + ((sequence - oldest + 64) & 127) - 64
                if number in frames and reply.kind != protocol.EARLY:
                    replies[number] = reply
                elif number in self._overdue:  # it is answered twice, so it was only slow
                    self._overdue.pop()
                    self.resent -= 1
                lost = _land(flight, number, frames.keys() - replies.keys())
                self._slowest = max(now - last_reply, 0.9 * self._slowest)
                last_reply, timeouts = now, 0
            elif now - last_reply > self._wait(timeouts):
                flight.clear()
                self._overdue = [oldest] * (timeouts + 1)
                last_reply, timeouts, lost = now, timeouts + 1, True
            if lost:
                self.resent += 1
                cursor = oldest
            if oldest in replies:
                while oldest in replies:
                    del frames[oldest]
                    yield replies.pop(oldest)
                    oldest += 1
                cursor = max(cursor, oldest)
                last_progress = last_reply = time.monotonic()
            elif now - last_progress > patience:
                raise NoAnswerError(f"no answer for {patience:g} s")

    def _wait(self, timeouts: int) -> float:
        usual = max(_LEAST_WAIT, 4 * self._slowest)
        return max(usual, min(_LONGEST_WAIT, usual * 2.0 ** min(timeouts, 8)))

    def _write(self, data: bytes) -> None:
        if data:
            # A Pico stalls on a whole number of USB packets from Windows.
            self.port.write(data + b" " * (len(data) % 64 == 0))

    def _receive(self) -> tuple[int, Reply] | None:
        """The next reply and its sequence number, or None once the line is quiet or only noisy."""
        receiver = self._receiver
        while not self._received:
            data = self.port.read(receiver.needed())
            position = 0
            while position < len(data):
                position = receiver.feed(data, position, len(data))
                if receiver.ready and receiver.kind >= protocol.GREETING:
                    symbols = bytes(receiver.symbols()).translate(_SEVEN_BITS)
                    self._received.append((receiver.sequence, Reply(receiver.kind, symbols)))
            noise = data.translate(None, _FRAME_BYTES)
            self.noise = (self.noise + noise)[-_KEPT_NOISE:]
            if not self._received and (noise or not data or receiver.needed() == OVERHEAD):
                return None
        return self._received.popleft()

    def at_prompt(self) -> bool:
        return self.noise.rstrip(b" ").endswith(_PROMPTS)
