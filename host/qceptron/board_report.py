"""`doctor`: a short check of a board, as a block of text that its owner can send to us."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from qceptron.board.timing import bench
from qceptron.errors import DeviceError
from qceptron.jobs import compare
from qceptron.link import discovery
from qceptron.link.connection import DEFAULT_TIMEOUT, Notify
from qceptron.link.device import connect
from qceptron_core import __version__

_ROWS, _INPUTS, _CLASSES = 40, 12, 3


@dataclass(frozen=True)
class BoardReport:
    """What `doctor` returns. `str` gives the block to send us.

    Attributes:
        lines: what was found, by heading.
        failures: the headings of the checks that failed.
    """

    lines: dict[str, str]
    failures: tuple[str, ...]

    @property
    def passed(self) -> bool:
        """Whether every check passed."""
        return not self.failures

    def __str__(self) -> str:
        lines = self.lines | {"Result": "PASS" if self.passed else "FAIL"}
        return "\n".join(["```text", *(f"{k:<11}{v}" for k, v in lines.items()), "```"])


def doctor(
    device: str = "auto", *, timeout: float = DEFAULT_TIMEOUT, notify: Notify | None = None
) -> BoardReport:
    """Test a board's kernels, learning and speed. No file on it changes.

    Args:
        device: "auto", a serial port or a pyserial URL.
        timeout, notify: as for `compare`.

    Returns:
        A BoardReport. A failed check makes `passed` false.

    Raises:
        DeviceError: the board cannot be reached at all.
    """
    with connect(device, timeout, notify) as agent:
        who, port = agent.identity, agent.connection.name
        verdicts = agent.persist(agent.self_tests)
        unsaved = agent.persist(agent.save_failure)
    usb = next((found.usb_id for found in discovery.find_ports() if found.name == port), None)
    used, unused = ([name for name in verdicts if verdicts[name] == kind] for kind in (True, False))
    lines = {
        "Host": f"qceptron {__version__}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.machine()}",
        "Board": f"{who.runtime} {who.release} on {who.platform}" + f", USB {usb}" * bool(usb),
        "Native": " ".join(used) or "none",
        "Not used": " ".join(unused) or "none",
    }
    link: dict[str, Any] = {"device": port, "timeout": timeout, "notify": notify}
    values = np.random.default_rng(0).normal(size=(_ROWS, _INPUTS))
    checks: dict[str, Callable[[], tuple[bool, str]]] = {
        "Classes": partial(
            _compared, values, values[:, :_CLASSES].argmax(axis=1), teach=True, **link
        ),
        "Values": partial(_compared, values, values.sum(axis=1), **link),
        "Speed": partial(_timed, **link),
    }
    failures = ["Saving"] if unsaved else []
    lines |= dict.fromkeys(failures, unsaved or "")
    for heading, check in checks.items():
        try:
            passed, lines[heading] = check()
        except DeviceError as error:
            passed, lines[heading] = False, str(error)
        failures += [heading] * (not passed)
    return BoardReport(lines, tuple(failures))


def _compared(*data: Any, **options: Any) -> tuple[bool, str]:
    result = compare(*data, epochs=1, **options)
    verdict = "; ".join(result.failures) or f"{result.steps} steps right"
    unchecked = f"; no RAM to check {', '.join(result.unchecked)}" * bool(result.unchecked)
    link = f"{result.resent} retries, {result.recoveries} restarts"
    return result.passed, f"{verdict}, {result.kernel} kernel, {link}{unchecked}"


def _timed(**link: Any) -> tuple[bool, str]:
    result = bench(inputs=[_INPUTS], classes=_CLASSES, **link)
    [row] = result.timings
    times = {"learn": row.learn_us, "predict": row.predict_us, "float learn": row.float_learn_us}
    figures = ", ".join(f"{name} {us:,.1f} us" for name, us in times.items() if us is not None)
    free = f"; {result.free_bytes:,} bytes free" if result.free_bytes else ""
    return True, f"{_INPUTS} x {_CLASSES}: {figures}{free}"
