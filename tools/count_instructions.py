"""Counts the instructions in a model's calls under QEMU. They are not cycles, and not seconds.

python tools/count_instructions.py
    The Thumb kernel's part of each call, on a micro:bit's Cortex-M0.
python tools/count_instructions.py --firmware M3.elf --emlearn emlearn_linreg.mpy
    The public calls beside their peers, and the heap, on MicroPython's qemu port for the
    mps2-an385 (Cortex-M3). The firmware must have ulab built in.
"""

import argparse
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import heap_use
import qemu_board
import thumb_counts
from qceptron.board.timing import default_classifier
from qceptron.learning.training import train
from qceptron.link.repl import RawRepl
from qceptron_core import Perceptron
from qceptron_device import bench
from qemu_board import INSTRUCTIONS_PER_TICK, PATIENCE

SHAPES = ((4, 2), (16, 2), (12, 3), (64, 10))
LMS_SIZES = (4, 16, 64, 256)
WINDOWS: dict[str, tuple[int, dict[str, Any]]] = {
    "3, length 128": (3, {"window": 128}),
    "3, length 128, no bands": (3, {"window": 128, "bands": 0}),
    "1, length 256": (1, {"window": 256}),
    "1, 32 lags": (1, {"lags": 32}),
}
_REPEATS = 128
_ON_BOARD = Path(__file__).with_name("board_timings.py")

# A column of a table: each row's figure.
Column = dict[str, float]


@contextmanager
def board_with(
    firmware: Path, modules: list[Path], model: Perceptron, kernel: str
) -> Iterator[RawRepl]:
    """A fresh board, so that no figure depends on what ran before it."""
    with qemu_board.cortex_m3(firmware, [_ON_BOARD, *modules], {"m": model.to_bytes()}) as repl:
        repl.run(
            f"import gc, board_timings as t\nm = t.load(Files.data['/m'], {kernel!r})", PATIENCE
        )
        yield repl


def count(repl: RawRepl, timing: str, calls: int = 1) -> float:
    """The median of three, as the tick counter now and then steps back."""
    runs = [int(repl.run(f"print(t.{timing}, {_REPEATS}))", PATIENCE)) for _ in range(3)]
    return statistics.median(runs) * INSTRUCTIONS_PER_TICK / _REPEATS / calls


def job(repl: RawRepl, name: str) -> float:
    calls = bench.BATCH_ROWS if name == "batch" else 1
    return count(repl, f"bench.measure(m, {bench.JOBS.index(name)}", calls)


def classifier_column(firmware: Path, inputs: int, classes: int) -> Column:
    model, column = default_classifier(inputs, classes), Column()
    for kernel in ("thumb", "viper"):
        with board_with(firmware, [], model, kernel) as repl:
            for name in ("learn", "predict", "teach"):
                column[f"`{name}`, {kernel}"] = job(repl, name)
    with board_with(firmware, [], model, "thumb") as repl:
        for call in ("learn", "predict"):
            column[f"ulab's {call}"] = count(repl, f"ulab_{call}(m")
            column[f"float lists' {call}"] = job(repl, f"float_{call}")
    for call, kernel in (
        ("learn", "thumb"),
        ("learn", "viper"),
        ("predict", "thumb"),
        ("predict", "viper"),
    ):
        ratio = column[f"ulab's {call}"] / column[f"`{call}`, {kernel}"]
        column[f"ulab over `{call}`, {kernel}"] = ratio
    return column


def ways_column(firmware: Path, inputs: int, classes: int) -> Column:
    with board_with(firmware, [], default_classifier(inputs, classes), "thumb") as repl:
        return {
            "`Learner.learn`": count(repl, "learner(m"),
            "`predict`, another buffer each time": count(repl, "fresh_buffers(m"),
            "`predict`, a list": count(repl, "a_list(m"),
            "`predict_real`": count(repl, "real_values(m"),
        }


def field_column(firmware: Path, inputs: int, classes: int) -> Column:
    column = Column()
    for kernel in ("thumb", "viper"):
        with board_with(firmware, [], default_classifier(inputs, classes), kernel) as repl:
            repl.run("gc.collect()\nbefore = gc.mem_alloc()", PATIENCE)
            printed = repl.run(f"print(*t.lessons({inputs}, {classes}, {kernel!r}, 30))", PATIENCE)
            names = "the first `teach`", "later ones, on average", "the slowest of those"
            for name, ticks in zip(names, printed.split(), strict=True):
                column[f"{name}, {kernel}"] = int(ticks) * INSTRUCTIONS_PER_TICK
            column["`novelty`"] = count(repl, "novelties(m")
            heap = repl.run("gc.collect()\nprint(gc.mem_alloc() - before)", PATIENCE)
            column["heap for their code"] = int(heap)
    return column


def hidden_column(firmware: Path, inputs: int, classes: int) -> Column:
    model, column = Perceptron(inputs, classes, hidden=8, interval=64, halvings=1), Column()
    for kernel in ("thumb", "viper"):
        with board_with(firmware, [], model, kernel) as repl:
            column |= {f"`{name}`, {kernel}": job(repl, name) for name in ("learn", "predict")}
    return column


def window_column(firmware: Path, axes: int, options: dict[str, Any]) -> Column:
    readings = np.random.default_rng(0).integers(0, 4096, (6000, axes))
    targets = readings[:, 0] / 3 if "lags" in options else np.arange(len(readings)) // 2000
    model = train(readings, targets, epochs=1, **options).model
    with qemu_board.cortex_m3(firmware, [_ON_BOARD], {"m": model.to_bytes()}) as repl:
        heap = int(repl.run(heap_use.WITH_WINDOW.format(data="Files.data['/m']"), PATIENCE))
        repl.run("import board_timings as t", PATIENCE)
        return {
            "`push`, on average": count(repl, "pushes(m.window"),
            "the longest `push`": count(repl, "longest_push(m.window"),
            "heap, with the code and the model": heap,
        }


def lms_column(firmware: Path, emlearn: Path, inputs: int) -> Column:
    model, column = Perceptron(inputs, rule="lms"), Column()
    for kernel in ("portable", "viper", "thumb"):
        with board_with(firmware, [emlearn], model, kernel) as repl:
            column[f"`learn`, {kernel}"] = job(repl, "learn")
            if kernel == "thumb":
                column["`predict`, thumb"] = job(repl, "predict")
                column["`learn_rows`, thumb, per row"] = job(repl, "batch")
                column["float lists"] = job(repl, "float_learn")
                column |= {peer: count(repl, f"{peer}_lms(m") for peer in ("ulab", "emlearn")}
    faster = min(column["ulab"], column["emlearn"])
    ratios = {
        f"the faster peer over {k}": faster / column[f"`learn`, {k}"] for k in ("thumb", "viper")
    }
    return column | ratios


def print_table(title: str, columns: dict[str, Column]) -> None:
    print(f"| {title} |", " | ".join(columns), "|\n|---|" + "---:|" * len(columns))
    for row in next(iter(columns.values())):
        figures = [column[row] for column in columns.values()]
        cells = (f"{n:.2f}x" if " over " in row else f"{round(n, -1):,.0f}" for n in figures)
        print(f"| {row} |", " | ".join(cells), "|")
    print(flush=True)


def on_cortex_m3(firmware: Path, emlearn: Path) -> None:
    for title, column, shapes in (
        ("Inputs x classes", classifier_column, SHAPES),
        ("With the Thumb kernel", ways_column, SHAPES[::2]),
        ("From nothing", field_column, SHAPES[::2]),
        ("With 8 hidden neurons", hidden_column, SHAPES[2:3]),
    ):
        print_table(title, {f"{n} x {c}": column(firmware, n, c) for n, c in shapes})
    print_table("Inputs", {str(n): lms_column(firmware, emlearn, n) for n in LMS_SIZES})
    print_table("Axes", {name: window_column(firmware, *WINDOWS[name]) for name in WINDOWS})
    for kernel in ("thumb", "viper"):
        with qemu_board.cortex_m3(firmware, []) as repl:
            scripts = heap_use.scripts(default_classifier(16, 3).to_bytes(), kernel)
            core, agent = heap_use.parse("".join(repl.run(s, PATIENCE) for s in scripts))
        print(f"Heap, {kernel}: {core:,} bytes, {agent:,} with the agent")


def on_microbit() -> None:
    columns = {}
    for inputs, classes in SHAPES[:3]:
        with qemu_board.microbit() as repl:
            columns[f"{inputs} x {classes}"] = thumb_counts.of(
                repl, default_classifier(inputs, classes)
            )
    print_table("The Thumb kernel's part of", columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--firmware", type=Path)
    parser.add_argument("--emlearn", type=Path)
    given = parser.parse_args()
    if given.firmware and given.emlearn:
        on_cortex_m3(given.firmware, given.emlearn)
    elif given.firmware or given.emlearn:
        parser.error("--firmware and --emlearn go together")
    else:
        on_microbit()
