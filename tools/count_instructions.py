"""Counts the instructions in a learning step under QEMU. They are not cycles, and not seconds.

python tools/count_instructions.py
    The Thumb kernel's call alone, on a micro:bit's Cortex-M0.
python tools/count_instructions.py --firmware M3.elf [--emlearn emlearn_linreg.mpy]
    The public calls and the heap, on MicroPython's qemu port for the mps2-an385 (Cortex-M3).
    ulab is measured too if the firmware has it.
"""

import argparse
import inspect
import statistics
import textwrap
from pathlib import Path

import numpy as np

import heap_use
import qceptron
import qemu_board
from qceptron.link.repl import RawRepl
from qceptron_core import Perceptron, layout
from qceptron_device import bench
from qemu_board import INSTRUCTIONS_PER_TICK, PATIENCE, PasteRepl

SIZES = (4, 16, 64, 256)
_REPEATS = 48

_PEERS = """
from array import array
from qceptron_device import bench
def with_ulab(n, repeats):
    from ulab import numpy as np
    w, dot, rate, y = np.zeros(n), np.dot, 1 / (16 * n), 1.0
    x = np.array(bench.readings(n)) / 256
    gc.collect()
    start = bench.ticks_us()
    for _ in range(repeats):
        w += x * (rate * (y - dot(w, x)))
        y = -y
    return bench.ticks_diff(bench.ticks_us(), start)
def with_emlearn(n, repeats):
    import emlearn_linreg
    step = emlearn_linreg.new(n, 0.0, 0.0, 1 / (16 * n)).step
    x = array('f', [r / 256 for r in bench.readings(n)])
    y, other = array('f', [1]), array('f', [-1])
    gc.collect()
    start = bench.ticks_us()
    for _ in range(repeats):
        step(x, y)
        y, other = other, y
    return bench.ticks_diff(bench.ticks_us(), start)
def classifier(data, kernel, repeats, method):
    model = bench.Perceptron.from_bytes(data, kernel)
    samples = [array('i', [(i * 7 + j * j) % 17 for j in range(64)]) for i in range(10)]
    call = model.learn if method == 'learn' else lambda x, y: model.predict(x)
    gc.collect()
    start = bench.ticks_us()
    for i in range(repeats):
        call(samples[i % 10], i % 7)
    return bench.ticks_diff(bench.ticks_us(), start)
"""


def count(repl: RawRepl | PasteRepl, ticks: str, calls: int = _REPEATS) -> float:
    """The median of three, as the tick counter now and then steps back."""
    runs = [int(repl.run(f"print({ticks})", PATIENCE)) for _ in range(3)]
    return statistics.median(runs) * INSTRUCTIONS_PER_TICK / calls


def print_rows(rows: dict[str, list[float]], sizes: tuple[int, ...]) -> None:
    print("| |", " | ".join(f"N={size}" for size in sizes), "|")
    print("|---|" + "---:|" * len(sizes))
    for name, values in rows.items():
        cells = (
            f"{value:.2f}x" if " over " in name else f"{round(value, -1):,.0f}" for value in values
        )
        print(f"| {name} |", " | ".join(cells), "|")
    print()


def ratios(slow: list[float], fast: list[float]) -> list[float]:
    return [a / b for a, b in zip(slow, fast, strict=True)]


def on_microbit() -> None:
    """It has no room for the model's class, so the host lays out the arena."""
    sizes = SIZES[:3]
    rows: dict[str, list[float]] = {"float loop on lists": [], "thumb kernel call": []}
    float_learn = textwrap.dedent(inspect.getsource(bench.FloatPerceptron.learn))
    for size in sizes:
        model = Perceptron(size, rule="lms")
        with qemu_board.microbit() as repl:
            repl.run(
                f"from time import ticks_us\na = array('i', range({len(model.words)}))", PATIENCE
            )
            for start in range(0, len(model.words), 16):
                words = list(model.words[start : start + 16])
                repl.run(
                    f"for i, w in enumerate({words}): a[{start} + i] = w\ngc.collect()", PATIENCE
                )
            repl.run(f"l = array('i', {list(model._learning)})", PATIENCE)
            repl.run(f"x = array('i', {[*bench.readings(size), 0]})", PATIENCE)
            job = layout.FORWARD | layout.UPDATE
            repl.run(_timer("run, a, l, x", "256", f"x[-1] = y; run(a, l, x, {job})"), PATIENCE)
            rows["thumb kernel call"].append(count(repl, "timed(run, a, l, x)"))
            repl.run("del a; x = [r / 256 for r in x[:-1]]; gc.collect()", PATIENCE)
            repl.run(
                f"class M:\n rate = 1 / {16 * size}\nm = M(); m.weights = [0.0] * {size}", PATIENCE
            )
            repl.run(float_learn, PATIENCE)
            repl.run(_timer("learn, m, x", "1.0", "learn(m, x, y)"), PATIENCE)
            rows["float loop on lists"].append(count(repl, "timed(learn, m, x)"))
    rows["thumb over float"] = ratios(*rows.values())
    print_rows(rows, sizes)


def _timer(arguments: str, target: str, step: str) -> str:
    return (
        f"def timed({arguments}):\n y = {target}\n start = ticks_us()\n"
        f" for _ in range({_REPEATS}):\n  {step}\n  y = -y\n return ticks_us() - start"
    )


def on_cortex_m3(firmware: Path, emlearn: Path | None) -> None:
    rows: dict[str, list[float]] = {}
    with qemu_board.cortex_m3(firmware, [emlearn] if emlearn else []) as repl:
        repl.run(_PEERS, PATIENCE)

        def job(name: str, kernel: str | None = None, calls: int = _REPEATS) -> list[float]:
            number = bench.JOBS.index(name)
            ticks = (f"bench.measure({number}, {n}, {_REPEATS}, {kernel!r})" for n in SIZES)
            return [count(repl, expression, calls) for expression in ticks]

        for kernel in ("thumb", "viper", "portable"):
            rows[f"`learn`, {kernel}"] = job("learn", kernel)
        rows["`learn_rows`, thumb, per row"] = job("batch", "thumb", _REPEATS * bench.BATCH_ROWS)
        rows["`predict`, thumb"] = job("predict", "thumb")
        rows["float loop on lists"] = job("float_learn")
        rows["float `predict` on lists"] = job("float_predict")
        has_ulab = "ulab" in repl.run("help('modules')", PATIENCE)
        peers = ["ulab"] * has_ulab + ["emlearn"] * bool(emlearn)
        for peer in peers:
            rows[peer] = [count(repl, f"with_{peer}({n}, {_REPEATS})") for n in SIZES]
        rows["thumb over float"] = ratios(rows["float loop on lists"], rows["`learn`, thumb"])
        for kernel in ("thumb", "viper") if peers else ():
            fastest = list(np.min([rows[peer] for peer in peers], axis=0))
            rows[f"{kernel} over the faster peer"] = ratios(fastest, rows[f"`learn`, {kernel}"])
        print_rows(rows, SIZES)

        repl.run(f"data = {_trained(64, 10)!r}", PATIENCE)
        for kernel in ("thumb", "viper"):
            learn, predict = (
                count(repl, f"classifier(data, {kernel!r}, {_REPEATS}, {m!r})")
                for m in ("learn", "predict")
            )
            print(
                f"10 classes, 64 raw inputs, {kernel}: learn {learn:,.0f}, predict {predict:,.0f}"
            )

    for kernel in ("thumb", "viper"):
        for source, data in (("built", None), ("loaded", _trained(16, 3))):
            with qemu_board.cortex_m3(firmware, []) as repl:
                printed = "".join(repl.run(s, PATIENCE) for s in heap_use.scripts(data, kernel))
            core, agent = heap_use.parse(printed)
            print(f"Heap, {kernel}, model {source}: {core:,} bytes, {agent:,} with the agent")


def _trained(inputs: int, classes: int) -> bytes:
    """A model with the default rule, scaling and schedule."""
    values = np.random.default_rng(0).integers(0, 17, (200, inputs))
    return qceptron.train(values, np.arange(200) % classes, epochs=2, rehearsal=0).model.to_bytes()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--firmware", type=Path)
    parser.add_argument("--emlearn", type=Path)
    given = parser.parse_args()
    if given.firmware:
        on_cortex_m3(given.firmware, given.emlearn)
    else:
        on_microbit()
