import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from qceptron import cli

ROOT = Path(__file__).resolve().parents[2]
ROOM = ROOT / "examples/room.csv"
# Python's arguments for mpremote, which otherwise sleeps 10 ms whenever a reply is not there yet.
MPREMOTE = (
    "-c",
    "import sys, time; from mpremote.main import main; sleep = time.sleep\n"
    "time.sleep = lambda seconds: sleep(0.0005 if seconds == 0.01 else seconds)\n"
    "sys.exit(main())",
)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_command(capsys, *arguments):
    """A string is split as a shell would split it; a path is one argument."""
    words = [w for a in arguments for w in (shlex.split(a) if isinstance(a, str) else [str(a)])]
    capsys.readouterr()
    status = cli.run(words)
    return Outcome(status, *capsys.readouterr())
