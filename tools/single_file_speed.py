"""Times an exported Python file beside ulab and the package, and finds the heap that it needs.

python tools/single_file_speed.py FIRMWARE.elf [SEED]

The firmware is MicroPython's for mps2-an385, with ulab, littlefs and a heap of 256 KB. The seed
draws one more size, which nothing has been tuned to.
"""

import sys
from bisect import bisect_left
from pathlib import Path

import numpy as np

import board_calls
import program_heap
from benchmark import print_tables
from board_speed import IMPORTS, Board, instructions, rounded
from qceptron.board.timing import default_classifier
from qceptron.exporting.single_file import single_file_text
from qceptron.link.repl import RawRepl
from qceptron.translate.bundle import compiled
from qceptron_core import Perceptron
from qceptron_device import bench
from qemu_board import PATIENCE, cortex_m3

_PORTABLE = board_calls.OURS.replace('["/m"]', '["/m"], "portable"')
_EXPORTED = """from {} import learn, predict
readings, targets = {}, {}
x = array("i", readings)"""
_CALLS = {
    "`predict`": ("predict(x)", "`predict`"),
    "`predict`, from a list": ("predict(readings)", "`predict`"),
    "`learn`": ("learn(x, y)", "`learn`"),
}
_LEARNING = "import {0} as m\nx = [500] * {1}\nfor y in range(4): m.learn(x, y & 1); m.predict(x)\n"
_JOBS = {
    "import, `learn` and `predict`": "",
    "with `name_of`, `save` and `restore`": "m.name_of(0); m.save(); m.restore()",
    "with `alarm` and `self_test` too": "m.save(); m.restore(); m.alarm(x); m.self_test()",
}
_FORMS = {
    "plain": "source",
    "whole": "`--whole`, as source",
    "compiled": "`--whole`, as .mpy",
    "viper_source": "`--viper`, as source",
    "viper": "`--viper --whole`, as .mpy",
}
_KILOBYTES = range(10, 138)


def files_of(model: Perceptron) -> dict[str, bytes]:
    whole, viper = (single_file_text(model, "m", is_viper, True) for is_viper in (False, True))
    return {
        "plain.py": single_file_text(model, "plain", False, False).encode(),
        "whole.py": whole.encode(),
        "compiled.mpy": compiled(whole, "m", "armv7m"),
        "viper_source.py": single_file_text(model, "viper_source", True, False).encode(),
        "viper.mpy": compiled(viper, "m", "armv7m"),
    }


def speeds(firmware: Path, model: Perceptron) -> dict[str, dict[str, str]]:
    """For each form and call: its instructions, its peer's, and the speed-up."""
    calls = {call.name: call for call in board_calls.of_a_classifier(len(model.classes))}
    peers = Board(firmware, None).peers(model, [calls[peer] for _, peer in _CALLS.values()])
    given = list(bench.sample_for(model)), [bench.target_for(model, n) for n in range(64)]
    counts = {}
    for form in ("viper", "compiled", ""):
        with cortex_m3(firmware, [], files_of(model) | {"m": model.to_bytes()}) as repl:
            repl.run(IMPORTS, PATIENCE)
            before = _EXPORTED.format(form, *given) if form else _PORTABLE
            counts[form] = [instructions(repl, before, ours) for ours, _ in _CALLS.values()]
    pairs = {"viper / ulab": (counts["viper"], peers)}
    pairs["plain / the package"] = counts["compiled"], counts[""]
    return {
        title: {
            name: f"{rounded(ours)} / {rounded(peer)} = **{peer / ours:.1f}**"
            for name, ours, peer in zip(_CALLS, *pair, strict=True)
        }
        for title, pair in pairs.items()
    }


def least_heap(repl: RawRepl, program: str) -> int:
    """In KB. The next two sizes must do too, as gaps in the heap make success uneven."""

    def fits(size: int) -> bool:
        return all(program_heap.runs_in(repl, size + more, "", program) for more in range(3))

    return _KILOBYTES[0] + bisect_left(_KILOBYTES, True, key=fits)


def heaps(firmware: Path, model: Perceptron) -> dict[str, dict[str, str]]:
    with cortex_m3(firmware, [], files_of(model)) as repl:
        program_heap.install(repl)
        return {
            job: {
                title: str(least_heap(repl, _LEARNING.format(form, len(model.features)) + more))
                for form, title in _FORMS.items()
            }
            for job, more in _JOBS.items()
        }


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    path, random = Path(sys.argv[1]), np.random.default_rng(int(sys.argv[2]) if sys.argv[2:] else 0)
    sizes = [(4, 2), (12, 3), (64, 10), random.integers((5, 2), (60, 9)).tolist()]
    found = {
        f"{n} x {classes}": speeds(path, default_classifier(n, classes)) for n, classes in sizes
    }
    for kind in found["4 x 2"]:
        print_tables([(kind, {size: tables[kind] for size, tables in found.items()})])
    print_tables([("Free KB at 12 x 3", heaps(path, default_classifier(12, 3)))])
