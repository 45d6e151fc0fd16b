"""Sets qceptron up in .venv, and runs the example or the tests. It needs only Python.

python tools/run.py example [options of `qceptron compare`]
python tools/run.py test [options of pytest]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Checked one by one, as each example has a main.py of its own.
_BOARD_PROGRAMS = (
    ("shared", "device", "host/qceptron/board_scripts", "--exclude", "examples/gestures"),
    ("device/examples/gestures",),
)


def python(*arguments: str) -> None:
    status = subprocess.run([PYTHON, *arguments], cwd=ROOT, check=False).returncode
    if status:
        sys.exit(status)


def install(requirement: str) -> None:
    """Install once for each state of pyproject.toml."""
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + requirement.encode())
    stamp = ENVIRONMENT / f"installed-{state.hexdigest()[:12]}"
    if not stamp.exists():
        print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr, flush=True)
        venv.create(ENVIRONMENT, with_pip=True)
        python("-m", "pip", "install", "--quiet", "--editable", requirement)
        stamp.touch()


def example(options: list[str]) -> None:
    install(".")
    python("-m", "qceptron", "compare", "examples/room.csv", *options)


def test(options: list[str]) -> None:
    install(".[dev]")
    python("tools/runtimes.py")
    if not options:
        python("-m", "ruff", "check", ".")
        python("-m", "ruff", "format", "--check", ".")
        python("-m", "mypy")
        for program in _BOARD_PROGRAMS:
            python("-m", "mypy", "--config-file", "tools/board-mypy.ini", *program)
    python("-m", "pytest", *(options or ["--numprocesses", "3", "--dist", "worksteal"]))


if __name__ == "__main__":
    jobs = {"example": example, "test": test}
    if tuple(sys.version_info) < (3, 11):
        sys.exit("qceptron needs Python 3.11 or later")
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    jobs[sys.argv[1]](sys.argv[2:])
