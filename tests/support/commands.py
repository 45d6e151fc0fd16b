import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from qceptron import cli

ROOT = Path(__file__).resolve().parents[2]
ROOM = ROOT / "examples/room.csv"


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
