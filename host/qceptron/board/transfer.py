"""Looks at a board's files and changes them, through its raw REPL and the scripts in scripts/."""

import hashlib
import json
import re
import zlib
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from itertools import chain

from qceptron.link.connection import Connection
from qceptron.link.device import Device
from qceptron.link.repl import ReplSilentError, ScriptError, guarded
from qceptron.translate.bundle import Target

PACKAGES = ("qceptron_core", "qceptron_device")
# A new install is put together and tested here, beside the old one.
STAGING = "qceptron_new"
# Our scripts show their progress, but one step of theirs can take long under an emulator.
_SILENCE_FACTOR = 8
# With its line end, a line of base64 fits the smallest console.
_LINE_BYTES = 90
_TRIES = 3


@dataclass(frozen=True)
class Survey:
    runtime: str
    release: tuple[int, ...]
    target: Target
    platform: str
    # The first `lib` on the board's path that can be written to; empty if there is none.
    lib: str
    # The chip's id, if `lib` can be written to only through the board's drive.
    uid: str
    # The filesystem's block size and free bytes, if it tells them; and its size in bytes, or 0.
    room: tuple[int, int] | None
    size: int
    # The digest of each file in our packages, and of each that waits in the staging folder.
    installed: dict[str, str]
    staged: dict[str, str]


def is_digest_of(data: bytes, digest: object) -> bool:
    """A board gives the start of a SHA-256, or a CRC-32 if it has no `hashlib.sha256`."""
    return digest in (hashlib.sha256(data).hexdigest()[:16], f"{zlib.crc32(data):08x}")


def run(board: Connection, code: str) -> str:
    """On a clean heap. Raises ScriptError, ReplSilentError, or OSError if the port has gone."""
    return board.take_console().run(guarded(code), _SILENCE_FACTOR * board.timeout)


def told(printed: str) -> Iterator[list[object]]:
    """What a script has told, among whatever else the board printed."""
    for text in re.findall(r"<<(\[.*?\])>>", printed):
        with suppress(ValueError):
            yield json.loads(text)


def _script(name: str, call: str) -> str:
    path = resources.files("qceptron").joinpath("board", "scripts", f"{name}.py")
    return re.sub(r"(?m)^ *#.*\n|^\n", "", path.read_text("utf-8")) + call


def survey(board: Connection) -> Survey:
    files, total = dict[str, str](), 0
    for fact in told(run(board, _script("survey", f"survey({[*PACKAGES, STAGING]})"))):
        match fact:
            case ["file", str(path), str(digest)]:
                files[path] = digest
                total += sum((path + digest).encode())
            case [
                "board",
                [str(runtime), list(release), int(word), str(platform)],
                str(lib),
                str(uid),
                room,
                check,
            ] if check == total:
                prefix = STAGING + "/"
                return Survey(
                    runtime,
                    tuple(release),
                    Target.from_mpy_word(word, runtime),
                    platform,
                    lib,
                    uid,
                    (room[1], room[1] * room[4]) if isinstance(room, list) else None,
                    room[1] * room[2] if isinstance(room, list) else 0,
                    {path: files[path] for path in files if not path.startswith(prefix)},
                    {p.removeprefix(prefix): files[p] for p in files if p.startswith(prefix)},
                )
    raise ReplSilentError


def holds(board: Connection, path: str, data: bytes) -> bool:
    """Whether the board reads this from that file. A noisy line gets some more tries."""
    for _ in range(_TRIES):
        with suppress(ScriptError, ReplSilentError, OSError):
            facts = told(run(board, _script("survey", f"tell(digest({path!r}))")))
            if any(is_digest_of(data, digest) for fact in facts for digest in fact):
                return True
    return False


def stage(board: Connection, lib: str, files: Mapping[str, bytes | None]) -> None:
    """Write files into the staging folder. For None, the board copies its installed one."""

    def lines(name: str, data: bytes | None) -> list[bytes]:
        if data is None:
            return [b"=" + name.encode()]
        parts = (data[at : at + _LINE_BYTES] for at in range(0, len(data), _LINE_BYTES))
        return [b"+" + name.encode(), *map(b64encode, parts), b""]

    repl = board.take_console()
    repl.start(guarded(_script("receive", f"receive({lib!r}, {STAGING!r})")), board.timeout)
    repl.feed(chain(*map(lines, files, files.values()), [b""]), 4 * board.timeout)


class ThroughRepl:
    """The changes that an install makes, on a board whose Python may write to its own files."""

    def __init__(self, board: Connection, lib: str) -> None:
        self._board, self._lib = board, lib

    def room(self, survey: Survey) -> tuple[int, int] | None:
        return survey.room

    def stage(self, files: Mapping[str, bytes | None]) -> None:
        stage(self._board, self._lib, files)

    def commit(self, stale: list[str], names: list[str]) -> None:
        """Remove the stale files, then move the staged ones into place, the last name last."""
        call = f"commit({self._lib!r}, {STAGING!r}, {stale!r}, {names[-1]!r})"
        run(self._board, _script("commit", call))

    def discard_staged(self) -> None:
        run(self._board, _script("commit", f"discard({f'{self._lib}/{STAGING}'!r})"))

    def store(self, model: bytes) -> str | None:
        """Returns the name of the copy kept of the model before it."""
        agent = Device(self._board)
        return agent.persist(lambda: agent.store(model))
