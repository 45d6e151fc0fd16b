"""Counts the instructions in a board's calls under QEMU. They are not cycles, and not seconds."""

import statistics
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import board_calls
import heap_use
import program_heap
from board_calls import Call
from qceptron.board.timing import default_classifier
from qceptron.learning.training import train
from qceptron.link.repl import RawRepl
from qceptron_core import Perceptron
from qceptron_device.bench import BATCH_ROWS
from qemu_board import INSTRUCTIONS_PER_TICK, PATIENCE, cortex_m3

KERNELS = ("thumb", "viper")
_TURNS = 64
IMPORTS = "import gc\nfrom array import array\nfrom time import ticks_diff, ticks_us\n"
# The first round loads any code.
_TIMED = """def timed():
{before}
    for _ in range(2):
        gc.collect()
        start = ticks_us()
        for y in targets:
{body}
    return ticks_diff(ticks_us(), start)
print(timed(), timed(), timed())"""


@dataclass(frozen=True)
class Board:
    firmware: Path
    emlearn: Path | None

    @contextmanager
    def fresh(self, model: Perceptron, kernel: str = "thumb") -> Iterator[RawRepl]:
        modules = [self.emlearn] if self.emlearn else []
        with cortex_m3(self.firmware, modules, {"m": model.to_bytes()}, kernel) as repl:
            repl.run(IMPORTS, PATIENCE)
            yield repl

    def ours(self, model: Perceptron, calls: list[Call], kernel: str) -> list[float]:
        with self.fresh(model, kernel) as repl:
            counts = [
                instructions(repl, board_calls.OURS + call.before, call.ours) for call in calls
            ]
            assert repl.run(board_calls.FAILED, PATIENCE).split() == [kernel], "a self-test failed"
        return [
            n / (BATCH_ROWS if "_rows" in c.ours else 1) for n, c in zip(counts, calls, strict=True)
        ]

    def peers(self, model: Perceptron, calls: list[Call]) -> list[float]:
        """On a board that has not loaded qceptron, where garbage costs them least."""
        shape = tuple(map(len, (model.features, model.scores, model.classes)))
        sizes = f"inputs, outputs, classes = {shape}"
        with self.fresh(model) as repl:
            return [
                instructions(repl, sizes + board_calls.PEERS + call.before_peer, call.peer)
                if call.peer
                else 0
                for call in calls
            ]

    def rows(self, model: Perceptron, calls: list[Call]) -> dict[str, str]:
        """For each call: the instructions with each kernel and of its peer, and the speed-ups."""
        found = [self.ours(model, calls, kernel) for kernel in KERNELS]
        cells = {}
        for call, peer, *ours in zip(calls, self.peers(model, calls), *found, strict=True):
            cells[call.name] = " / ".join(rounded(count) for count in (*ours, peer) if count)
            if peer:
                cells[call.name] += f" = **{peer / ours[0]:.1f}**, {peer / ours[1]:.1f}"
        return cells

    def printed(self, model: Perceptron, script: str) -> dict[str, str]:
        """The script prints lines of a name and its microseconds."""
        cells: dict[str, list[str]] = {}
        for kernel in KERNELS:
            with self.fresh(model, kernel) as repl:
                for line in repl.run(script, PATIENCE).splitlines():
                    name, _, ticks = line.rpartition(" ")
                    cells.setdefault(name, []).append(rounded(int(ticks) * INSTRUCTIONS_PER_TICK))
        return {name: " / ".join(counts) for name, counts in cells.items()}


def instructions(repl: RawRepl, before: str, body: str) -> float:
    """The median of three, as the tick counter now and then steps back."""
    script = _TIMED.format(
        before=textwrap.indent(before, " " * 4), body=textwrap.indent(body, " " * 12)
    )
    ticks = statistics.median(map(int, repl.run(script, PATIENCE).split()))
    return ticks * INSTRUCTIONS_PER_TICK / _TURNS


def rounded(count: float) -> str:
    return f"{count / 1e6:.1f} M" if count >= 1e6 else f"{float(f'{count:.3g}'):,.0f}"


def _trained(inputs: int, classes: int, **options: int) -> Perceptron:
    random, labels = np.random.default_rng(0), np.arange(3000) * classes // 3000
    values = random.normal(2000, 200, (classes, inputs))[labels] + random.normal(
        0, 200, (3000, inputs)
    )
    return train(values.round(), labels, epochs=1, **options).model  # type: ignore[arg-type]


def tables(
    board: Board, sizes: list[tuple[int, int]]
) -> Iterator[tuple[str, dict[str, dict[str, str]]]]:
    """Each table's title, and its columns by their headings."""
    shapes = {f"{inputs} x {classes}": (inputs, classes) for inputs, classes in sizes}
    yield "Inputs x classes", {
        name: board.rows(default_classifier(*shape), board_calls.of_a_classifier(shape[1]))
        | board.printed(_trained(*shape), board_calls.LESSONS)
        for name, shape in shapes.items()
    }  # fmt: skip
    others: dict[str, dict[str, str]] = {str(inputs): {} for inputs, _ in sizes}
    for inputs, column in others.items():
        for settings, calls in board_calls.OF_OTHER_MODELS:
            calls = [call for call in calls if board.emlearn or "emlearn" not in call.name]
            column |= board.rows(Perceptron(int(inputs), **settings), calls)
    yield "Inputs", others
    windows = {
        "3 axes of 128": _trained(3, 3, window=128, bands=16),
        "1 axis of 256": _trained(1, 3, window=256, bands=16),
    }
    windows["32 lags"] = train(
        line := np.arange(999.0)[:, None] ** 2 % 4001, line[:, 0], lags=32
    ).model
    pushes = {name: board.rows(m, board_calls.OF_A_WINDOW) for name, m in windows.items()}
    wand = program_heap.models()["wand"]
    yield "Window", pushes | {"events: shape of 3 x 128": board.rows(wand, board_calls.OF_EVENTS)}
    stored = {name: m for name, m in program_heap.models().items() if name in ("12x3", "gestures")}
    yield "Model", {name: board.printed(m, board_calls.FILES) for name, m in stored.items()}
    heaps = {}
    for kernel in KERNELS:
        with board.fresh(model := default_classifier(16, 3), kernel) as repl:
            said = "".join(
                repl.run(script, PATIENCE) for script in heap_use.scripts(model.to_bytes())
            )
        heaps[kernel] = dict(
            zip(
                ("core and model", "with the agent"),
                map("{:,}".format, heap_use.parse(said)),
                strict=True,
            )
        )
    yield "Bytes of heap", heaps
